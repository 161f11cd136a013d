"""Learning which parameter of a site's addresses is a session id, so that it makes no new pages.

`core/urls.py` knows the usual ones by name. Any other is known by its behaviour: when a page is
fetched again, the same links come with new values for it. An article's or a column's id never does.

The server may still want it. So it leaves only a URL's key, and the URL is requested as the latest
link to it was written.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from seospider.core.fetching import FetchResult
from seospider.core.page import Link
from seospider.core.urls import key, resolve, site_of, without_parameters
from seospider.frontier.admission import BY_RULE
from seospider.frontier.frontier import Frontier
from seospider.ingest.discovery import Discovery, SourceState
from seospider.store import Store
from seospider.store.states import BY_HAND, Reason
from seospider.store.urls import Url

ENOUGH = 3  # links that behave alike; fewer may be picked at random, or be a page's neighbours
_TOKEN = re.compile(r"[?&]([^=&#]+)=((?=[^&#]*\d)[^&#]{12,})")

# By parameter, and then by a link's text and its key without that parameter: the values.
_Tokens = dict[str, dict[tuple[str, str], set[str]]]


def _tokens_in(links: Iterable[Link], site: str) -> _Tokens:
    tokens: _Tokens = defaultdict(lambda: defaultdict(set))
    for link in links:
        if "?" in link.url and link.anchor and site_of(link.url) == site:
            for name, value in _TOKEN.findall(url := key(link.url)):
                tokens[name][link.anchor, without_parameters(url, [name])].add(value)
    return tokens


def _are_enough(links: Iterable[tuple[str, str]]) -> bool:
    return len({url for _, url in links}) >= ENOUGH


def _renewed(old: _Tokens, new: _Tokens) -> list[str]:
    """The parameters that have a new value in every link that both versions of a page have."""
    shared = {name: old[name].keys() & new[name].keys() for name in old.keys() & new.keys()}
    return [
        name
        for name, links in sorted(shared.items())
        if _are_enough(links) and all(old[name][one].isdisjoint(new[name][one]) for one in links)
    ]


class Sessions:
    """Call its methods inside a transaction."""

    def __init__(self, store: Store, frontier: Frontier, discovery: Discovery) -> None:
        self._store, self._discovery = store, discovery
        self._admission, self._site = frontier.admission, frontier.site
        self._names = store.sites.session_parameters()
        self._tested: set[tuple[str, str]] = set()  # sites and parameters

    def cleaned(self, address: str) -> str:
        names = self._names.get(site_of(address)) if "?" in address else None
        return without_parameters(address, names) if names else address

    def _clean(self, links: Sequence[Link]) -> list[Link]:
        """Strip session ids from links, unless that would merge several different links.

        An article id that is encrypted afresh for each visit also looks like a session id.
        """
        cleaned = [link._replace(url=self.cleaned(link.url)) for link in links]
        texts, addresses = defaultdict(set), defaultdict(set)
        for link, clean in zip(links, cleaned, strict=True):
            texts[clean.url].add(link.anchor)
            addresses[clean.url].add(link.url)
        return [
            link if min(len(texts[clean.url]), len(addresses[clean.url])) >= ENOUGH else clean
            for link, clean in zip(links, cleaned, strict=True)
        ]

    def with_clean_links(self, result: FetchResult) -> FetchResult:
        if not (self._names and (page := result.page)):
            return result
        links, canonical = self._clean(page.links), page.canonical and self.cleaned(page.canonical)
        return replace(result, page=replace(page, links=tuple(links), canonical=canonical))

    def note_addresses(self, served: FetchResult) -> None:
        """Store the result's link targets with their session ids, to be requested that way."""
        if self._names:
            location = served.response.location
            written = [link.url for link in served.page.links] if served.page else []
            written += filter(None, [location and resolve(location, served.task.address)])
            pairs = ((key(self.cleaned(address)), address) for address in written)
            self._store.urls.set_addresses({url: to for url, to in pairs if url != key(to)})

    def test(self, url: Url, links: Sequence[Link]) -> None:
        """Have a new page fetched again, if that would show what a parameter in its links is."""
        site = site_of(url.url)
        tokens = _tokens_in(links, site)
        if doubts := {(site, name) for name in tokens if _are_enough(tokens[name])} - self._tested:
            self._tested |= doubts
            self._site(site).refetches.append(url.url)

    def learn(self, url: Url, links: Sequence[Link], now: float) -> bool:
        """Compare a page's links with those that it had. True if URLs have changed their keys."""
        site = site_of(url.url)
        new = _tokens_in(self._clean(links) if self._names else links, site)
        names = new and _renewed(_tokens_in(self._store.links.on_page(url.id), site), new)
        if names := [name for name in names if name not in self._names.get(site, ())]:
            self._names[site] = [*self._names.get(site, ()), *names]
            self._store.sites.set_session_parameters(site, self._names[site])
            self._merge_urls(site, now)
        return bool(names)

    def _merge_urls(self, site: str, now: float) -> None:
        """Merge URLs that now share a key. One keeps its page, and the others are deleted."""
        store, links = self._store, self._store.links
        self._admission.budgets.settle()  # a URL must be counted before it is uncounted
        urls = store.urls.of_site(site, set(Reason) - BY_HAND)
        having = {url.url: url for url in urls if url.depth and self.cleaned(url.url) != url.url}
        sources = {id_ for url in having.values() for id_ in links.sources(url.id)}
        pairs = (zip(own := links.on_page(id_), self._clean(own), strict=True) for id_ in sources)
        moved = {link.url for each in pairs for link, clean in each if link != clean}
        spare = []
        for url in sorted((having[one] for one in moved & having.keys()), key=_fetched_first):
            if store.urls.get(bare := self.cleaned(url.url)):
                spare.append(url)
                store.reset(url, Reason.NOFOLLOW)
            else:
                store.rename(url, bare)
                if url.reason in BY_RULE:
                    self._admission.place([url._replace(url=bare, family=None)])
        for source in store.urls.among(sources):
            clean = self._clean(links.on_page(source.id))
            self._discovery.follow(source, clean, SourceState(), now)
        store.urls.delete_unlinked(url.id for url in spare)
        store.novelty.prune()


def _fetched_first(url: Url) -> tuple[bool, int]:
    return url.reason is not Reason.INDEXED, url.id
