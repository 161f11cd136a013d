"""Counting how a query's hits divide."""

from collections import Counter, defaultdict

from seospider.index.backend import IndexReader, Matches
from seospider.index.document import FILTERS
from seospider.index.query.conditions import Equals
from seospider.search.results import Facets

MOST_VALUES = 10
# A field such as 索引号 has a value for each page, so its values are drawn from the best hits, and
# only those are counted among all.
HITS_DRAWN_FROM = 100
MOST_FIELDS = 20


def count_facets(reader: IndexReader, matches: Matches) -> Facets:
    counts = (
        matches.facet(name, MOST_VALUES) for name in ("site", "filetype", "site_name", "column")
    )
    sites, filetypes, site_names, columns = counts
    return Facets(sites, filetypes, site_names, columns, _field_counts(reader, matches))


def _field_counts(reader: IndexReader, matches: Matches) -> dict[str, dict[str, int]]:
    having = matches.narrowed(Equals("has_fields", True))
    drawn = defaultdict[str, Counter[str]](Counter)
    for document in reader.documents(hit.key for hit in having.top(HITS_DRAWN_FROM)):
        for name, value in document.fields:
            drawn[name][value] += 1

    def counted(name: str) -> dict[str, int]:
        counts = Counter(dict(drawn[name].most_common(MOST_VALUES)))
        if having.total > HITS_DRAWN_FROM:
            field = FILTERS["fields"].member(name)
            counts = Counter(
                {value: having.narrowed(Equals(field, value)).total for value in counts}
            )
        return dict(counts.most_common())

    commonest = sorted(drawn, key=lambda name: -drawn[name].total())[:MOST_FIELDS]
    return {name: counted(name) for name in commonest}
