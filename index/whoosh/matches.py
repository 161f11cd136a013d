"""The pages that one query found, as two arrays from which the caller draws what it needs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from seospider.core.arrays import Floats, Ints, first_in_order
from seospider.index.backend import Candidate, Key
from seospider.index.query.conditions import EVERYTHING, Condition, Equals
from seospider.index.query.request import Sort
from seospider.index.whoosh.doc_values import encode
from seospider.index.whoosh.matching import Matcher
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.priors import Priors
from seospider.index.whoosh.schema import EXACT_TERMS, exact_term
from seospider.index.whoosh.scoring import Relevance


@dataclass(frozen=True, slots=True)
class WhooshMatches:
    """Implements `Matches`."""

    _reader: MultiReader
    _matcher: Matcher
    _priors: Priors
    _relevance: Relevance
    _boosts: Floats | None
    _pages: Ints
    _scores: Floats

    @property
    def total(self) -> int:
        return len(self._pages)

    def narrowed(self, condition: Condition = EVERYTHING, min_score: float = 0) -> Self:
        kept = self._matcher.mask(condition)[self._pages] & (self._scores >= min_score)
        return replace(self, _pages=self._pages[kept], _scores=self._scores[kept])

    def top(self, limit: int, sort: Sort = "relevance") -> list[Candidate]:
        pages, values = self._pages, self._reader.doc_values
        by_date = [-values["published"][pages]] if sort == "date" else []
        best = first_in_order(limit, *by_date, -self._scores, values["url"][pages])
        return list(map(Candidate, pages[best].tolist(), self._scores[best].tolist()))

    def explain(self, keys: Sequence[Key]) -> list[dict[str, float]]:
        pages = np.array(keys, np.int64)
        parts, totals = self._relevance.parts(pages), self._relevance.totals[pages]
        parts |= {name: totals * prior[pages] for name, prior in self._priors.parts.items()}
        if self._boosts is not None:
            parts["boost"] = totals * self._priors.boosts[pages] * (self._boosts[pages] - 1)
        rows = np.array([*parts.values()]).T.tolist()
        return [{name: part for name, part in zip(parts, row, strict=True) if part} for row in rows]

    def facet(self, field: str, limit: int) -> dict[str, int]:
        in_column = field in self._reader.doc_values
        counts = self._count_column(field, limit) if in_column else self._count_terms(field)
        return dict(Counter(dict(sorted(counts))).most_common(limit))

    def _count_column(self, field: str, limit: int) -> Iterator[tuple[str, int]]:
        """The column holds fingerprints, so each value is read from one page that has it."""
        column = self._reader.doc_values[field][self._pages]
        values, firsts, counts = np.unique(column, return_index=True, return_counts=True)
        filled = np.flatnonzero(values != encode(""))
        for n in filled[np.argsort(-counts[filled], kind="stable")[:limit]]:
            yield getattr(self._reader.document(self._pages[firsts[n]]), field), int(counts[n])

    def _count_terms(self, field: str) -> Iterator[tuple[str, int]]:
        """This reads the postings of each value, so it suits a field with few of them."""
        prefix = exact_term(field, "")
        for term in self._reader.starting(EXACT_TERMS, prefix):
            value = term.removeprefix(prefix)
            if value and (count := self.narrowed(Equals(field, value)).total):
                yield value, count
