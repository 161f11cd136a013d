"""The terms that query text is scored by, and how many of them make a page a hit.

Characters find everything, bigrams reward order, and words reward a whole-word match.
Characters alone are weak evidence, since any long page has most of
them. So terms also carry votes, and a page is a hit when it collects `VOTES_FOR_A_HIT`: one
whole word of the query, two of its bigrams, or one bigram and a title that has much of the query.
"""

import re
from collections.abc import Mapping
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from seospider.core.text import LETTERS, fold, tokens
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.analysis.words import NUMBER, Segmenter
from seospider.index.document import TermField

VOTES_FOR_A_HIT = 2
MOST_LONG_TERMS = 8  # of over two tokens, such as apt-get and 3.14, each of which needs positions
# What a reader takes as one symbol: C++ and C#, a Latin word, 3.14, a Chinese character.
_UNIT = re.compile(rf"[{LETTERS}]{{1,64}}(?:\+\+|#)?|{NUMBER}|[^\W_]")
_ALPHANUMERIC = re.compile(f"[{LETTERS}0-9]")


class Shape(StrEnum):
    CHARACTER = "characters"
    BIGRAM = "bigrams"
    WORD = "words"


class Term(Struct, frozen=True, cache_hash=True, gc=False):
    shape: Shape
    tokens: tuple[str, ...]

    @property
    def field(self) -> TermField:
        return TermField.WORDS if self.shape is Shape.WORD else TermField.CHARS


def title_quorum(characters: int) -> int:
    """How many of a query's characters a title needs to earn a vote: half, and at least 3."""
    return max(3, (characters + 1) // 2)


def terms_of(text: str, lexicon: Lexicon) -> Mapping[Term, int]:
    """Each term of `text`, with its votes."""
    return _terms_of(text, lexicon.segmenter, lexicon.stop_words)


@lru_cache(maxsize=64)  # the steps of one search repeat the same call
def _terms_of(text: str, segmenter: Segmenter, stop_words: frozenset[str]) -> Mapping[Term, int]:
    pieces = fold(text).split()
    words = [word for piece in pieces for word in segmenter.cut(piece)]
    content_words = [word for word in words if word not in stop_words]
    ignored = set(words).difference(content_words) if content_words else set()
    terms: dict[Term, int] = {}
    for piece in pieces:
        terms |= _terms_of_piece(piece, set(words) - ignored, ignored)
        if _ALPHANUMERIC.fullmatch(piece) and any(word[1:] for word in content_words):
            terms[Term(Shape.CHARACTER, (piece,))] = 0  # the 3 of "python 3" makes no hit alone
    # Lone characters count as words only in a query such as 猫和狗, which has nothing longer.
    apart = not any(
        one + other in piece for one, other in pairwise(content_words) for piece in pieces
    )
    all_single = apart and all(len(word) == 1 for word in content_words)
    for word in content_words:
        strong = (
            len(word) > 1 or (all_single and not word.isascii())
        ) and not word.isdecimal()  # a number votes as a unit
        terms[Term(Shape.WORD, (word,))] = VOTES_FOR_A_HIT if strong else 0
    for term in [term for term in terms if term.tokens[2:]][MOST_LONG_TERMS:]:
        del terms[term]
    if not terms:  # nothing but punctuation or emoji
        return {Term(Shape.CHARACTER, tuple(tokens(p))): VOTES_FOR_A_HIT for p in pieces}
    return terms


def _terms_of_piece(piece: str, words: set[str], ignored: set[str]) -> dict[Term, int]:
    """The characters and bigrams of text that was typed without a space."""
    units = [] if piece in ignored else list(_UNIT.finditer(piece))
    terms = {}
    for unit in units:
        if unit[0] in ignored and unit[0].isascii():
            continue
        whole = unit[0] not in ignored and (len(unit[0]) > 1 or len(units) == 1)
        terms[Term(Shape.CHARACTER, tuple(tokens(unit[0])))] = VOTES_FOR_A_HIT if whole else 0
    for left, right in pairwise(units):
        bigram = piece[left.start() : right.end()]
        # Punctuation binds apt-get and 〔2024〕12号 together, but parts two Chinese clauses.
        if left.end() < right.start() and not _ALPHANUMERIC.search(bigram):
            continue
        if bigram in words or len(units) == 2:
            votes = VOTES_FOR_A_HIT
        else:
            votes = int(any(bigram in word for word in words) or not _touches(bigram, ignored))
        terms[Term(Shape.BIGRAM, tuple(tokens(bigram)))] = votes
    if len(units) > 1 and sum(terms.values()) < VOTES_FOR_A_HIT:
        # Stop words or punctuation left it without a vote, yet a page with it verbatim is a hit.
        verbatim = tokens(piece[units[0].start() : units[-1].end()])
        terms[Term(Shape.BIGRAM, tuple(verbatim))] = VOTES_FOR_A_HIT
    return terms


def _touches(bigram: str, stopped: set[str]) -> bool:
    """Whether the bigram may overlap one of the stop words."""
    return any(bigram in word or bigram[0] == word[-1] or bigram[-1] == word[0] for word in stopped)
