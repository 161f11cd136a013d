"""The pages that may lend text to a page: those that link to it and that all its readers see."""

from collections.abc import Iterator, Sequence
from itertools import islice

from seospider.core.audience import Audience
from seospider.core.page import LinkKind
from seospider.core.urls import site_of
from seospider.indexer.audiences import Audiences
from seospider.store import Store
from seospider.store.links import Description
from seospider.store.urls import Url

# A page with more links than this is linked from a menu, and the rest repeat the first.
LINKS_READ = 200
ANCHORS_KEPT = 20
# A wording that this many pages use is as common as any, so more of them change nothing.
COMMON = 5
PAGES_KEPT = 10

Anchors = dict[str, Url]  # each text of a link, with a page that has such a link


def relink_repeated(store: Store, source: int, chunks: Sequence[int]) -> None:
    """Mark link targets for reindexing, when a page gains boilerplate links that others have too.

    The anchors and the audience of such a chunk change nothing if enough of the other pages have at
    least as wide an audience. Only a file then takes anything from one more page, such as a date.
    """
    enough = COMMON + 1  # since one of them may be the target, which lends nothing to itself
    sharers, audiences = store.links.sharers(chunks, source, enough), Audiences(store)
    pages = store.urls.among({source}.union(*sharers.values()))
    audience_of = {url.id: audiences.own(url).audience for url in pages}
    as_wide = {id_ for id_, audience in audience_of.items() if audience >= audience_of[source]}
    common = {chunk for chunk in chunks if len(as_wide.intersection(sharers[chunk])) == enough}
    store.links.relink_chunks([chunk for chunk in chunks if chunk not in common])
    store.links.relink_chunks([*common], only_files=True)


class Lenders:
    """Finds the linking pages that may lend text to the pages of one audience."""

    def __init__(self, store: Store, audiences: Audiences, audience: Audience) -> None:
        self._store, self._linker, self._audience = store, audiences.linker, audience

    def anchors(self, target: int) -> Anchors:
        """The commonest anchor texts of the links to `target`, in alphabetical order."""
        texts = self._store.links.anchors(target)
        counted = COMMON if len(texts) > ANCHORS_KEPT else 1
        lenders = {text: self._first(counted, pages) for text, pages in texts.items()}
        commonest = sorted(lenders, key=lambda text: (-len(lenders[text]), text))[:ANCHORS_KEPT]
        return {text: lenders[text][0] for text in sorted(commonest) if lenders[text]}

    def holders(self, target: int) -> list[tuple[Url, bool]]:
        """A few pages that link to `target` outside their menus, with whether each embeds it."""
        links = self._links(target, listed=False)
        embedding = {link.source for link in links if link.kind == LinkKind.EMBEDDED}
        holders = [(url, url.id in embedding) for url in self._sources(links)]
        return sorted(holders, key=lambda holder: not holder[1])[:PAGES_KEPT]

    def listing(self, target: int) -> list[Url]:
        """A few pages that link to `target` from their content."""
        links = self._links(target, listed=True)
        return self._sources(links)[:PAGES_KEPT]

    def names_from_outside(self, site: str) -> Anchors:
        """The anchor texts of links to the site's home page, by how many other sites use each."""
        callers: dict[str, dict[str, Url]] = {}
        for link in self._lending(self._store.links.to_home_from_outside(site)):
            url = self._linker(link.source)[0]
            callers.setdefault(link.anchor, {}).setdefault(site_of(url.url), url)
        names = sorted(callers, key=lambda name: (-len(callers[name]), name))[:ANCHORS_KEPT]
        return {name: callers[name][min(callers[name])] for name in names}

    def _first(self, count: int, pages: Iterator[int]) -> list[Url]:
        """The first `count` of the pages that this audience may see."""
        lenders: dict[int, Url] = {}
        for url, audience in map(self._linker, pages):
            if audience >= self._audience:
                lenders[url.id] = url
                if len(lenders) == count:
                    break
        return [*lenders.values()]

    def _links(self, target: int, *, listed: bool) -> list[Description]:
        links = self._lending(self._store.links.describing(target, listed=listed))
        return [*islice(links, LINKS_READ)]

    def _lending(self, links: Iterator[Description]) -> Iterator[Description]:
        return (link for link in links if self._linker(link.source)[1] >= self._audience)

    def _sources(self, links: list[Description]) -> list[Url]:
        return sorted({self._linker(link.source)[0] for link in links}, key=lambda url: url.url)
