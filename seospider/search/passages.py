"""Choosing the passage of each page that has the most of a query.

All the pages are searched at once, as one array. Each of the query's terms has a bit, so the terms
that a passage has are one number, and that of a longer passage is the OR of its sentences'.
"""

from collections.abc import Mapping, Sequence
from heapq import nlargest
from itertools import accumulate, islice, pairwise

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from seospider.core.arrays import Ints
from seospider.index.passages import SENTENCE, Part, Passages
from seospider.index.query.terms import Shape, Term
from seospider.search.marking import Needle, forms_of

Bits = NDArray[np.uint64]

MOST_CLUES = 64
MOST_MATCHES = 200  # of one word or phrase, that are looked at on one page
# Times a term's weight in the ranking, where a pair of characters counts for a quarter of one.
SHAPE_FACTORS = {Shape.CHARACTER: 0.5, Shape.BIGRAM: 4.0, Shape.WORD: 4.0}
QUOTED = 100.0  # the weight of a quoted phrase, which is above that of any word
# What a term is worth in the passage and in its first sentence, if the title lacks it, and besides.
WORTH = np.array([1, 0.3, 0.3, 0.1], np.float32)
SIDE = 0.8  # side text must have clearly more of the query than the main text


class Clue(Struct, gc=False):
    """Something to look for."""

    needles: list[Needle]  # any one of which will do
    weight: float
    is_telling: bool  # a passage needs one such; stray characters say nothing


class Choice(Struct, gc=False):
    """A passage, by its places in the text of its page's `Passages`."""

    start: int
    end: int  # of its section or its row
    context: tuple[int, int] | None
    part: int
    worth: float


def clues_of(
    votes: Mapping[Term, int], weights: Mapping[Term, float], quoted: Sequence[Needle]
) -> list[Clue]:
    clues = [Clue([needle], QUOTED, is_telling=True) for needle in quoted]
    for term, count in votes.items():
        # A Chinese word is covered by its pairs of characters.
        if term.shape is not Shape.WORD or term.tokens[0].isascii() or not term.tokens[0][1:]:
            needles = [Needle.of(row) for row in forms_of(term) if row]
            clues.append(Clue(needles, weights[term] * SHAPE_FACTORS[term.shape], count > 0))
    return nlargest(MOST_CLUES, clues, lambda clue: clue.weight) if clues[MOST_CLUES:] else clues


def choose(pages: Sequence[Passages], clues: Sequence[Clue], length: int) -> list[Choice]:
    """For each page, its best passage of up to `length` characters, or else its opening."""
    sentences = np.frombuffer(b"".join([page.sentences for page in pages]), SENTENCE)
    counts = [len(page.sentences) // SENTENCE.itemsize for page in pages]
    titles = [*accumulate(counts, initial=0)]
    bounds = np.zeros(len(sentences) + 1, np.int64)
    sentences["length"].cumsum(out=bounds[1:])
    worth = _worth(sentences, bounds, np.repeat(titles[:-1], counts), pages, clues, length)
    choices = []
    for title, end in pairwise(titles):
        best = title + (int(worth[title:end].argmax()) or 1)
        if best == end:
            choices.append(Choice(0, 0, None, Part.TITLE, 0))
            continue
        _, reach, back, part = sentences.item(best)
        start = bounds.item(best) - (base := bounds.item(title))
        context = (bounds.item(best - back) - base, bounds.item(best - back + 1) - base)
        choices.append(
            Choice(start, start + reach, context if back else None, part, worth.item(best))
        )
    return choices


def _worth(
    sentences: NDArray[np.void],
    bounds: Ints,
    titles: Ints,
    pages: Sequence[Passages],
    clues: Sequence[Clue],
    length: int,
) -> NDArray[np.float32]:
    """Of the passage that starts with each sentence. `titles` has that of each one's page."""
    worth = np.zeros(len(sentences), np.float32)
    places, bits = _find(pages, clues)
    firsts = places.searchsorted(bounds)
    own = np.bitwise_or.reduceat(bits, firsts)[:-1] * (firsts[1:] > firsts[:-1])
    telling = np.uint64(sum([1 << n for n, clue in enumerate(clues) if clue.is_telling]))
    in_title = own.take(titles)
    opening = own & telling
    opening[titles] = 0
    if not len(starts := opening.nonzero()[0]):
        return worth
    chosen = sentences.take(starts)
    ends = places.searchsorted(bounds.take(starts) + np.minimum(chosen["reach"], length))
    # Every other run is the gap between two passages.
    within = np.bitwise_or.reduceat(bits, np.array([firsts.take(starts), ends]).T.ravel())[::2]
    first, context, untitled = (
        own.take(starts),
        own.take(starts - chosen["context"]),
        ~in_title.take(starts),
    )
    sets = np.array(
        [(within | context) & untitled, (first | context) & untitled, within, first], "<u8"
    )
    held = np.unpackbits(sets.view(np.uint8).reshape(-1, 8), 1, len(clues), "little")
    weights = np.array([clue.weight for clue in clues], np.float32)
    values = WORTH @ (held @ weights).reshape(len(WORTH), -1)
    worth[starts] = np.where(chosen["part"] == Part.SIDE, SIDE * values, values)
    return worth


def _find(pages: Sequence[Passages], clues: Sequence[Clue]) -> tuple[Ints, Bits]:
    """Where clues start in the pages' texts, end to end, with the bits of those at each place. The
    bits end with one more, of none."""
    numbers: dict[str, int] = {}  # of the characters of the clues that are one or two of them
    cells, elsewhere = [], []
    for n, clue in enumerate(clues):
        for needle in clue.needles:
            if needle.is_chinese and len(needle.text) <= 2:
                first, *second = (numbers.setdefault(one, len(numbers) + 1) for one in needle.text)
                cells.append((first, second[0] if second else slice(None), 1 << n))
            else:
                elsewhere.append((needle, 1 << n))
    number_of = np.zeros(2**16, np.uint8)
    number_of[[*map(ord, numbers)]] = [*numbers.values()]
    table = np.zeros((len(numbers) + 1, len(numbers) + 1), np.uint64)  # by a character and the next
    for row, column, bit in cells:
        table[row, column] |= np.uint64(bit)
    text = number_of.take(np.frombuffer(b"".join([*(p.encoded for p in pages), b"\0\0"]), "<u2"))
    places = (text > 0).nonzero()[0]
    bits = table[text.take(places), text.take(places + 1)]
    if elsewhere and (found := _find_each(pages, elsewhere)):
        more_places, more_bits = zip(*found, strict=True)
        order = (places := np.concatenate([places, more_places])).argsort(kind="stable")
        places, bits = places[order], np.concatenate([bits, np.array(more_bits, np.uint64)])[order]
    return places, np.concatenate([bits, np.zeros(1, np.uint64)])


def _find_each(
    pages: Sequence[Passages], needles: list[tuple[Needle, int]]
) -> list[tuple[int, int]]:
    found, base = [], 0
    for page in pages:
        text = page.folded(0, len(page.encoded))
        for needle, bit in needles:
            if needle.row[-1] in text:
                found += [(base + at, bit) for at, _ in islice(needle.spans_in(text), MOST_MATCHES)]
        base += len(text)
    return found
