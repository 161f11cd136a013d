"""The formula by which every back end scores a page: relevance * (1 + priors).

Relevance is a sum over the query's terms. A term's base is BM25 over the title and content
together. Standing in a zone such as the title adds a fixed bonus, once, so repeating a term there
gains nothing. Repeats that crowd one another, or come at the even pace of pasted text, count as
one. A term that mostly occurs that way is keyword stuffing, and earns one mention and no bonus.

Priors are what a page is worth whatever the query. Each is a small fraction, so they decide between
pages that answer about equally well, and never lift one that does not answer.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from seospider.core.arrays import Floats
from seospider.index.document import TermField, Zone
from seospider.index.query.terms import Shape, Term

# Tuned on the relevance benchmark, except the zones that its pages lack.
K1, B = 1.2, 0.75
SHAPE_WEIGHTS = {Shape.CHARACTER: 1.0, Shape.BIGRAM: 0.25, Shape.WORD: 0.25}
# In units of one mention on a page of average length, which BM25 scores as 1.
ZONE_BONUSES = {
    Zone.TITLE: 0.5,
    Zone.HEADINGS: 0.3,
    Zone.EMPHASIS: 0.15,
    Zone.KEYWORDS: 0.15,
    Zone.ANCHORS: 0.4,
    Zone.ASIDE: 0.1,  # only for a term that the title and content lack
    Zone.FIELDS: 0.4,
}
SYNONYM = 0.85  # a synonym's share of the weight, so that the word as typed goes first
MOST_SCALING = 2.5  # a synonym is scored without its single characters, which this makes up for
MOST_MENTIONS = 127  # which fit in seven bits; BM25 gains almost nothing from more
# A repeat within this many terms is not counted.
CROWDED: dict[str, int] = {TermField.CHARS: 8, TermField.WORDS: 3}
PASTED = 200  # tokens; nor is a repeat at the very same distance as the last, up to this
STUFFED = 6  # uncounted repeats from which a term can be stuffing

# Together 13%: about what a second mention of one of two query words is worth.
AUTHORITY, SITE, FRESHNESS = 0.07, 0.03, 0.03
HALF_LIFE = 365 * 86400  # seconds: last year's edition of an annual notice is half as fresh
LISTING = -0.4  # a list repeats the headlines of the pages that it should rank below
ADDRESS_ONLY = -0.5


def weight_of(term: Term, pages: int, all_pages: int) -> float:
    """The term's shape weight times its inverse document frequency, if `pages` pages have it."""
    return SHAPE_WEIGHTS[term.shape] * math.log(1 + (all_pages - pages + 0.5) / (pages + 0.5))


def synonym_factor(own: float, other: float) -> float:
    """The factor on a synonym's terms. `own` is the typed word's weight, `other` the synonym's.

    A long synonym must not outweigh the short word that was typed, nor a common one take all the
    weight that slang has for being rare on the pages.
    """
    return SYNONYM * min(own / other, MOST_SCALING)


def priors_of(
    authority: ArrayLike, site: ArrayLike, age: ArrayLike, is_list: ArrayLike, unread: ArrayLike
) -> dict[str, Floats]:
    """The priors by name, for one page or for many. `age` is in seconds."""
    return {
        "authority": np.multiply(AUTHORITY, authority),
        "site": np.multiply(SITE, site),
        "freshness": FRESHNESS * 0.5 ** (np.maximum(age, 0) / HALF_LIFE),
        "page type": np.where(unread, ADDRESS_ONLY, np.multiply(LISTING, is_list)),
    }
