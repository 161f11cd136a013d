"""Learning which parameter of a site's addresses is a session id, and leaving it out of its links.

`core/urls.py` knows the usual ones by name. Any other is known by its behaviour: a page says the
same under two of its values, and again without it. An article's id fails the first test, and a
signature that the server checks fails the second.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from seospider.core.fetching import FetchResult
from seospider.core.page import Link
from seospider.core.text import fingerprint
from seospider.core.urls import key, site_of, without_parameters
from seospider.frontier.admission import Admission
from seospider.indexer.digests import wording
from seospider.ingest.discovery import Discovery, SourceState
from seospider.store import Store
from seospider.store.states import BY_HAND, Reason
from seospider.store.urls import Url

ENOUGH = 3  # pages that behave so; one or two may be notices that stand in for missing articles
OUTWEIGHS = 4  # repeats for each time that another value gave another text, as a home page may
MOST_WATCHED = 500  # pages for one parameter, after which it would have shown itself
# A page's number or a date is shorter, and may also repeat a page when it is out of range.
_TOKEN = re.compile(r"[?&]([^=&#]+)=(?=[^&#]*\d)[^&#]{12,}")


@dataclass(slots=True)
class _Evidence:
    """For one parameter of one site. A page is named by its *bare* key, which lacks that."""

    first: dict[str, int] = field(default_factory=dict)  # the URL that each was first fetched at
    repeated: dict[str, int] = field(default_factory=dict)  # the digest of each that was repeated
    needless: set[int] = field(default_factory=set)  # the digests that a bare address gave too
    repeats: int = 0
    differences: int = 0

    @property
    def is_plausible(self) -> bool:
        return self.repeats >= OUTWEIGHS * self.differences

    @property
    def is_refuted(self) -> bool:
        return self.differences > ENOUGH and not self.is_plausible


class Sessions:
    """Call `observe` inside a transaction."""

    def __init__(self, store: Store, admission: Admission, discovery: Discovery) -> None:
        self._store, self._budgets, self._discovery = store, admission.budgets, discovery
        self._names = store.sites.session_parameters()
        self._evidence = defaultdict[str, dict[str, _Evidence]](dict)

    def cleaned(self, address: str) -> str:
        names = self._names.get(site_of(address)) if "?" in address else None
        return without_parameters(address, names) if names else address

    def with_clean_links(self, result: FetchResult) -> FetchResult:
        if not (self._names and (page := result.page)):
            return result
        links, canonical = self._clean(page.links), page.canonical and self.cleaned(page.canonical)
        return replace(result, page=replace(page, links=links, canonical=canonical))

    def _clean(self, links: Iterable[Link]) -> tuple[Link, ...]:
        return tuple(link._replace(url=self.cleaned(link.url)) for link in links)

    def observe(self, url: Url, now: float) -> None:
        """For a page that has just been stored for the first time."""
        site = site_of(url.url)
        for name in _TOKEN.findall(url.url) if self.cleaned(url.url) == url.url else ():
            evidence = self._evidence[site].setdefault(name, _Evidence())
            self._discovery.guess(url, [*self._compare(url, name, evidence)], now)
        for name, evidence in [*self._evidence.get(site, {}).items()]:
            page = without_parameters(url.url, [name])
            if page in evidence.repeated and (bare := self._store.urls.get(page)):
                evidence.needless |= {evidence.repeated[page]} & {self._digest(bare.id)}
            if len(evidence.needless) >= ENOUGH and evidence.is_plausible:
                del self._evidence[site][name]
                self._leave_out(site, name, now)

    def _leave_out(self, site: str, name: str, now: float) -> None:
        """Forget the site's URLs that have it, and have the links to them lead to bare ones."""
        store, links = self._store, self._store.links
        self._names[site] = [*self._names.get(site, ()), name]
        store.sites.set_session_parameters(site, self._names[site])
        self._budgets.settle()  # what is forgotten must have been counted
        urls = store.urls.of_site(site, set(Reason) - BY_HAND)
        having = [url for url in urls if url.depth and self.cleaned(url.url) != url.url]
        for url in having:
            store.reset(url, Reason.NOFOLLOW)
        for source in store.urls.among({id_ for url in having for id_ in links.sources(url.id)}):
            self._discovery.follow(
                source, self._clean(links.on_page(source.id)), SourceState(), now
            )
        store.urls.delete_unlinked(url.id for url in having)
        store.novelty.prune()

    def _compare(self, url: Url, name: str, evidence: _Evidence) -> Iterator[str]:
        """With the same page under another value. Gives the bare address if it is to be tried."""
        address = without_parameters(url.address, [name])
        if (page := key(address)) not in evidence.first:
            if len(evidence.first) < MOST_WATCHED:
                evidence.first[page] = url.id
        elif not evidence.is_refuted and (digest := self._digest(url.id)):
            is_same = digest == self._digest(evidence.first[page])
            evidence.repeats += is_same
            evidence.differences += not is_same
            # A few more than enough are tried, as some pages may fail for reasons of their own.
            if is_same and evidence.is_plausible and len(evidence.repeated) < 3 * ENOUGH:
                evidence.repeated[page] = digest
                yield address

    def _digest(self, id_: int) -> int:
        """0 for a page that has gone, or has no text."""
        page = self._store.pages.get(id_)
        text = page and wording(page, strict=True)
        return fingerprint(page.title, text) if page and text else 0
