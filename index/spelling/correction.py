"""Did you mean: the query with its typos corrected, and everything else as it was typed."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from enum import IntEnum, auto
from itertools import accumulate, groupby, islice, pairwise
from typing import NamedTuple

from seospider.core.text import Folded, fold
from seospider.core.vocabulary import pattern
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.analysis.words import HAN, stem
from seospider.index.backend import IndexReader
from seospider.index.document import TermField
from seospider.index.query.conditions import Condition, Word
from seospider.index.query.syntax import MAX_QUERY_LENGTH, loose_spans
from seospider.index.spelling import lattices
from seospider.index.spelling.conversion import Converter
from seospider.index.spelling.decoding import BEAM, Decoder, best_of
from seospider.index.spelling.error_model import may_sound_alike, one_key_from, saving
from seospider.index.spelling.evidence import Evidence
from seospider.index.spelling.lattices import Pinyin
from seospider.index.spelling.readings import RARE_READING, readings_of
from seospider.index.spelling.spans import Span, runs_of
from seospider.index.spelling.syllables import (
    SYLLABLE,
    fold_keeping_accents,
)

# In nats, tuned on the even-numbered queries of the typos benchmark.
AS_TYPED_BONUS = 2.9  # most queries have no typo at all
WORD_COST = 1.5  # for each word, since a typo tends to break one word into several
# These bound the time. Anything longer is pasted rather than typed.
LONGEST_QUERY = 64  # folded characters of loose text
MOST_UNKNOWN_WORDS = 3
MOST_CUT = 3  # conversions of one text that are cut into phrases, to look each up
SHORTEST_MISSPELLING = 4  # letters; a shorter word is one key from too many others
LONGEST_WORD = 20  # letters

_CHINESE, _NAME = re.compile(f"[{HAN}]{{2,}}"), pattern("personal_name")


class Sureness(IntEnum):
    LIKELY = auto()  # worth suggesting
    SAFE = auto()  # to search for in place of a query that finds nothing
    CERTAIN = auto()  # to search for even if the typed query finds pages with some of its words


class Edit(NamedTuple):
    """A change to the folded query."""

    start: int
    end: int
    text: str
    contexts: tuple[str, ...]  # the text amid its neighbours; a hit must have one of these
    sureness: Sureness


class Correction(NamedTuple):
    query: str
    sureness: Sureness


class Corrector:
    def __init__(self, reader: IndexReader, lexicon: Lexicon, decoder: Decoder) -> None:
        self._reader, self._lexicon, self._decoder = reader, lexicon, decoder
        self._anywhere = Evidence(reader)
        self._converter = Converter(reader, decoder)

    def correct(self, typed: str, hits_of: Callable[[str], Condition]) -> Correction | None:
        """`hits_of` gives the condition that a query's hits meet, under the request's filters."""
        typed = unicodedata.normalize("NFC", typed)  # so that an accent goes with its letter
        folded = Folded(typed)
        # Operators and quoted phrases are never corrected. Blanking them keeps the offsets true.
        loose = ""
        for start, end in loose_spans(typed):
            before = len(fold(typed[:start]))
            gap = folded.text[len(loose) : before]
            loose += gap if gap.isspace() else "\n" * len(gap)
            loose += fold_keeping_accents(typed[start:end])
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
        least = min(edit.sureness for edit in edits)
        return Correction(query, least if len(worded) == len(edits) else Sureness.LIKELY)

    def _correct_chinese(self, loose: str) -> Iterator[Edit]:
        for found in _CHINESE.finditer(loose):
            run = found[0]
            if (meant := self._likeliest(run)) == run:
                continue
            for place, character in enumerate(meant):
                if character != run[place] and not self._is_listed(run, place):
                    start = found.start() + place
                    contexts = _contexts(meant[:place], character, meant[place + 1 :])
                    yield Edit(
                        start, start + 1, character, contexts, self._sureness(run, meant, place)
                    )

    def _sureness(self, typed: str, meant: str, place: int) -> Sureness:
        """How safe an edit is. A real word or name that the site lacks only earns a suggestion."""
        if _NAME.fullmatch(typed):
            return Sureness.LIKELY
        counts, cut = self._decoder.counts, self._lexicon.segmenter.dictionary_words
        was, becomes = (
            [word for word in cut(text) for _ in word][place] for text in (typed, meant)
        )
        if len(cut(meant)) < len(cut(typed)) and becomes[2:] and self._anywhere.count(becomes):
            at = meant.index(becomes, max(place - len(becomes) + 1, 0))
            instead = typed[at : at + len(becomes)]
            if min(map(len, cut(instead))) == 1 and not self._anywhere.count(instead):
                return Sureness.CERTAIN
        is_safe = len(was) == 1 and counts.cover(meant, 2)
        return Sureness.SAFE if is_safe else Sureness.LIKELY

    def _likeliest(self, run: str) -> str:
        # A site is a small sample of the language, so jieba's dictionary gets a say as well.
        words = self._lexicon.segmenter.dictionary_words
        if not (lattice := lattices.of_characters(run, words(run), self._decoder.counts)):
            return run
        costs = {guess.text: guess.cost for guess in best_of(self._decoder.decode(lattice), BEAM)}
        costs[run] = self._decoder.cost_of(run) - AS_TYPED_BONUS
        costs = {text: cost + WORD_COST * len(words(text)) for text, cost in costs.items()}
        within_reach = min(costs.values()) + RARE_READING
        close = (text for text, cost in costs.items() if cost < within_reach)
        return min(close, key=lambda text: costs[text] - self._saving(run, text))

    def _saving(self, typed: str, meant: str) -> float:
        """The discount for homophones that only context reveals: 航 and the 行 of 银行."""
        changed = [place for place, character in enumerate(typed) if character != meant[place]]
        places = [place for place in changed if may_sound_alike(typed[place], meant[place])]
        if not places:
            return 0.0
        typed_as, meant_as = (readings_of(text, self._lexicon.segmenter) for text in (typed, meant))
        return sum(saving(typed[p], typed_as[p], meant[p], meant_as[p]) for p in places)

    def _is_listed(self, run: str, place: int) -> bool:
        """Whether the character is part of a word in the user's synonyms."""
        spans = ((start, end) for start in range(place + 1) for end in range(place, len(run)))
        synonyms = self._lexicon.synonyms
        return bool(synonyms) and any(run[start : end + 1] in synonyms for start, end in spans)

    def _correct_letters(self, loose: str) -> Iterator[Edit]:
        for run in islice(filter(self._is_suspect, runs_of(loose)), MOST_UNKNOWN_WORDS):
            yield from self._correct_run(run)

    def _correct_run(self, run: Span) -> Iterator[Edit]:
        """Correct the run as a whole, or else each stretch of pinyin in it and each other word."""
        words = run.words()
        if words != [run] and (edits := self._read_pinyin(run, Pinyin.FULL)):
            yield from edits
            return
        singles: list[Span] = []
        for is_pinyin, (first, *others) in groupby(words, self._is_pinyin):
            stretch = first._replace(end=others[-1].end) if others else first
            if not (is_pinyin and others):
                singles += [first, *others]
            elif self._is_suspect(stretch) and (edits := self._correct_word(stretch)):
                yield from edits
            else:  # a syllable among others is no misspelt English
                singles += [w for w in (first, *others) if not w.is_syllable]
        for word in islice(filter(self._is_suspect, singles), MOST_UNKNOWN_WORDS):
            yield from self._correct_word(word)

    def _correct_word(self, word: Span) -> list[Edit]:
        if word.query[word.end : word.end + 1].isdigit():
            return []  # a code, a model or a user name
        edits = self._read_pinyin(word, Pinyin.FULL)
        if edits or word.query[: word.start][-1:].isdigit() or self._is_known(word):
            return edits
        return (
            self._respell(word)
            or self._read_pinyin(word, Pinyin.FUZZY)
            or self._read_pinyin(word, Pinyin.INITIALS)
        )

    def _is_suspect(self, span: Span) -> bool:
        """Whether the span has accents, or a word or a run of syllables that no page has."""
        words, lexicon = [word.folded for word in span.words()], self._lexicon
        checked = [
            word
            for word in words
            if len(word) > 1
            and word not in lexicon.stop_words
            and stem(word) not in lexicon.synonyms
        ]
        if not checked:
            return False
        # Names put most syllables on some page, so a syllable is checked with its neighbours.
        if any(all(map(SYLLABLE.fullmatch, pair)) for pair in pairwise(words)):
            checked.append(span.folded)
        elif span.is_syllable:
            checked.append(span.before + span.folded + span.after)
        return span.typed != span.folded or not all(map(self._converter.is_written, checked))

    def _is_known(self, span: Span) -> bool:
        return all(self._converter.is_written(word.folded) for word in span.words())

    def _is_pinyin(self, word: Span) -> bool:
        return lattices.is_pinyin(word.typed) and self._converter.may_be_pinyin(word.folded)

    def _read_pinyin(self, span: Span, style: Pinyin) -> list[Edit]:
        left, right = span.before.strip(), span.after.strip()
        conversions = self._converter.convert(span.before + span.typed + span.after, style)
        for rank, (text, spellings, places) in enumerate(conversions):
            meant = text[len(left) : len(text) - len(right)]
            fits = self._converter.fits(text, spellings)
            if len(meant) == 1:
                if fits and (edits := self._read_character(span, meant)):
                    return edits
            elif self._converter.is_on_a_page(meant):
                if self._is_believable(span, style, meant, fits):
                    is_spelt_out = style is Pinyin.FULL and not span.is_syllable
                    sureness = Sureness.CERTAIN if is_spelt_out else Sureness.SAFE
                    return [Edit(span.start, span.end, meant, (meant,), sureness)]
            elif style is Pinyin.FULL and rank < MOST_CUT:
                starts = [span.start - len(span.before) + place for place in places[len(left) :]]
                if edits := self._read_phrases(span, meant, starts):
                    return edits
        return []

    def _is_believable(self, span: Span, style: Pinyin, meant: str, fits: bool) -> bool:
        if style is not Pinyin.FULL or span.is_syllable:
            # Almost any letters are short for something, or can be split, so it must be a word.
            return self._reader.count(Word(meant)) > 0
        if not (fits or self._lexicon.segmenter.knows(meant)):
            return False
        return not self._is_known(span) or self._converter.is_meaningful(meant)

    def _read_character(self, span: Span, meant: str) -> list[Edit]:
        """One syllable says too little alone, so it must fit the Chinese beside it."""
        before, after = span.before, span.after
        left, right = before.strip(), after.strip()
        words = self._lexicon.segmenter.dictionary_words(left + meant + right)
        word, start = [(word, place) for word in words for place in range(len(word))][len(left)]
        is_in_a_word = len(word) > 1
        if " " in before + after or self._is_known(span):
            # It may stand for itself, unless it is the missing part of a word.
            before, after = before * (start > 0), after * (start < len(word) - 1)
            contexts: tuple[str, ...] = (word,) if is_in_a_word else ()
        else:
            contexts = _contexts(before, meant, after)
        if not any(map(self._converter.is_on_a_page, contexts)):
            return []
        start, end = span.start - before.count(" "), span.end + after.count(" ")
        return [
            Edit(start, end, meant, contexts, Sureness.CERTAIN if is_in_a_word else Sureness.SAFE)
        ]

    def _read_phrases(self, span: Span, meant: str, starts: list[int]) -> list[Edit]:
        """Convert pinyin for phrases that the pages have, but not side by side."""
        phrases = [*self._converter.phrases(meant)]
        if max(map(len, phrases)) == 1 or not all(map(self._converter.is_meaningful, phrases)):
            return []
        if not all(self._converter.may_be_pinyin(word.folded) for word in span.words()):
            return []
        bounds = pairwise(starts[count] for count in accumulate(map(len, phrases), initial=0))
        return [
            Edit(start, len(span.query[:end].rstrip()), phrase, (phrase,), Sureness.CERTAIN)
            for phrase, (start, end) in zip(phrases, bounds, strict=True)
        ]

    def _respell(self, word: Span) -> list[Edit]:
        if not (word.folded.isalpha() and SHORTEST_MISSPELLING <= len(word.folded) <= LONGEST_WORD):
            return []
        known = self._reader.known_terms(TermField.CHARS, set(one_key_from(word.folded)))
        count, meant = max(((self._anywhere.count(w), w) for w in known), default=(0, ""))
        return [Edit(word.start, word.end, meant, (meant,), Sureness.SAFE)] if count else []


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
