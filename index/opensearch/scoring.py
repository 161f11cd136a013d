"""The formula in `index/weights.py`, as queries.

It differs from the embedded index's in two small ways. Lucene rounds a page's length, to within
an eighth, and a term of three or more tokens is counted without regard to crowding.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import islice
from typing import NamedTuple

from seospider.core.text import fold
from seospider.index.analysis.tally import BONUSES, is_tallied
from seospider.index.backend import Key
from seospider.index.document import ZONES, Document, TermField, Zone
from seospider.index.opensearch.cluster import Json
from seospider.index.opensearch.queries import (
    ALL,
    NONE,
    anywhere,
    in_a_row,
    query_for,
    spelling_of,
    summed,
    worth,
)
from seospider.index.opensearch.schema import bonus_field, counts_field
from seospider.index.query.plan import Choice, Plan
from seospider.index.query.terms import Shape, Term
from seospider.index.weights import FRESHNESS, HALF_LIFE, ZONE_BONUSES, synonym_factor, weight_of

MOST_TERMS = 200  # that are scored, synonyms included; the weightiest are kept
BONUS = "bonus"  # the name of the part of a score that comes from zones
_INVITED = 10_000  # votes, more than any query has
_PRIOR = f"""
    double prior = doc['prior'].value;
    if (doc['published'].size() > 0) {{
        double age = Math.max(params.now - doc['published'].value, 0);
        prior += {FRESHNESS} * Math.pow(0.5, age / {HALF_LIFE});
    }}
    return _score * prior;
"""

Weights = Mapping[Term, float]


class Row(NamedTuple):
    """A page that has been scored."""

    score: float
    key: Key
    published: int
    group: int  # 0 if it has no duplicates


def times_priors(query: Json, now: int) -> Json:
    return {"script_score": {"query": query, "script": {"source": _PRIOR, "params": {"now": now}}}}


class Scoring:
    """The scoring of one query. `count` gives how many pages each of several queries matches."""

    def __init__(self, plan: Plan, now: int, count: Callable[[list[Json]], Sequence[int]]) -> None:
        self.plan, self.now = plan, now
        synonyms = (term for choice in plan.choices for one in choice.synonyms for term in one)
        terms = [*dict.fromkeys([*plan.terms, *synonyms])]
        everything, *pages = count([ALL, *map(anywhere, terms)])
        counted = dict(zip(terms, pages, strict=True))
        self.weights = {term: weight_of(term, n, max(everything, n)) for term, n in counted.items()}
        self._scored = set(
            nlargest(MOST_TERMS, filter(counted.get, terms), self.weights.__getitem__)
        )
        self._typed = self._weighted(plan.terms)

    def _weighted(self, terms: Iterable[Term], scale: float = 1) -> Weights:
        return {term: self.weights[term] * scale for term in terms if term in self._scored}

    def _best_of(self, choice: Choice) -> Json:
        own, *others = (
            sum(self.weights[term] for term in one) for one in (choice.own, *choice.synonyms)
        )
        synonyms = [
            self._weighted(terms, synonym_factor(own, weight))
            for terms, weight in zip(choice.synonyms, others, strict=True)
            if terms
        ]
        return {"dis_max": {"queries": [*map(_sum_of, (self._weighted(choice.own), *synonyms))]}}

    @cached_property
    def _relevance(self) -> Json:
        chosen = {term for choice in self.plan.choices for term in choice.own}
        plain = self._weighted(term for term in self.plan.terms if term not in chosen)
        return summed([_sum_of(plain), *map(self._best_of, self.plan.choices)])

    def of(self, matching: Json) -> Json:
        """A query for the pages of `matching`, with their scores."""
        relevance = {"bool": {"filter": matching, "should": self._relevance}}
        scored = times_priors(relevance, self.now)
        if not self.plan.boosts:
            return scored
        factors = [{"filter": query_for(one), "weight": n} for one, n in self.plan.boosts[::-1]]
        return {"function_score": {"query": scored, "functions": factors, "score_mode": "first"}}

    def by_votes(self, matching: Json) -> Json:
        """A query for the pages of `matching`, scored by how much of the loose text each has."""
        readings = self.plan.loose.readings if self.plan.loose else ()
        queries = [worth(query_for(self.plan.invited), _INVITED)]
        for reading in readings:
            votes = (worth(anywhere(term), count) for term, count in reading.items() if count)
            queries.append(summed(islice(votes, MOST_TERMS)))
        return {"bool": {"filter": matching, "should": {"dis_max": {"queries": queries}}}}

    def parts(self) -> dict[str, Json]:
        """By name, the queries whose scores add up to the relevance of the terms as typed."""
        parts = {
            shape.value: summed(_counts({t: w for t, w in self._typed.items() if t.shape is shape}))
            for shape in Shape
        }
        parts[BONUS] = summed(_bonuses(self._typed))
        return {name: query for name, query in parts.items() if query != NONE}

    def by_zone(self, bonus: float, document: Document) -> dict[str, float]:
        """Share a page's bonus among the zones that have the terms."""
        texts = {
            zone: "".join(fold("".join(field.text(document) for field in ZONES[zone])).split())
            for zone in (Zone.CONTENT, *ZONE_BONUSES)
        }
        shares = BONUSES[0].copy()
        for term, weight in self._typed.items():
            zones = texts if term.field is TermField.CHARS else [Zone.TITLE]
            wanted = "".join(term.tokens)
            shares += weight * BONUSES[sum(1 << zone for zone in zones if wanted in texts[zone])]
        shares *= bonus / (shares.sum() or 1)
        return {zone.name.lower(): n for zone, n in zip(ZONE_BONUSES, shares.tolist(), strict=True)}


def _sum_of(weights: Weights) -> Json:
    return summed([*_counts(weights), *_bonuses(weights)])


def _counts(weights: Weights) -> Iterator[Json]:
    for term, weight in weights.items():
        if is_tallied(term.tokens):
            yield _weighted(counts_field(term.field), term, weight)
        else:  # Lucene scores a phrase once for each of its tokens
            in_content = in_a_row(term.tokens, Zone.CONTENT, weight / len(term.tokens))
            in_title = worth(in_a_row(term.tokens, Zone.TITLE), weight)
            yield {"dis_max": {"queries": [in_content, in_title]}}


def _bonuses(weights: Weights) -> Iterator[Json]:
    for term, weight in weights.items():
        if is_tallied(term.tokens):
            yield _weighted(bonus_field(term.field), term, weight)
        else:
            for zone, bonus in ZONE_BONUSES.items():
                yield worth(in_a_row(term.tokens, zone), weight * bonus)


def _weighted(field: str, term: Term, weight: float) -> Json:
    return {"term": {field: {"value": spelling_of(term.tokens), "boost": weight}}}
