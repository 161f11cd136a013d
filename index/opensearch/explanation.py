"""Splitting the scores that the cluster gave into their named parts."""

from collections.abc import Mapping
from itertools import compress

from seospider.index.backend import Key
from seospider.index.opensearch.queries import query_for
from seospider.index.opensearch.retrieval import Retrieval
from seospider.index.opensearch.scoring import BONUS, Scoring

ROUNDING = 1e-4  # of a score, which single precision may be off by


def explain(
    retrieval: Retrieval, scoring: Scoring, scores: Mapping[Key, float]
) -> list[dict[str, float]]:
    if not scores:
        return []
    keys, named, boosts = [*scores], scoring.parts(), scoring.plan.boosts
    found = dict(zip(named, retrieval.scores(keys, named.values()), strict=True))
    boosted = retrieval.meets(keys, [query_for(condition) for condition, _ in boosts])
    explained = []
    for key, page, met in zip(keys, retrieval.pages(keys), boosted, strict=True):
        parts = {name: of_each.get(key, 0) for name, of_each in found.items()}
        *_, factor = 1, *(factor for _, factor in compress(boosts, met))
        priors = page.priors(scoring.now)
        prior = 1 + sum(priors.values())
        relevance = scores[key] / (prior * factor or 1)
        if bonus := parts.pop(BONUS, 0):
            parts |= scoring.by_zone(bonus, page.document)
        typed = sum(parts.values())
        if scoring.plan.paraphrases and typed < (1 - ROUNDING) * relevance:
            parts["synonyms"] = relevance - typed
        else:
            parts = {name: part * relevance / (typed or 1) for name, part in parts.items()}
        parts |= {name: relevance * share for name, share in priors.items()}
        parts["boost"] = relevance * prior * (factor - 1)
        explained.append({name: part for name, part in parts.items() if part})
    return explained
