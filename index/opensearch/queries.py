"""Conditions in OpenSearch's query language. It is all data, so a visitor's text stays text.

A cluster refuses a query of over 1,024 clauses, so they are kept few: alternatives on one field
become a single `terms`, and what can have no effect is left out.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain
from typing import assert_never

from seospider.index.analysis.tally import is_tallied
from seospider.index.document import TermField, Zone, seconds_of
from seospider.index.opensearch.cluster import Json
from seospider.index.opensearch.pages import PAIR_MARK
from seospider.index.opensearch.schema import (
    START,
    bonus_field,
    counts_field,
    exact_term,
    zone_field,
)
from seospider.index.query.conditions import (
    AllOf,
    Among,
    AnyOf,
    AtLeast,
    Between,
    Condition,
    Equals,
    LooseText,
    Not,
    Phrase,
    Word,
)
from seospider.index.query.plan import MATCHING_ZONES
from seospider.index.query.terms import VOTES_FOR_A_HIT, Shape, Term, title_quorum

ALL: Json = {"match_all": {}}
NONE: Json = {"match_none": {}}
# A query with more than these is so long that its words alone find its hits.
MOST_WEAK_TERMS, MOST_TITLE_CHARACTERS = 96, 160
_TEXT = (Zone.TITLE, Zone.CONTENT)


def query_for(condition: Condition) -> Json:
    match condition:
        case AllOf(conditions):
            return every(*map(query_for, conditions))
        case AnyOf(conditions):
            return either(*map(query_for, conditions))
        case Not(negated):
            return without(query_for(negated))
        case AtLeast(weights, least):
            total = summed(worth(query_for(one), weight) for one, weight in weights)
            return {"function_score": {"query": total, "min_score": least}}
        case LooseText(readings):
            return either(*map(_voted_for, readings))
        case Phrase():
            return _phrase(condition)
        case Word(word):
            return one_of(counts_field(TermField.WORDS), [word])
        case Equals(field, value):
            return one_of("exact", [exact_term(field, value)])
        case Among():
            return _among(condition)
        case Between(field, first, last):
            return {"range": {field: {"gte": seconds_of(first), "lte": seconds_of(last)}}}
        case _:
            assert_never(condition)


@lru_cache(maxsize=1_000)
def _among(condition: Among) -> Json:
    return one_of("exact", sorted(exact_term(condition.field, one) for one in condition.values))


def one_of(field: str, values: Iterable[object]) -> Json:
    listed = [*dict.fromkeys(values)]
    return {"terms": {field: listed}} if listed else NONE


def every(*queries: Json) -> Json:
    needed = [query for query in queries if query != ALL]
    if NONE in needed:
        return NONE
    return {"bool": {"filter": needed}} if needed[1:] else next(iter(needed), ALL)


def either(*queries: Json) -> Json:
    terms, others = defaultdict[str, list[object]](list), []
    for query in chain.from_iterable(map(_alternatives, queries)):
        if "terms" in query:
            [(field, values)] = query["terms"].items()
            terms[field] += values
        elif query != NONE:
            others.append(query)
    if ALL in others:
        return ALL
    others += (one_of(field, values) for field, values in terms.items())
    return {"bool": {"should": others}} if others[1:] else next(iter(others), NONE)


def _alternatives(query: Json) -> list[Json]:
    return query["bool"]["should"] if query.get("bool", {}).keys() == {"should"} else [query]


def without(query: Json) -> Json:
    return ALL if query == NONE else {"bool": {"must_not": query}}


def at_least(needed: int, queries: list[Json]) -> Json:
    enough = len(queries) >= needed
    return {"bool": {"should": queries, "minimum_should_match": needed}} if enough else NONE


def worth(query: Json, score: float) -> Json:
    return {"constant_score": {"filter": query, "boost": score}}


def summed(queries: Iterable[Json]) -> Json:
    return at_least(1, [*queries])


def spelling_of(tokens: tuple[str, ...]) -> str:
    """The term for a word, a token or a pair of them."""
    return PAIR_MARK.join(tokens)


def anywhere(term: Term) -> Json:
    """A query for the pages that have the term in a zone that is scored."""
    if not is_tallied(term.tokens):
        return _phrase(Phrase(term.tokens, MATCHING_ZONES))
    fields = (counts_field(term.field), bonus_field(term.field))
    return either(*(one_of(field, [spelling_of(term.tokens)]) for field in fields))


def in_a_row(tokens: tuple[str, ...], zone: Zone, boost: float = 1) -> Json:
    return {"match_phrase": {zone_field(zone): {"query": " ".join(tokens), "boost": boost}}}


def _phrase(phrase: Phrase) -> Json:
    """Positions are read only where the counts and the bonuses cannot tell."""
    tokens, zones = phrase.tokens, set(phrase.zones)
    if not tokens:
        return NONE
    found = NONE
    if phrase.at_start:
        tokens = (START, *tokens)
    elif is_tallied(tokens) and zones.issuperset(MATCHING_ZONES):
        found = anywhere(Term(Shape.CHARACTER, tokens))
        zones &= {Zone.ADDRESS}
    elif is_tallied(tokens) and zones.issuperset(_TEXT):
        found = one_of(counts_field(TermField.CHARS), [spelling_of(tokens)])
        zones.difference_update(_TEXT)
    return either(found, *(in_a_row(tokens, zone) for zone in sorted(zones)))


def _voted_for(votes: Mapping[Term, int]) -> Json:
    strong = [anywhere(term) for term, count in votes.items() if count >= VOTES_FOR_A_HIT]
    weak = [term for term, count in votes.items() if 0 < count < VOTES_FOR_A_HIT]
    single_votes = [anywhere(term) for term in weak[:MOST_WEAK_TERMS]]
    characters = [term.tokens for term in votes if term.shape is Shape.CHARACTER]
    if len(characters) <= MOST_TITLE_CHARACTERS:
        titled = [in_a_row(tokens, Zone.TITLE) for tokens in characters]
        single_votes.append(at_least(title_quorum(len(characters)), titled))
    return either(*strong, at_least(VOTES_FOR_A_HIT, single_votes))
