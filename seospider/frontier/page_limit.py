"""`max_pages`, and how its last pages are shared out.

Only a site that has a URL ready can take a turn, so whichever responds first fills all its slots
while the rest still await their home pages. A long crawl evens that out, but one that stops at a
limit would not. So the last pages are reserved for the sites that have had fewer: for each, as many
as it can ask for at once. A slower site thus costs the others one response time, at the very end.
"""

import math
from collections import Counter

from seospider.core.domains import domain_of
from seospider.core.fetching import Purpose, Task
from seospider.frontier.site import Site

RESERVED_FOR = 1.0  # seconds with no request or result; by then a site counts as slow
CONTENDERS = 100  # sites; with more, some are always ready, and the host queue keeps them level
_COUNTED = (Purpose.PAGE, Purpose.CANARY, Purpose.HOP)


class PageLimit:
    def __init__(self, max_pages: int | None) -> None:
        self.left = math.inf if max_pages is None else max_pages
        self._by_site: Counter[str] = Counter()
        self._by_domain: Counter[str] = Counter()
        self._contenders: dict[Site, None] = {}  # sites that may want more, the latest last
        self._lapses_at = 0.0

    def charge(self, site: Site, task: Task, now: float) -> None:
        self._count(site, task, 1)
        self.withdraw(site)
        self._contenders[site] = None
        if len(self._contenders) > CONTENDERS:
            self.withdraw(next(iter(self._contenders)))
        self.renew(now)

    def refund(self, site: Site, task: Task) -> None:
        self._count(site, task, -1)

    def _count(self, site: Site, task: Task, pages: int) -> None:
        if task.purpose in _COUNTED:
            self.left -= pages
            self._by_site[site.name] += pages
            self._by_domain[domain_of(site.name)] += pages

    def withdraw(self, site: Site) -> None:
        """Reserve nothing for the site until its next request."""
        self._contenders.pop(site, None)

    def renew(self, now: float) -> None:
        """The crawl is moving, so the reservations stand."""
        self._lapses_at = now + RESERVED_FOR

    def reserved_until(self, site: Site, now: float) -> float | None:
        """None if the site may have a page now, and otherwise when to ask again at the latest."""
        if now >= self._lapses_at:
            self._contenders.clear()
        if self.left > site.politeness.concurrency * len(self._contenders):
            return None
        reserved = sum(
            min(self._lead(site.name, other.name), other.politeness.slots())
            for other in self._contenders
        )
        return None if self.left > reserved else self._lapses_at

    def _lead(self, site: str, other: str) -> int:
        """How many pages `site` is ahead of `other`. Different domains are compared as wholes."""
        ours, theirs = domain_of(site), domain_of(other)
        if ours == theirs:
            return max(self._by_site[site] - self._by_site[other], 0)
        return max(self._by_domain[ours] - self._by_domain[theirs], 0)
