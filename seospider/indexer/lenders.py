"""The pages that may lend words to a page: those that link to it, and that all its readers see."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

from seospider.core.audience import Audience
from seospider.core.page import LinkKind, Region
from seospider.core.urls import site_of
from seospider.indexer.audiences import Audiences
from seospider.store import Store
from seospider.store.links import Description
from seospider.store.urls import Url

# A page with more links than this is linked from a menu, and the rest repeat the first.
LINKS_READ = 200
ANCHORS_KEPT = 20
PAGES_KEPT = 10

Anchors = dict[str, Url]  # each text of a link, with a page that has such a link


class Lenders:
    """For pages of one audience."""

    def __init__(self, store: Store, audiences: Audiences, audience: Audience) -> None:
        self._store, self._linker, self._audience = store, audiences.linker, audience

    def anchors(self, target: int) -> Anchors:
        """What other pages call this one: the commonest wordings, in alphabetical order."""
        links = self._links(target, lambda link: bool(link.anchor))
        counts = Counter(sorted(link.anchor for link in links))
        sources = {link.anchor: link.source for link in reversed(links)}
        texts = sorted(text for text, _ in counts.most_common(ANCHORS_KEPT))
        return {text: self._linker(sources[text])[0] for text in texts}

    def holders(self, target: int) -> list[tuple[Url, bool]]:
        """A few pages that link to it outside their menus, with whether each embeds it."""
        links = self._links(target, lambda link: link.is_holding)
        embedding = {link.source for link in links if link.kind == LinkKind.EMBEDDED}
        holders = [(url, url.id in embedding) for url in self._sources(links)]
        return sorted(holders, key=lambda holder: not holder[1])[:PAGES_KEPT]

    def listing(self, target: int) -> list[Url]:
        """A few pages that link to it from their content."""
        links = self._links(target, lambda link: link.region == Region.CONTENT and not link.kind)
        return self._sources(links)[:PAGES_KEPT]

    def names_from_outside(self, site: str) -> Anchors:
        """What other sites call its home page, by how many of them do."""
        callers: dict[str, dict[str, Url]] = {}
        for link in self._lending(self._store.links.to_home_from_outside(site)):
            url = self._linker(link.source)[0]
            callers.setdefault(link.anchor, {}).setdefault(site_of(url.url), url)
        names = sorted(callers, key=lambda name: (-len(callers[name]), name))[:ANCHORS_KEPT]
        return {name: callers[name][min(callers[name])] for name in names}

    def _links(self, target: int, wanted: Callable[[Description], bool]) -> list[Description]:
        links = self._lending(filter(wanted, self._store.links.describing(target)))
        return [*islice(links, LINKS_READ)]

    def _lending(self, links: Iterator[Description]) -> Iterator[Description]:
        return (link for link in links if self._linker(link.source)[1] >= self._audience)

    def _sources(self, links: list[Description]) -> list[Url]:
        return sorted({self._linker(link.source)[0] for link in links}, key=lambda url: url.url)
