"""What every check needs to know of the sites being audited, read once."""

from collections import Counter

from seospider.admin.lookup import choose_sites
from seospider.audit.findings import MOST_RELATED
from seospider.audit.graph import Graph
from seospider.core.urls import key, path_of, site_of
from seospider.frontier import traps
from seospider.store import Store
from seospider.store.states import Reason
from seospider.store.urls import Url

# A site with URLs in these states has pages whose links nobody has seen.
_UNFINISHED = (
    Reason.NEW,
    Reason.RETRY,
    Reason.OVER_BUDGET,
    Reason.TOO_DEEP,
    Reason.OFF_TOPIC,
    Reason.OUT_OF_SCOPE,
    Reason.REMOVED,
)


class Survey:
    def __init__(self, store: Store, site: str | None) -> None:
        self.store, self.sites = store, choose_sites(store, site)
        self.all = {url.id: url for url in store.urls.all()}
        self._by_key = {url.url: url for url in self.all.values()}
        sites = set(self.sites)
        current = (url for url in self.all.values() if not url.is_history)
        self.urls = sorted((u for u in current if site_of(u.url) in sites), key=lambda url: url.url)
        self.unfetched = Counter(site_of(url.url) for url in self.urls if url.reason in _UNFINISHED)
        self.graph = Graph(store, self.all)
        # A submitted page is no way in for a visitor, unless its site has no other.
        seeds = store.seeds.all()
        entered = {site_of(seed.url) for seed in seeds if not seed.submitted}
        starts = (
            s.url
            for s in seeds
            if not s.submitted or site_of(s.url) not in entered or path_of(s.url) == "/"
        )
        homes = (f"{scheme}://{site}/" for site in self.sites for scheme in ("http", "https"))
        self.clicks = self.graph.clicks(url.id for url in map(self.get, {*starts, *homes}) if url)
        self._traps = {trap_of(url) for url in self.having(Reason.TRAP)}
        self._trap_shapes = {(site_of(u.url), traps.shape(u.url)) for u in self.having(Reason.TRAP)}

    def get(self, address: str) -> Url | None:
        return self._by_key.get(key(address))

    def having(self, *reasons: Reason) -> list[Url]:
        return [url for url in self.urls if url.reason in reasons]

    def linking(self, url: Url) -> tuple[str, ...]:
        links = self.store.links.into(url.id, MOST_RELATED)
        listed = filter(None, [self.store.mentions.listing(url.url)])
        return (*(self.all[link.source].url for link in links), *listed)

    def is_complete(self, url: Url) -> bool:
        return not self.unfetched[site_of(url.url)]

    def is_in_a_trap(self, url: Url) -> bool:
        suspect = url.family is not None and trap_of(url) in self._traps
        return suspect or (site_of(url.url), traps.shape(url.url)) in self._trap_shapes


def trap_of(url: Url) -> tuple[str, str]:
    return site_of(url.url), traps.outline(url.url).split("/")[1].rstrip("…")
