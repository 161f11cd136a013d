"""Counting how a query's hits divide. Each count is the number of hits that choosing it gives."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

from seospider.core.site_config import domains_of
from seospider.index.backend import IndexReader, Matches
from seospider.index.document import FILTERS
from seospider.index.query.conditions import Condition, Equals, all_of
from seospider.index.query.filters import FAMILIES, of_filetype, on_site
from seospider.search.results import Facets

MOST_SITES = 1_000
MOST_VALUES = 20  # of a column or a field
# A field such as 索引号 has a value for each page, so its values are drawn from the best hits, and
# only those are counted among all.
HITS_DRAWN_FROM = 100
MOST_FIELDS = 20
_LIMITS = {
    "site": MOST_SITES,
    "site_name": MOST_SITES,
    "filetype": MOST_VALUES,
    "column": MOST_VALUES,
}


def count_facets(
    reader: IndexReader,
    unfiltered: Matches,
    filters: Mapping[str, Condition],
    listed_fields: Sequence[str],
) -> Facets:
    def among(field: str) -> Matches:
        """A field's own filter is lifted, since choosing another value replaces it."""
        return unfiltered.filtered(all_of(*(one for on, one in filters.items() if on != field)))

    # The fields that have no filter are all counted among the same pages, and so together.
    counts = among("").facets({name: n for name, n in _LIMITS.items() if name not in filters})
    for name in _LIMITS.keys() & filters.keys():
        counts |= among(name).facets({name: _LIMITS[name]})
    # A domain takes in its subdomains, and doc takes in docx.
    sites, types = counts["site"], counts["filetype"]
    domains = {domain for site in sites for domain in domains_of(f"http://{site}/")[:-1]}
    sites |= _totals(among("site"), domains & sites.keys(), on_site)
    types |= _totals(among("filetype"), FAMILIES.keys() & types.keys(), of_filetype)
    return Facets(
        sites=_commonest_first(sites),
        filetypes=_commonest_first(types),
        site_names=counts["site_name"],
        columns=counts["column"],
        fields=_field_counts(reader, among, [*filters], listed_fields),
    )


def _field_counts(
    reader: IndexReader,
    among: Callable[[str], Matches],
    filtered_on: Sequence[str],
    listed: Sequence[str],
) -> dict[str, dict[str, int]]:
    member = FILTERS["fields"].member
    drawn = _values_drawn(reader, among("fields"))
    for name in [*drawn]:
        if member(name) in filtered_on:
            drawn[name] = _values_drawn(reader, among(member(name)))[name]

    def counted(name: str) -> dict[str, int]:
        hits, values = among(member(name)), dict(drawn[name].most_common(MOST_VALUES))
        return _commonest_first(_totals(hits, values, partial(Equals, member(name))))

    names = sorted(drawn, key=lambda name: (name not in listed, -drawn[name].total()))
    return {name: counted(name) for name in names[:MOST_FIELDS]}


def _values_drawn(reader: IndexReader, matches: Matches) -> defaultdict[str, Counter[str]]:
    best = matches.filtered(Equals("has_fields", True)).top(HITS_DRAWN_FROM)
    drawn = defaultdict[str, Counter[str]](Counter)
    for document in reader.documents(hit.key for hit in best):
        for name, value in document.fields:
            drawn[name][value] += 1
    return drawn


def _totals(
    matches: Matches, values: Collection[str], choosing: Callable[[str], Condition]
) -> dict[str, int]:
    return dict(zip(values, matches.totals([*map(choosing, values)]), strict=True))


def _commonest_first(counts: Mapping[str, int]) -> dict[str, int]:
    return dict(Counter(counts).most_common())
