"""A whole audit: the findings in order of urgency, and the figures that put them in context."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

from seospider.audit import url_checks
from seospider.audit.findings import Finding, FindingKind, Language
from seospider.audit.page_checks import page_findings
from seospider.audit.queries import Query, commonest
from seospider.audit.survey import Survey
from seospider.core.folder import DataFolder
from seospider.core.urls import host_of, path_of, readable, site_of
from seospider.frontier.scope import Scope
from seospider.frontier.weight import weight_parts
from seospider.index.query.syntax import AtomKind, parse
from seospider.indexer.opening import open_store
from seospider.search.log import LoggedSearches
from seospider.store.searches import Asked
from seospider.store.states import Reason, UrlClass

MOST_SECTIONS = 10
OTHER = "…"  # all the smaller sections


@dataclass(frozen=True, slots=True)
class Section:
    name: str  # a first folder, such as /news/
    pages: int
    rank: float  # its share of all the PageRank
    flows: dict[str, float]  # the share of all that its links carry to each section


@dataclass(frozen=True, slots=True)
class Overview:
    classes: dict[str, dict[str, int]]  # URLs by class, then by reason
    clicks: dict[int, int]  # indexed pages by click depth; -1 if no links lead there
    page_types: dict[str, int]  # home, list, topic, content, and file
    sections: list[Section]
    site_weights: dict[str, dict[str, float]]  # by site, the parts of the computed weight
    top_queries: list[Query]
    fruitless_queries: list[Query]


@dataclass(frozen=True, slots=True)
class Audit:
    sites: list[str]
    agent: str | None  # whose robots.txt rules were applied, if not ours
    unfetched: int  # URLs that the crawl left; if any, orphans and deep pages are not claimed
    findings: list[Finding]
    overview: Overview

    @property
    def partial(self) -> bool:
        return self.unfetched > 0

    def as_dict(self, language: Language = "en") -> dict[str, Any]:
        return {
            "sites": self.sites,
            "agent": self.agent,
            "partial": self.partial,
            "unfetched": self.unfetched,
            "counts": Counter(finding.kind for finding in self.findings),
            "findings": [finding.as_dict(language) for finding in self.findings],
            **asdict(self.overview),
        }


def run_audit(folder: DataFolder, site: str | None = None, agent: str | None = None) -> Audit:
    with open_store(folder) as store, store.transaction(writing=False):
        survey, types = Survey(store, site), Counter[str]()
        findings = [
            *url_checks.missed(folder, survey),
            *url_checks.dead_links(survey),
            *url_checks.redirect_chains(survey),
            *url_checks.closed_pages(survey),
            *url_checks.blocked_pages(survey, agent),
            *url_checks.spider_traps(survey),
            *url_checks.hard_to_reach(survey),
            *page_findings(survey, types),
        ]
        urgency = {kind: place for place, kind in enumerate(FindingKind)}
        findings.sort(key=lambda f: (urgency[f.kind], -f.importance, f.url))
        reasons, scope = Counter(url.reason for url in survey.urls), Scope(store.seeds.all())
        clicks = Counter(int(survey.clicks[url.id]) for url in survey.having(Reason.INDEXED))
        asked = LoggedSearches(folder).queries()
        if site is not None or len(survey.sites) == 1:
            asked = _searches_of(survey, asked)
        overview = Overview(
            classes={
                c.value: {r.value: n for r, n in reasons.most_common() if r.url_class is c}
                for c in UrlClass
            },
            clicks=dict(sorted(clicks.items())),
            page_types=dict(types.most_common()),
            sections=_sections(survey),
            site_weights={
                name: weight_parts(store.sites.record(name), seeded=bool(scope.own_rules(name)))
                for name in survey.sites
            },
            top_queries=commonest(asked),
            fruitless_queries=commonest(asked, wanted=lambda query: query.is_fruitless),
        )
    return Audit(survey.sites, agent, survey.unfetched.total(), findings, overview)


def _searches_of(survey: Survey, asked: list[Asked]) -> list[Asked]:
    """Those for its site. If the folder has no other site, also those that name none."""
    others = set(survey.store.sites.crawled()).difference(survey.sites)

    def names(sites: Iterable[str]) -> set[str]:
        return {name.removeprefix("www.") for site in sites for name in (site, host_of(site))}

    ours = names(survey.sites) - names(others)
    return [
        search
        for search in asked
        if search.site in ours or not (others or search.site or _names_a_site(search.query))
    ]


def _names_a_site(query: str) -> bool:
    parsed = parse(query)
    return any(atom.kind is AtomKind.SITE for atom in chain(*parsed.required, parsed.excluded))


def _sections(survey: Survey) -> list[Section]:
    pages = survey.having(Reason.INDEXED)
    places = {
        url.id: (
            site_of(url.url) if survey.sites[1:] else "",
            path_of(url.url).partition("?")[0].split("/")[1:-1],
        )
        for url in pages
    }
    # Go down past the folders that hold nearly everything, as /html/ does on many sites.
    for level in range(1, 5):
        names = {
            id_: readable("/".join([site, *path[:level], ""]))
            for id_, (site, path) in places.items()
        }
        if max(Counter(names.values()).values(), default=0) <= 0.9 * len(pages):
            break
    largest = dict(Counter(names.values()).most_common(MOST_SECTIONS))
    names = {id_: name if name in largest else OTHER for id_, name in names.items()}
    ranks: dict[str, float] = dict.fromkeys(names.values(), 0.0)
    for url in pages:
        ranks[names[url.id]] += url.rank or 0
    total, sizes, flows = (
        sum(ranks.values()) or 1,
        Counter(names.values()),
        survey.graph.flows(names),
    )
    return [
        Section(
            name,
            sizes[name],
            rank / total,
            {b: f / total for (a, b), f in flows.items() if a == name},
        )
        for name, rank in sorted(ranks.items(), key=lambda pair: -pair[1])
    ]
