"""Sets of pages as Python's integers, in which bit n stands for page n.

A search intersects and counts hundreds of sets. An integer does that in a tenth of the time of an
array of booleans, so arrays are made only where each page needs a number of its own.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from seospider.core.arrays import Ints, Mask

Bits = int


def bits_of(mask: Mask) -> Bits:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def bits_at(pages: Ints) -> Bits:
    """The pages must be in order."""
    if not len(pages):
        return 0
    mask = np.zeros(pages[-1] + 1, bool)
    mask[pages] = True
    return bits_of(mask)


def pages_of(bits: Bits) -> Ints:
    return mask_of(bits, bits.bit_length()).nonzero()[0]


def mask_of(bits: Bits, count: int) -> Mask:
    """The set as an array of booleans, for an index of `count` pages."""
    packed = np.frombuffer(bits.to_bytes(count // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=count, bitorder="little").view(bool)


def membership(sets: Sequence[Bits], pages: Ints, count: int) -> NDArray[np.integer]:
    """A row for each set, with 1 for each of the pages that is in it."""
    size = count // 8 + 1
    packed = np.frombuffer(b"".join([bits.to_bytes(size, "little") for bits in sets]), np.uint8)
    held = packed.reshape(len(sets), size).take(pages >> 3, axis=1)
    return (held >> (pages & 7).astype(np.uint8)) & 1
