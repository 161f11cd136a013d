"""Did you mean: the query with its typos corrected, and everything else as it was typed."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from seospider.core.text import LETTERS, Folded, fold
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.analysis.words import HAN, stem
from seospider.index.backend import IndexReader
from seospider.index.document import TermField, Zone
from seospider.index.query.conditions import Condition, Phrase, Word, any_of
from seospider.index.query.syntax import MAX_QUERY_LENGTH, loose_spans
from seospider.index.spelling import lattices
from seospider.index.spelling.decoding import WIDE_BEAM, Decoder
from seospider.index.spelling.error_model import one_key_from
from seospider.index.spelling.evidence import Evidence
from seospider.index.spelling.lattices import Pinyin

# In nats, tuned on the even-numbered queries of the typos benchmark.
AS_TYPED_BONUS = 2.9  # most queries have no typo at all
WORD_COST = 1.5  # for each word, since a typo tends to break one word into several
# These two bound the time. Anything longer is pasted rather than typed.
LONGEST_QUERY = 64  # folded characters of loose text
MOST_UNKNOWN_WORDS = 3
SHORTEST_MISSPELLING = 4  # letters; a shorter word is one key from too many others
LONGEST_WORD = 20  # letters

_OUTSIDE_ADDRESS = tuple(zone for zone in Zone if zone is not Zone.ADDRESS)
_CHINESE = re.compile(f"[{HAN}]{{2,}}")
_WORD = rf"(?<![{LETTERS}0-9])[a-z]{{2,}}(?![{LETTERS}0-9+#])"
_WORDS = re.compile(rf"{_WORD}(?:[ ']{_WORD})*")
_BEFORE, _AFTER = re.compile(f"[{HAN}]{{0,2}}$"), re.compile(f"[{HAN}]{{0,2}}")


class Edit(NamedTuple):
    """A change to the folded query."""

    start: int
    end: int
    text: str
    contexts: tuple[str, ...]  # the text amid its neighbours; a hit must have one of these
    clear: bool  # sure enough to search for in place of a query that finds nothing


class Correction(NamedTuple):
    query: str
    clear: bool


class Corrector:
    def __init__(self, reader: IndexReader, lexicon: Lexicon, decoder: Decoder) -> None:
        self._reader, self._lexicon, self._decoder = reader, lexicon, decoder
        self._anywhere = Evidence(reader)

    def correct(self, typed: str, hits_of: Callable[[str], Condition]) -> Correction | None:
        """`hits_of` gives the condition that a query's hits meet, under the request's filters."""
        folded = Folded(typed)
        # Operators and quoted phrases are never corrected. Blanking them keeps the offsets true.
        loose = ""
        for start, end in loose_spans(typed):
            before = len(fold(typed[:start]))
            gap = folded.text[len(loose) : before]
            loose += (gap if gap.isspace() else "\n" * len(gap)) + fold(typed[start:end])
        if len("".join(loose.split())) > LONGEST_QUERY:
            return None
        edits = sorted([*self._correct_chinese(loose), *self._correct_letters(loose)])
        draft = _apply(typed, folded, edits)
        if not edits or len(draft) > MAX_QUERY_LENGTH:
            return None
        evidence = Evidence(self._reader, hits_of(draft))
        worded = [found for edit in edits if (found := _as_written(edit, evidence))]
        query = _apply(typed, folded, worded)
        if len(query) > MAX_QUERY_LENGTH or not worded:
            return None
        if len(worded) < len(edits) and not self._reader.count(hits_of(query)):
            return None
        return Correction(query, len(worded) == len(edits) and all(edit.clear for edit in edits))

    def _correct_chinese(self, loose: str) -> Iterator[Edit]:
        segmenter = self._lexicon.segmenter
        for found in _CHINESE.finditer(loose):
            run = found[0]
            if (meant := self._likeliest(run)) == run:
                continue
            # Real words that the site happens to lack are no reason to search for others.
            in_word = [len(word) > 1 for word in segmenter.dictionary_words(run) for _ in word]
            known = self._decoder.counts.cover(meant, 2)
            whole = self._decoder.counts.cover(meant, 3)
            for place, character in enumerate(meant):
                if character != run[place] and not self._is_listed(run, place):
                    start = found.start() + place
                    contexts = _contexts(meant[:place], character, meant[place + 1 :])
                    clear = whole or (known and not in_word[place])
                    yield Edit(start, start + 1, character, contexts, clear)

    def _likeliest(self, run: str) -> str:
        if not (lattice := lattices.of_characters(run, self._decoder.counts)):
            return run
        costs = self._decoder.decode(lattice)
        costs[run] = self._decoder.cost_of(run) - AS_TYPED_BONUS
        # A site is a small sample of the language, so jieba's dictionary gets a say as well.
        words = self._lexicon.segmenter.dictionary_words
        return min(costs, key=lambda text: costs[text] + WORD_COST * len(words(text)))

    def _is_listed(self, run: str, place: int) -> bool:
        """Whether the character is part of a word in the user's synonyms."""
        spans = ((start, end) for start in range(place + 1) for end in range(place, len(run)))
        synonyms = self._lexicon.synonyms
        return bool(synonyms) and any(run[start : end + 1] in synonyms for start, end in spans)

    def _correct_letters(self, loose: str) -> Iterator[Edit]:
        for found in islice(self._unknown_words(loose), MOST_UNKNOWN_WORDS):
            if edit := self._read_pinyin(found, Pinyin.FULL):
                yield edit  # perhaps of several words, as in fang huo qiang
                continue
            words = re.compile(_WORD).finditer(loose, *found.span())
            for word in islice((w for w in words if self._is_unknown(w[0])), MOST_UNKNOWN_WORDS):
                if edit := (
                    self._read_pinyin(word, Pinyin.FULL)
                    or self._respell(word)
                    or self._read_pinyin(word, Pinyin.INITIALS)
                ):
                    yield edit

    def _unknown_words(self, loose: str) -> Iterator[re.Match[str]]:
        for found in _WORDS.finditer(loose):
            if any(map(self._is_unknown, re.findall(_WORD, found[0]))):
                yield found

    def _is_unknown(self, word: str) -> bool:
        if word in self._lexicon.stop_words or stem(word) in self._lexicon.synonyms:
            return False
        # Addresses are often in pinyin, which does not make it a word.
        return not self._reader.count(any_of(Phrase((word,), _OUTSIDE_ADDRESS), Word(stem(word))))

    def _read_pinyin(self, found: re.Match[str], style: Pinyin) -> Edit | None:
        before = _BEFORE.findall(found.string[: found.start()])[0]
        after = _AFTER.findall(found.string[found.end() :])[0]
        lattice = lattices.of_pinyin(before + found[0] + after, style)
        for text in self._decoder.decode(lattice, WIDE_BEAM):
            meant = text[len(before) : len(text) - len(after)]
            if len(meant) == 1:
                contexts = _contexts(before, meant, after)
            elif style is Pinyin.FULL:
                contexts = (meant,) if self._decoder.counts.cover(meant, 2) else ()
            else:  # almost any letters are the initials of something, so it must be a word
                contexts = (meant,) if self._reader.count(Word(meant)) else ()
            if any(map(self._anywhere.count, contexts)):
                return Edit(*found.span(), meant, contexts, clear=True)
        return None

    def _respell(self, found: re.Match[str]) -> Edit | None:
        if not SHORTEST_MISSPELLING <= len(found[0]) <= LONGEST_WORD:
            return None
        known = self._reader.known_terms(TermField.CHARS, set(one_key_from(found[0])))
        count, meant = max(((self._anywhere.count(w), w) for w in known), default=(0, ""))
        return Edit(*found.span(), meant, (meant,), clear=True) if count else None


def _contexts(before: str, character: str, after: str) -> tuple[str, ...]:
    left, right = before[-1:], after[:1]
    around = dict.fromkeys([left + character + right, left + character, character + right])
    return tuple(context for context in around if len(context) > 1)


def _as_written(edit: Edit, evidence: Evidence) -> Edit | None:
    for context in edit.contexts:
        if written := evidence.as_written(context):
            start = context.index(edit.text)
            text = written[slice(*Folded(written).original_span(start, start + len(edit.text)))]
            return edit._replace(text=text.lower())
    return None


def _apply(typed: str, folded: Folded, edits: list[Edit]) -> str:
    for edit in reversed(edits):
        start, end = folded.original_span(edit.start, edit.end)
        typed = typed[:start] + edit.text + typed[end:]
    return typed
