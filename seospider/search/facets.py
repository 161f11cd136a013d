"""Counting how a query's hits divide. Each count is the number of hits that choosing it gives."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from operator import itemgetter

from seospider.core.page import MAX_LABEL
from seospider.core.site_config import domains_of
from seospider.index.backend import Candidate, IndexReader, Later, Matches
from seospider.index.document import FILTERS
from seospider.index.query.conditions import Condition, Equals, all_of
from seospider.index.query.filters import FAMILIES, IS_A_FILE, of_filetype, on_site
from seospider.search.results import Facets

MOST_SITES = 1_000
MOST_COLUMNS = 1_000
MOST_VALUES = 20  # of a field
# A field such as 索引号 has a value for each page, so its values are drawn from the best hits, and
# only those are counted among all.
HITS_DRAWN_FROM = 100
MOST_FIELDS = 20
_LIMITS = {
    "site": MOST_SITES,
    "site_name": MOST_SITES,
    "filetype": MOST_VALUES,
    "column": MOST_COLUMNS,
    "category": MOST_VALUES,
}
_HAS_FIELDS = Equals("has_fields", True)
_member = FILTERS["fields"].member


class FacetCounter:
    def __init__(self, unfiltered: Matches, filters: Mapping[str, Condition]) -> None:
        self._unfiltered, self._filters = unfiltered, filters
        self._filtered = unfiltered.filtered(all_of(*filters.values()))
        # The fields that have no filter are all counted among the same pages, and so together.
        self._counts = [
            self._filtered.facets({name: n for name, n in _LIMITS.items() if name not in filters}),
            *(
                self._among(name).facets({name: _LIMITS[name]})
                for name in _LIMITS
                if name in filters
            ),
        ]
        any_category = self._among("category")
        self._tabs = any_category.total(), any_category.filtered(IS_A_FILE).total()
        self._with_fields = {
            name: self._among(name).filtered(_HAS_FIELDS).top(HITS_DRAWN_FROM)
            for name in ("", *(on for on in filters if on.startswith(_member(""))))
        }

    def _among(self, field: str) -> Matches:
        """A field's own filter is lifted, since choosing another value replaces it."""
        if field not in self._filters:
            return self._filtered
        others = (one for on, one in self._filters.items() if on != field)
        return self._unfiltered.filtered(all_of(*others))

    def facets(self, reader: IndexReader, listed_fields: Sequence[str]) -> Facets:
        counts = {field: found for later in self._counts for field, found in later().items()}
        # A domain takes in its subdomains, and doc takes in docx.
        sites, types = counts["site"], counts["filetype"]
        domains = sites.keys() & {domain for site in sites for domain in _above(site)}
        recounted = (
            self._totals("site", domains, on_site),
            self._totals("filetype", FAMILIES.keys() & types.keys(), of_filetype),
        )
        fields = self._field_counts(reader, listed_fields)
        return Facets(
            sites=_commonest_first(sites, recounted[0]),
            filetypes=_commonest_first(types, recounted[1]),
            site_names=counts["site_name"],
            columns=counts["column"],
            categories=counts["category"],
            any_category=self._tabs[0](),
            files=self._tabs[1](),
            fields={name: _commonest_first({}, totals) for name, totals in fields.items()},
        )

    def _field_counts(
        self, reader: IndexReader, listed: Sequence[str]
    ) -> dict[str, dict[str, Later[int]]]:
        drawn = _values_drawn(reader, self._with_fields[""]())
        for name in [*drawn]:
            if lifted := self._with_fields.get(_member(name)):
                drawn[name] = _values_drawn(reader, lifted())[name]
        names = sorted(drawn, key=lambda name: (name not in listed, -drawn[name].total()))
        return {
            name: self._totals(
                _member(name),
                dict(drawn[name].most_common(MOST_VALUES)),
                partial(Equals, _member(name)),
            )
            for name in names[:MOST_FIELDS]
        }

    def _totals(
        self, field: str, values: Iterable[str], choosing: Callable[[str], Condition]
    ) -> dict[str, Later[int]]:
        return {value: self._among(field).filtered(choosing(value)).total() for value in values}


@lru_cache(maxsize=2 * MOST_SITES)
def _above(site: str) -> tuple[str, ...]:
    return domains_of(f"http://{site}/")[:-1]


def _values_drawn(reader: IndexReader, best: list[Candidate]) -> defaultdict[str, Counter[str]]:
    drawn = defaultdict[str, Counter[str]](Counter)
    for page in reader.features([one.key for one in best]):
        for name, value in page.fields:
            if len(value) <= MAX_LABEL:  # a longer one is prose, and no use as a filter
                drawn[name][value] += 1
    return drawn


def _commonest_first(counts: dict[str, int], totals: Mapping[str, Later[int]]) -> dict[str, int]:
    if not totals:
        return counts
    counts = counts | {value: total() for value, total in totals.items()}
    return dict(sorted(counts.items(), key=itemgetter(1), reverse=True))
