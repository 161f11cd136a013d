"""Asking for a page as soon as the links to it suggest that it has been deleted.

Counting a page's links would not do: our copies of its neighbours and of the home page still link
to it for days. So the sign is that one link goes, and the page is then *delisted*, which only makes
it due. Its own response decides whether it stays.

Most links go for another reason, and asking about each would multiply the requests:

| The link was | The page is asked for |
|---|---|
| A row of a hub (a home or list page) that new rows pushed off | After the list's next page |
| Every row of a list's later page, pushed off likewise | In a day, when all its pages are read |
| Any other row | Now, unless another page of the list has just shown it |
| An entry of a sitemap or a feed | Now, unless another one has it |
| Elsewhere on a hub, or in an article's text | Now, unless it is still a row of some hub |
| In an article's side box or menu | Now, if it was the last link |

A page that turns up in a paginated list or a feed before it has been asked for gets its ordinary
visit back. All this is kept in the schedule, so a crawl that is stopped loses none of it.
"""

from collections.abc import Iterable, Sequence

from seospider.core.page import LinkKind, Page, Region
from seospider.core.urls import site_of
from seospider.frontier.admission import Admission
from seospider.ingest.recrawl import changes, planning
from seospider.ingest.recrawl.intervals import DAILY, HOUR
from seospider.ingest.recrawl.planning import DAY
from seospider.store import Store
from seospider.store.links import Edge
from seospider.store.schedule import RecrawlState
from seospider.store.states import HITS
from seospider.store.urls import Url

LOST_A_LINK = "it has lost a link, and may have been deleted"
# Pages asked for in an hour because of one response. It is more than a list page holds, and keeps
# a sitemap that is empty for a moment from causing a crawl of its whole site.
AT_ONCE = 500
INLINKS_READ = 200  # a page with more links than this is in a menu
_PAGER = (LinkKind.PAGER, LinkKind.GUESS)


class Delisting:
    """Call its methods inside a transaction."""

    def __init__(self, store: Store, admission: Admission) -> None:
        self._store, self._admission = store, admission
        self.round_began = 0.0  # a page fetched since this time counts as up to date

    def compare_links(
        self, source: Url, was_hub: bool, before: Sequence[Edge], page: Page | None, now: float
    ) -> None:
        """`source` had the links `before`, and its new ones have just been stored."""
        after = self._store.links.out_of(source.id)
        if after == before:
            return
        linked, old_rows, new_rows = {e.target for e in after}, _rows(before), _rows(after)
        lost = self._hits(
            e.target for e in before if e.target not in linked and e.kind not in _PAGER
        )
        due = {}
        if was_hub:
            pager = self._pager(source, page)
            pushed = self._pushed_off(old_rows, new_rows) if pager else set()
            earliest = (
                now + DAILY * DAY if self._has_turned_over(source, old_rows, new_rows, pager) else 0
            )
            for row in self._hits(set(old_rows) - set(new_rows)):
                if (at := self._when_to_ask(row, pager, was_pushed=row.id in pushed)) is not None:
                    due[row] = max(at, earliest)
            if pager:
                self._relist(self._hits(set(new_rows) - set(old_rows)), now)
        for url in lost:
            if was_hub and url.id in old_rows:
                continue
            if was_hub or url.id in old_rows:
                is_telling = not self._is_a_row(url)
            else:
                is_telling = not self._store.links.count_into(url.id)
            if is_telling:
                due[url] = self.round_began
        self._delist(due, now)

    def compare_entries(self, before: set[str], after: set[str], now: float) -> None:
        """A sitemap or a feed listed the keys `before`, and its new ones have just been stored."""
        store = self._store
        lost = (store.urls.get(key) for key in sorted(before - after))
        unlisted = (url for url in lost if url and not store.mentions.listing(url.url))
        self._delist({url: self.round_began for url in unlisted if self._is_hit(url)}, now)
        if self.round_began:  # a first crawl has delisted nothing
            self._relist(filter(None, map(store.urls.get, after - before)), now)

    def ask_for(self, urls: Iterable[Url], now: float) -> None:
        """Make due pages that are known to have lost their last link."""
        self._delist(dict.fromkeys(urls, self.round_began), now)

    def _hits(self, ids: Iterable[int]) -> list[Url]:
        return [url for url in self._store.urls.among(ids) if self._is_hit(url)]

    def _is_hit(self, url: Url) -> bool:
        return self._end_of(url).reason in HITS

    def _end_of(self, url: Url) -> Url:
        """The URL at the end of any redirects, which is what a link to `url` stands for."""
        return self._store.urls.hops(url)[-1]

    def _is_hub(self, url: Url) -> bool:
        recrawl = self._store.schedule.get(url.id)
        return recrawl is not None and planning.is_hub(url, recrawl)

    def _is_a_row(self, url: Url) -> bool:
        inlinks = self._store.links.into(url.id, INLINKS_READ)
        sources = (link.source for link in inlinks if link.region is Region.CONTENT)
        return any(map(self._is_hub, self._store.urls.among(sources)))

    def _pager(self, source: Url, page: Page | None) -> list[Url]:
        """The other pages of the list that `source` belongs to, the next one first."""
        if page is None:
            return []
        controls = (link for link in page.links if link.kind in _PAGER)
        links = [*changes.pagination(source.url, page.links), *controls]
        known = filter(None, (self._store.urls.get(link.url) for link in links))
        return [url for url in dict.fromkeys(known) if url.id != source.id and self._is_hub(url)]

    def _pushed_off(self, old: list[int], new: list[int]) -> set[int]:
        """The rows that have left the end of the page, one for each that has come in above."""
        articles = {url.id for url in self._hits(old) if not self._is_hub(url)}
        staying = articles.intersection(new)
        last = next((row for row in reversed(old) if row in staying), None)
        if last is None:
            return set()
        came_in = len(set(new[: new.index(last)]).difference(old))
        below = [row for row in old[old.index(last) + 1 :] if row in articles]
        return set(below[::-1][:came_in])

    def _has_turned_over(
        self, source: Url, old: list[int], new: list[int], pager: list[Url]
    ) -> bool:
        """Whether rows from earlier pages have pushed all of `source`'s rows to later pages."""
        links = self._store.links
        if not (pager and source.found_on and len(new) >= len(old)):
            return False
        is_later_page = source.id in dict(links.pager_of(source.found_on))
        # Rows that have come up from the next page are filling a gap.
        stayed_or_rose = self._hits({*old, *_rows(links.out_of(pager[0].id))}.intersection(new))
        return is_later_page and all(map(self._is_hub, stayed_or_rose))

    def _when_to_ask(self, row: Url, pager: list[Url], *, was_pushed: bool) -> float | None:
        """When to refetch a row that left the page. None if it only moved within its list."""
        store = self._store
        holders = {link.source for link in store.links.into(row.id, INLINKS_READ)}
        if any(other.id in holders and self._is_up_to_date(other) for other in pager):
            return None
        if not was_pushed or self._is_up_to_date(next_page := pager[0]):
            return self.round_began
        if next_page.id in holders:
            return None
        # The most overdue page is fetched first, so this puts the row just behind the next page.
        return (store.schedule.get(next_page.id) or RecrawlState()).next_visit + 0.001

    def _is_up_to_date(self, url: Url) -> bool:
        return (url.fetched_at or 0) >= self.round_began

    def _delist(self, due: dict[Url, float], now: float) -> None:
        schedule = self._store.schedule
        for count, (linked, at) in enumerate(due.items()):
            url = self._end_of(linked)
            if (recrawl := schedule.get(url.id)) is None:
                continue
            # The start of the round is due in this run, but after all else that is.
            at = max(at, self.round_began + count // AT_ONCE * HOUR * DAY)
            if self._is_up_to_date(url):
                at = max(at, (url.fetched_at or now) + HOUR * DAY)
            if at < recrawl.next_visit:
                recrawl = recrawl.fixed_at(at, recrawl.fixed_because or LOST_A_LINK)
            schedule.save(url.id, recrawl._replace(delisted_at=recrawl.delisted_at or now))
            self._admission.on_queued(site_of(url.url))

    def _relist(self, urls: Iterable[Url], now: float) -> None:
        for url in map(self._end_of, urls):
            recrawl = self._store.schedule.get(url.id)
            if recrawl and recrawl.delisted_at and not recrawl.pending_since:
                why = None if recrawl.fixed_because == LOST_A_LINK else recrawl.fixed_because
                recrawl = recrawl._replace(delisted_at=None, fixed_because=why)
                planning.schedule(self._store, url, recrawl, now)


def _rows(edges: Sequence[Edge]) -> list[int]:
    """What a page links to from its main content, in order."""
    rows = (e.target for e in edges if e.region is Region.CONTENT and e.kind not in _PAGER)
    return list(dict.fromkeys(rows))
