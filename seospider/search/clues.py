"""What is looked for in a page's passages, and how much each thing counts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from itertools import pairwise

from msgspec import Struct

from seospider.index.analysis.words import HAN
from seospider.index.facts import fact_named
from seospider.index.query.plan import Plan
from seospider.index.query.terms import Shape, Term
from seospider.index.weights import SYNONYM
from seospider.search.marking import Needle, forms_of

MOST_CLUES = 63  # each has a bit, and one more stands for the facts
# Factors on a term's ranking weight, in which a pair of characters counts for a quarter of one.
SHAPE_FACTORS = {Shape.CHARACTER: 0.8, Shape.BIGRAM: 4.0, Shape.WORD: 4.0}
QUOTED = 100.0  # the weight of a quoted phrase, which is above that of any word
UNBROKEN = 0.2  # what a run of characters adds to its pairs
DEPUTY = "副"
_LONG_RUN = re.compile(f"[{HAN}]{{3,8}}")


class Clue(Struct, gc=False):
    needles: list[Needle]  # any one of which will do
    weight: float
    is_telling: bool  # a passage needs one telling clue; stray characters say nothing


class Clues(Struct):
    each: list[Clue]
    weight: float  # the total of the clues that were typed
    facts: int  # the kinds that the query asks for, as a set
    deputies: bool  # whether 副院长 will do for 院长


def clues_of(
    plan: Plan,
    runs: Iterable[str],
    weights: Mapping[Term, float],
    quoted: Sequence[Needle],
    facts: int,
) -> Clues:
    typed = {
        term: weights[term] * SHAPE_FACTORS[term.shape] for term in plan.terms if _is_sought(term)
    }
    others: dict[Term, float] = {}
    for own, synonyms in plan.choices:
        weight = SYNONYM * sum([typed.get(term, 0) for term in own])
        for terms in ([*filter(_is_sought, synonym)] for synonym in synonyms):
            most = [weights[term] * SHAPE_FACTORS[term.shape] for term in terms]
            others |= {
                term: one * min(weight / sum(most), 1.5)
                for term, one in zip(terms, most, strict=True)
            }
    clues = [Clue([needle], QUOTED, is_telling=True) for needle in quoted]
    clues += [
        Clue(
            [Needle.of(row) for row in forms_of(term) if row],
            weight,
            plan.highlighted.get(term, 0) > 0,
        )
        for term, weight in (others | typed).items()
    ]
    # Otherwise scattered pairs would score like a word: 第四十条 and 第十四条 for 第四十四条.
    for run in dict.fromkeys(runs):
        if _LONG_RUN.fullmatch(run):
            pairs = [typed.get(Term(Shape.BIGRAM, pair), 0) for pair in pairwise(run)]
            clues.append(Clue([Needle.unbroken(run)], UNBROKEN * sum(pairs), is_telling=False))
    if clues[MOST_CLUES:]:
        clues = nlargest(MOST_CLUES, clues, lambda clue: clue.weight)
    deputies = not facts & fact_named("person") or any(DEPUTY in term.tokens for term in typed)
    return Clues(clues, sum(typed.values()) + QUOTED * len(quoted), facts, deputies)


def _is_sought(term: Term) -> bool:
    """A Chinese word is covered by its pairs of characters."""
    return term.shape is not Shape.WORD or term.tokens[0].isascii() or not term.tokens[0][1:]
