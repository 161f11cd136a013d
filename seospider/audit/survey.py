"""What every check needs to know of the sites being audited, read once."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from functools import cached_property

from seospider.admin.lookup import choose_sites
from seospider.audit.findings import MOST_RELATED
from seospider.audit.graph import Graph
from seospider.core.audience import Audience
from seospider.core.configuration import DEFAULTS, check_values
from seospider.core.folder import DataFolder
from seospider.core.personal_data import Mask, NumberKind
from seospider.core.urls import key, path_of, site_of
from seospider.frontier import traps
from seospider.frontier.scope import Scope
from seospider.indexer.audiences import Audiences, rules_in_force
from seospider.indexer.templates import OwnPages
from seospider.store import Store
from seospider.store.checks import Checks
from seospider.store.states import Reason
from seospider.store.urls import Url

# A site with URLs in these states has pages whose links nobody has seen, and not by choice.
_UNFINISHED = (Reason.NEW, Reason.RETRY, Reason.OVER_BUDGET, Reason.TOO_DEEP, Reason.OFF_TOPIC)


class Survey:
    def __init__(self, folder: DataFolder, store: Store, site: str | None) -> None:
        self.folder, self.store, self.sites = folder, store, choose_sites(store, site)
        self.settings = DEFAULTS | folder.settings()
        check_values(self.settings)
        self.mask = Mask.configured_by(self.settings, tuple(NumberKind))
        with closing(Checks(folder.checks)) as checks:
            self.checks = checks.all()
        self.pages, self.scope = OwnPages(store), Scope(store.seeds.all())
        self.crawled, self._audited = frozenset(choose_sites(store, None)), frozenset(self.sites)
        self.all = {url.id: url for url in store.urls.all()}
        self._by_key = {url.url: url for url in self.all.values()}
        self.current = sorted(
            (u for u in self.all.values() if not u.is_history), key=lambda u: u.url
        )
        self.urls = [url for url in self.current if self.covers(url.url)]
        self.unfetched = Counter(site_of(url.url) for url in self.urls if url.reason in _UNFINISHED)
        self.graph = Graph(store, self.all)
        self.clicks = self.graph.clicks(url.id for url in map(self.get, self._ways_in()) if url)
        self._traps = {trap_of(url) for url in self.having(Reason.TRAP)}
        self._trap_shapes = {(site_of(u.url), traps.shape(u.url)) for u in self.having(Reason.TRAP)}

    def _ways_in(self) -> set[str]:
        """A submitted page is no way in for a visitor, unless its site has no other."""
        seeds = self.store.seeds.all()
        entered = {site_of(seed.url) for seed in seeds if not seed.submitted}
        starts = (
            s.url
            for s in seeds
            if not s.submitted or site_of(s.url) not in entered or path_of(s.url) == "/"
        )
        homes = (f"{scheme}://{site}/" for site in self.sites for scheme in ("http", "https"))
        return {*starts, *homes}

    def covers(self, address: str) -> bool:
        return site_of(address) in self._audited

    def is_ours(self, address: str) -> bool:
        """Whether it is on a site of this data folder, audited or not."""
        return site_of(address) in self.crawled or bool(self.scope.own_rules(site_of(address)))

    def is_kept_out(self, address: str) -> bool:
        """By a seed's `deny`, or by `seospider remove`."""
        return self.scope.denies(address) or self.store.removals.covers(key(address))

    def is_public(self, url: Url) -> bool:
        """It needs no cookie, or the owner lets visitors search it."""
        return not url.is_private or self._audiences.own(url).audience > Audience.OWNER

    @cached_property
    def _audiences(self) -> Audiences:
        return Audiences(self.store, rules_in_force(self.folder, self.store))

    def get(self, address: str) -> Url | None:
        return self._by_key.get(key(address))

    def having(self, *reasons: Reason) -> list[Url]:
        return [url for url in self.urls if url.reason in reasons]

    def sources(self, url: Url) -> list[Url]:
        """All that links or redirects to it, the nearest a seed first."""
        sources = (self.all[link.source] for link in self.store.links.into(url.id))
        return [source for source in sources if not source.is_history]

    def linking(self, url: Url) -> tuple[str, ...]:
        """A few of the pages and sitemaps that name it."""
        sources = (
            self.all[link.source].url for link in self.store.links.into(url.id, MOST_RELATED)
        )
        return (*sources, *filter(None, [self.store.mentions.listing(url.url)]))[:MOST_RELATED]

    def importance_of(self, pages: Iterable[str]) -> float:
        return sum(1 + ((url.rank or 0) if url else 0) for url in map(self._by_key.get, pages))

    def is_complete(self, address: str) -> bool:
        return not self.unfetched[site_of(address)]

    def is_in_a_trap(self, url: Url) -> bool:
        suspect = url.family is not None and trap_of(url) in self._traps
        return suspect or bool(
            self._traps and (site_of(url.url), traps.shape(url.url)) in self._trap_shapes
        )

    def original_of(self, url: Url) -> Url:
        return self.all[self.store.duplicates.head_of(url.id)]


def trap_of(url: Url) -> tuple[str, str]:
    return site_of(url.url), traps.outline(url.url).split("/")[1].rstrip("…")
