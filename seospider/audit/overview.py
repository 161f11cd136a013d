"""The figures that put the findings in context."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from seospider.audit.queries import Query, commonest, on_sites, totals
from seospider.audit.reading import Outline
from seospider.audit.statistics import logged_names
from seospider.audit.survey import Survey
from seospider.core.page import PageType
from seospider.core.urls import path_of, readable, site_of
from seospider.frontier.weight import weight_parts
from seospider.search.log import LoggedSearches
from seospider.store.states import Reason, UrlClass

MOST_SECTIONS = 10
OTHER, HOME = "…", "/"  # the names of all the smaller sections together, and of home pages


@dataclass(frozen=True, slots=True)
class Section:
    name: str  # a column, after the name of its site if there are several
    pages: int
    rank: float  # its share of all the PageRank
    flows: dict[str, float]  # the share of all that its links carry to each section


@dataclass(frozen=True, slots=True)
class Overview:
    classes: dict[str, dict[str, int]]  # URLs by class, then by reason, as `status` counts them
    clicks: dict[int, int]  # indexed pages by click depth; -1 if no links lead there
    page_types: dict[str, int]  # home, list, topic, content, and file
    sections: list[Section]
    site_weights: dict[str, dict[str, float]]  # by site, the parts of the computed weight
    top_queries: list[Query]
    fruitless_queries: list[Query]
    urls_elsewhere: int = 0  # those that `status` counts too, on sites that were not audited


def overview_of(survey: Survey, outlines: Sequence[Outline], *, of_one_site: bool) -> Overview:
    store, everywhere = survey.store, Counter(survey.store.urls.count_by_reason())
    reasons = Counter(url.reason for url in survey.urls) if of_one_site else everywhere.copy()
    copies = sum(
        store.duplicates.head_of(url.id) != url.id for url in survey.having(Reason.INDEXED)
    )
    reasons = reasons - Counter({Reason.INDEXED: copies}) + Counter({Reason.DUPLICATE: copies})
    clicks = Counter(int(survey.clicks[url.id]) for url in survey.having(Reason.INDEXED))
    asked = LoggedSearches(survey.folder).queries()
    asked = [search._replace(query=survey.mask.over(search.query)) for search in asked]
    if of_one_site or len(survey.sites) == 1:
        asked = on_sites(asked, logged_names(survey.sites, survey.crawled))
    queries = totals(asked)
    return Overview(
        classes={
            c.value: {r.value: n for r, n in reasons.most_common() if r.url_class is c}
            for c in UrlClass
        },
        clicks=dict(sorted(clicks.items())),
        page_types=dict(Counter(str(one.page_type or "file") for one in outlines).most_common()),
        sections=_sections(survey, outlines),
        site_weights={
            name: weight_parts(store.sites.record(name), seeded=bool(survey.scope.own_rules(name)))
            for name in survey.sites
        },
        top_queries=commonest(queries),
        fruitless_queries=commonest(queries, wanted=lambda query: query.is_fruitless),
        urls_elsewhere=everywhere.total() - reasons.total(),
    )


def _section_of(page: Outline, *, with_site: bool) -> str:
    """A page with no column goes by its first folder, if that is a word."""
    if page.page_type is PageType.HOME:
        return HOME
    folders = readable(path_of(page.url.url)).partition("?")[0].split("/")[1:-1]
    name = page.column or next((f"/{one}/" for one in folders[:1] if one.isalpha()), OTHER)
    site = page.site_name or site_of(page.url.url)
    return f"{site} · {name}" if with_site and name != OTHER else name


def _sections(survey: Survey, pages: Sequence[Outline]) -> list[Section]:
    with_site = len({site.removeprefix("www.") for site in survey.sites}) > 1
    names = {page.url.id: _section_of(page, with_site=with_site) for page in pages}
    named = Counter(name for name in names.values() if name != OTHER)
    shown = {name: survey.mask.over(name) for name, _ in named.most_common(MOST_SECTIONS)}
    names = {id_: shown.get(name, OTHER) for id_, name in names.items()}
    ranks: dict[str, float] = dict.fromkeys(names.values(), 0.0)
    for page in pages:
        ranks[names[page.url.id]] += page.url.rank or 0
    total, sizes = sum(ranks.values()) or 1, Counter(names.values())
    flows = survey.graph.flows(names)
    return [
        Section(
            name,
            sizes[name],
            rank / total,
            {b: f / total for (a, b), f in flows.items() if a == name},
        )
        for name, rank in sorted(ranks.items(), key=lambda pair: -pair[1])
    ]
