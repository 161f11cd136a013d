"""What a short form stands for, by the indexed pages.

A page may define it: 大学生创新训练计划（以下简称“大创”）. If none does, its long form is a run of
words in a title, or one long word, that has its characters in order: 国家 奖学金 for 国奖.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from seospider.core.titles import has_in_order
from seospider.index.analysis.words import HAN
from seospider.index.backend import IndexReader, Order
from seospider.index.definitions import definitions_in
from seospider.index.document import TermField, Zone
from seospider.index.query.conditions import (
    NOTHING,
    WAS_READ,
    Among,
    Condition,
    Not,
    Phrase,
    all_of,
    roughly,
)

FEW, RARE = 10, 0.01  # a dictionary word on more pages than both means what it says
IN_USE = 3  # pages; from then on, only a definition gives such a word a long form
# These bound the time for one short form.
DEFINING_PAGES, TITLES, LONG_WORDS = 3, 20, 20
MOST_LONG_FORMS = 2

_CHINESE = re.compile(f"[{HAN}]{{2,5}}")
_CONJUNCTIONS = frozenset("与和及")  # which no short form keeps
_CLAUSES = re.compile(f"[{HAN}]+")


class ShortForms:
    def __init__(self, reader: IndexReader) -> None:
        self._reader, self._segmenter = reader, reader.checkpoint.segmenter
        self._few = max(FEW, RARE * reader.count())

    def long_forms(self, words: Sequence[str], listed: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Each word with each of its long forms. Those of a `listed` word are never guessed."""
        defined = self._definitions([*listed, *words])
        for word in listed:
            yield from (
                (word, long) for long in self._defined(word, defined[word], is_ordinary=True)
            )
        for word, uses in zip(words, self._pages_with(*words), strict=True):
            yield from ((word, long) for long in self._long_forms(word, uses, defined[word]))

    def _long_forms(self, short: str, uses: int, definitions: list[str]) -> tuple[str, ...]:
        is_ordinary = self._segmenter.knows(short)
        if uses > self._few and (is_ordinary or self._is_two_words(short)):
            return ()
        found = Counter(self._defined(short, definitions, is_ordinary=is_ordinary))
        if not found and _CHINESE.fullmatch(short) and not (is_ordinary and uses >= IN_USE):
            guesses = sorted({*self._in_titles(short), *self._in_vocabulary(short)})
            counted = zip(guesses, self._pages_with(*guesses), strict=True)
            # If pages use the short form more often than a guess, it means something else.
            found = Counter({long: n for long, n in counted if n >= max(uses, 1)})
        best = found.most_common(MOST_LONG_FORMS)
        return tuple(long for long, count in best if 2 * count >= best[0][1])

    def _is_two_words(self, text: str) -> bool:
        return self._segmenter.knows(text[:2]) and self._segmenter.knows(text[2:])

    def _pages_with(self, *texts: str) -> list[int]:
        return (
            self._reader.counts([all_of(_saying(text), WAS_READ) for text in texts])
            if texts
            else []
        )

    def _definitions(self, words: Sequence[str]) -> dict[str, list[str]]:
        """For each word, the text before each place that defines it."""
        found: dict[str, list[str]] = {word: [] for word in words}
        defining = Among("defines", frozenset(words)) if words else NOTHING
        keys = self._reader.select(defining, Order.SHORTEST, DEFINING_PAGES * len(words))
        for page in self._reader.features(keys):
            text = page.passages.folded(page.passages.text_start, page.passages.text_end)
            for short, before in dict([*definitions_in(text)][::-1]).items():
                found.get(short, []).append(before)
        return found

    def _defined(self, short: str, definitions: list[str], *, is_ordinary: bool) -> Iterator[str]:
        for before in definitions:
            if (long := self._name_ending(before, short, is_ordinary)) and short not in long:
                yield long

    def _name_ending(self, text: str, short: str, is_ordinary: bool) -> str:
        """The fewest of the text's last words that have the short form's characters in order. If
        none do, and the short form is no ordinary word such as 甲方, the whole last clause."""
        clause = re.split(r'[^\w "]', text.replace("(", "").replace(")", ""))[-1]
        words = self._segmenter.cut(clause)
        endings = ["".join(words[n:]) for n in reversed(range(len(words)))]
        whole = "" if is_ordinary else "".join(words)
        return next((ending for ending in endings if has_in_order(ending, short)), whole)

    def _in_titles(self, short: str) -> Iterator[str]:
        titled = all_of(*(Phrase.of(character, Zone.TITLE) for character in short), WAS_READ)
        keys = self._reader.select(all_of(titled, Not(_saying(short))), Order.SHORTEST, TITLES)
        for page in self._reader.features(keys):
            for clause in _CLAUSES.findall(page.folded_title):
                if has_in_order(clause, short):
                    yield from self._long_forms_in(clause, short)

    def _long_forms_in(self, chinese: str, short: str) -> Iterator[str]:
        words = [*self._short_words(chinese)]
        for first in (n for n, word in enumerate(words) if word[0] == short[0]):
            if len(short) > 2:
                long = _abbreviated(words[first:], short, skips=1)
            else:  # two characters fit almost anything, unless they are the initials of two words
                pair = words[first : first + 2]
                long = "".join(pair) if "".join(word[0] for word in pair) == short else None
            if long and _is_longer(long, short):
                yield long

    def _short_words(self, chinese: str) -> Iterator[str]:
        """The dictionary also has compounds, such as 暑期社会, whose halves are wanted here."""
        for word in self._segmenter.cut(chinese):
            yield from (word[:2], word[2:]) if word[3:] and self._is_two_words(word) else [word]

    def _in_vocabulary(self, short: str) -> Iterator[str]:
        for word in self._reader.terms_starting(TermField.WORDS, short[0], LONG_WORDS, short[1:]):
            yield from self._long_forms_in(word, short)


def _saying(text: str) -> Condition:
    return roughly(text, Zone.TITLE, Zone.CONTENT)


def _is_longer(long: str, short: str) -> bool:
    """One more character makes another word, as 校园车 is, and no long form."""
    return len(long) >= len(short) + 2 and short not in long


def _abbreviated(words: list[str], short: str, skips: int) -> str | None:
    """The opening words, if each but `skips` of them gives the short form its next characters."""
    if not short or not words:
        return None if short else ""
    word, *others = words
    skips += word in _CONJUNCTIONS
    for taken in range(min(len(word), len(short)), -1 if skips else 0, -1):
        if has_in_order(word, short[:taken]):
            rest = _abbreviated(others, short[taken:], skips - (taken == 0))
            if rest is not None:
                return word + rest
    return None
