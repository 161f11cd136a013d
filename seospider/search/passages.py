"""Choosing the passage of each page that has the most of a query.

All the pages are searched at once, as one array. Each of the query's terms has a bit, so the terms
that a passage has are one number, and a longer passage's number is the OR of its sentences'.
"""

from codecs import utf_16_le_decode
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from seospider.core.arrays import Ints
from seospider.index.passages import SENTENCE, Part, Passages
from seospider.search.clues import DEPUTY, Clue, Clues
from seospider.search.marking import Needle

Bits = NDArray[np.uint64]

# What a clue adds to a passage's score, in order. Unless the title has the clue too: for being in
# the passage, in the passage or its context, and in its first sentence. In any case: for being in
# the passage, and in its first sentence.
WORTH = np.array([0.5, 0.5, 0.3, 0.15, 0.08, 0], np.float32)
FACT = 0.55  # the weight of a fact of the kind that is asked for, as a share of the query's
SIDE = 0.8  # side text must have clearly more of the query than the main text
LAST_WORDS = 12  # characters of a sentence that must fit in a passage for it to count
_SPACE = 1
_NONE = np.zeros(1, np.uint64)


class Choice(Struct, gc=False):
    """A passage, by its places in the text of its page's `Passages`."""

    sentence: int  # the number of its first sentence
    start: int
    end: int  # of its section or its row
    context: tuple[int, int] | None
    part: int
    share: float  # of the query, that it has together with its context and its page's title
    own_share: float  # the same without those
    has_fact: bool


class Found:
    """The clues in each sentence of some pages."""

    def __init__(self, pages: Sequence[Passages], clues: Clues) -> None:
        self._pages, self._clues = pages, clues
        self._sentences = sentences = np.frombuffer(
            b"".join([p.sentences for p in pages]), SENTENCE
        )
        counts = [page.count for page in pages]
        self._firsts = [*accumulate(counts, initial=0)]
        self._bounds = np.zeros(len(sentences) + 1, np.int64)
        sentences["length"].cumsum(out=self._bounds[1:])
        encoded = b"".join([page.encoded for page in pages])
        places, bits = _find(encoded, clues.each)
        if not clues.deputies:
            bits[:-1] *= np.frombuffer(encoded, "<u2").take(places - 1) != ord(DEPUTY)
        firsts = places.searchsorted(self._bounds)
        # One extra entry, with no clue, serves a run that ends with the last sentence.
        self._own = own = np.bitwise_or.reduceat(bits, firsts)
        own[:-1] *= firsts[1:] > firsts[:-1]
        is_title = sentences["part"] == Part.TITLE.value
        self._in_title = np.bitwise_or.reduceat(own[:-1] * is_title, self._firsts[:-1]).repeat(
            counts
        )
        self._fact = 1 << len(clues.each)
        if clues.facts:
            own[:-1] |= (sentences["facts"] & clues.facts > 0) * np.uint64(self._fact)
        telling = sum([1 << n for n, clue in enumerate(clues.each) if clue.is_telling], self._fact)
        self._starts = ((own[:-1] & np.uint64(telling)).astype(bool) > is_title).nonzero()[0]
        self._weights = np.array(
            [*(clue.weight for clue in clues.each), FACT * clues.weight], np.float32
        )

    def best(self, length: int) -> list[Choice]:
        """For each page, its best passage of up to `length` characters, or else its opening."""
        return [choices[0] for choices in self.several(length, 1)]

    def several(self, length: int, most: int) -> list[list[Choice]]:
        """As `best`, and then each page's next best that do not overlap, up to `most` in all."""
        starts, (worth, shares, within) = self._starts, self._weighed(length)
        bounds, chosen = starts.searchsorted(self._firsts).tolist(), []
        for number, page in enumerate(self._pages):
            first, end = bounds[number : number + 2]
            choices: list[Choice] = []
            while (
                first < end
                and len(choices) < most
                and worth[at := first + worth[first:end].argmax()] > 0
            ):
                has_fact = within.item(at) & self._fact > 0
                choices.append(
                    self._choice(
                        number, starts.item(at), shares.item(0, at), shares.item(1, at), has_fact
                    )
                )
                if len(choices) < most:
                    self._exclude(worth, first, end, at, length)
            opening = self._firsts[number] + page.title_sentences
            chosen.append(
                choices or [self._choice(number, opening, self._title_share(number), 0, False)]
            )
        return chosen

    def _weighed(self, length: int) -> tuple[NDArray[np.float32], NDArray[np.float32], Bits]:
        """For the passage at each start: its worth, its two shares, and its clues."""
        starts, own = self._starts, self._own
        chosen = self._sentences.take(starts)
        reach = np.minimum(chosen["reach"], length - LAST_WORDS)
        ends = self._bounds.searchsorted(self._bounds.take(starts) + reach)
        # Every other run is the gap between two passages.
        within = np.bitwise_or.reduceat(own, np.array([starts, ends]).T.ravel())[::2]
        first, title = own.take(starts), self._in_title.take(starts)
        placed, untitled = within | own.take(starts - chosen["context"]), ~title
        words = np.uint64(self._fact - 1)
        sets = [
            within & untitled,
            placed & untitled,
            first & untitled,
            within & words,
            first & words,
            (placed | title) & words,
        ]
        table = self._weight_of(np.array(sets, "<u8")).reshape(len(sets), len(starts))
        worth = (WORTH @ table).round(2)  # or an error of rounding would choose among equals
        worth[chosen["part"] == Part.SIDE.value] *= SIDE
        return worth, table[[5, 3]] / (self._clues.weight or 1), within

    def _weight_of(self, sets: Bits) -> NDArray[np.float32]:
        held = np.unpackbits(sets.view(np.uint8).reshape(-1, 8), 1, len(self._weights), "little")
        weights: NDArray[np.float32] = held @ self._weights
        return weights

    def _title_share(self, number: int) -> float:
        bits = self._in_title.item(self._firsts[number])
        held = [clue.weight for n, clue in enumerate(self._clues.each) if bits >> n & 1]
        return sum(held) / (self._clues.weight or 1)

    def _exclude(
        self, worth: NDArray[np.float32], first: int, end: int, at: int, length: int
    ) -> None:
        """Zero the worth of a page's passages that overlap the one at `at`."""
        places = self._bounds.take(self._starts[first:end])
        ends = places + np.minimum(self._sentences["reach"].take(self._starts[first:end]), length)
        worth[first:end][(places < ends[at - first]) & (ends > places[at - first])] = 0

    def _choice(
        self, number: int, sentence: int, share: float, own_share: float, has_fact: bool
    ) -> Choice:
        if sentence == self._firsts[number + 1]:
            return Choice(0, 0, 0, None, Part.TITLE, min(share, 1), 0, has_fact)
        reach, back, _, _, part = self._sentences.item(sentence)
        bounds, base = self._bounds.item, self._bounds.item(self._firsts[number])
        start = bounds(sentence) - base
        context = (
            (bounds(sentence - back) - base, bounds(sentence - back + 1) - base) if back else None
        )
        return Choice(
            sentence - self._firsts[number],
            start,
            start + reach,
            context,
            part,
            min(share, 1),
            min(own_share, 1),
            has_fact,
        )


def _find(encoded: bytes, clues: Sequence[Clue]) -> tuple[Ints, Bits]:
    """Where clues start in the pages' concatenated texts, with the bits of the clues at each place.
    The bits end with one extra zero."""
    short: list[tuple[Needle, int]] = []
    long: list[tuple[Needle, int]] = []
    for number, clue in enumerate(clues):
        for needle in clue.needles:
            is_short = needle.is_chinese and len(needle.text) <= 2
            (short if is_short else long).append((needle, 1 << number))
    places, bits = _find_short(encoded, short)
    text = utf_16_le_decode(encoded)[0] if long else ""
    if found := [(at, bit) for needle, bit in long for at, _ in needle.spans_in(text)]:
        more_places, more_bits = zip(*found, strict=True)
        order = (places := np.concatenate([places, more_places])).argsort(kind="stable")
        places, bits = places[order], np.concatenate([bits, np.array(more_bits, np.uint64)])[order]
    return places, np.concatenate([bits, _NONE])


def _find_short(encoded: bytes, needles: list[tuple[Needle, int]]) -> tuple[Ints, Bits]:
    """Find the needles of one or two Chinese characters, all in one pass."""
    numbers = {" ": _SPACE, "\n": _SPACE}  # of the characters; any other is 0
    cells = [
        [numbers.setdefault(one, len(numbers)) for one in needle.text] for needle, _ in needles
    ]
    table = np.zeros((len(numbers), len(numbers)), np.uint64)  # by a character and the next
    for cell, (_, bit) in zip(cells, needles, strict=True):
        table[tuple(cell)] |= np.uint64(bit)
    number_of = np.zeros(2**16, np.uint8)
    number_of[[*map(ord, numbers)]] = [*numbers.values()]
    text = number_of.take(np.frombuffer(encoded, "<u2"))
    found = text.take(places := (text > 0).nonzero()[0])
    # White space does not break a pair: a list of names has 刘 刚.
    kept = (found != _SPACE).nonzero()[0]
    places, found = places.take(kept), found.take(kept)
    following = np.zeros_like(found)
    others = places - kept  # how many characters of no clue are before each
    following[:-1] = found[1:] * (others[1:] == others[:-1])
    return places, table[found, following]
