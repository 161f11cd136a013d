"""The details of each hit: the parts of its score, and its duplicates."""

from collections.abc import Mapping, Sequence
from itertools import compress

from seospider.index.backend import Description, Key, Signal, Wanted
from seospider.index.opensearch.pages import StoredPage
from seospider.index.opensearch.queries import every, one_of, query_for, without
from seospider.index.opensearch.retrieval import Retrieval, listing
from seospider.index.opensearch.scoring import BONUS, Row, Scoring

ROUNDING = 1e-4  # of a score, which single precision may be off by
_BY_RANK = [f"signals.{Signal.CANONICAL_RANK}", "values.url"]


class Describer:
    """Queries all the candidates at once, in the same request that fetches their pages."""

    def __init__(
        self, retrieval: Retrieval, scoring: Scoring, rows: Mapping[Key, Row], wanted: Wanted
    ) -> None:
        self._retrieval, self._scoring, self._rows, self._wanted = retrieval, scoring, rows, wanted
        parts, boosts = (scoring.parts(), scoring.plan.boosts) if wanted.parts else ({}, ())
        self._parts = {
            name: retrieval.scores(rows, query, ranked=True) for name, query in parts.items()
        }
        self._boosted = [retrieval.scores(rows, query_for(condition)) for condition, _ in boosts]
        visible = query_for(scoring.plan.visible)
        others = {
            key: every(one_of("group", [row.group]), without(one_of("key", [key])), visible)
            for key, row in rows.items()
            if row.group
        }
        self._duplicates = {
            key: retrieval.ask(listing(query, wanted.duplicates, _BY_RANK))
            for key, query in others.items()
        }

    def describe(self, keys: Sequence[Key]) -> list[Description]:
        boosted = [one() for one in self._boosted]
        parts = {name: scores() for name, scores in self._parts.items()}
        described = []
        for key, (page, _) in zip(keys, self._retrieval.pages(keys), strict=True):
            hits = self._duplicates.get(key, list)()
            own = {name: scores.get(key, 0) for name, scores in parts.items()}
            is_boosted = [key in some for some in boosted]
            described.append(
                Description(
                    self._split(key, page, own, is_boosted) if self._wanted.parts else None,
                    tuple(filter(None, (hit["sort"][-1] for hit in hits))),
                )
            )
        return described

    def _split(
        self, key: Key, page: StoredPage, parts: dict[str, float], is_boosted: list[bool]
    ) -> dict[str, float]:
        scoring = self._scoring
        *_, factor = 1, *(factor for _, factor in compress(scoring.plan.boosts, is_boosted))
        priors = page.priors(scoring.now)
        prior = 1 + sum(priors.values())
        relevance = self._rows[key].score / (prior * factor or 1)
        if bonus := parts.pop(BONUS, 0):
            parts |= scoring.by_zone(bonus, page.document)
        typed = sum(parts.values())
        if scoring.plan.choices and typed < (1 - ROUNDING) * relevance:
            parts["synonyms"] = relevance - typed
        else:
            parts = {name: part * relevance / (typed or 1) for name, part in parts.items()}
        parts |= {name: relevance * share for name, share in priors.items()}
        parts["boost"] = relevance * prior * (factor - 1)
        return {name: part for name, part in parts.items() if part}
