"""The host queue: domains take turns, and the sites of a domain share its turn."""

from collections import Counter
from itertools import count

from pqdict import pqdict

from seospider.core.domains import domain_of

_Place = tuple[float, int]  # the time, then a ticket that breaks ties by order of arrival


class HostQueue:
    def __init__(self, domain_delay: float, most_at_once: int) -> None:
        self._domain_delay, self._most_at_once = domain_delay, most_at_once
        self._in_flight: Counter[str] = Counter()
        self._domains: pqdict = pqdict()
        self._sites: dict[str, pqdict] = {}
        self._last_turn: dict[str, _Place] = {}
        self._ticket = count(1).__next__

    def offer(self, site: str, at: float) -> None:
        """Queue `site` for a turn at `at`, unless it is queued for an earlier one."""
        domain = domain_of(site)
        sites = self._sites.setdefault(domain, pqdict())
        if site not in sites or at < sites[site][0]:
            sites[site] = (at, self._ticket())
            self._line_up(domain)

    def take(self, now: float) -> str | None:
        at = self.next_at()
        if at is None or at > now:
            return None
        domain = self._domains.top()
        site: str = self._sites[domain].pop()
        self._line_up(domain)
        return site

    def started(self, site: str, now: float) -> None:
        """`site` made a request with its turn, so its domain goes to the back of the line."""
        domain = domain_of(site)
        self._in_flight[domain] += 1
        self._last_turn[domain] = (now + self._domain_delay, self._ticket())
        self._line_up(domain)

    def ended(self, site: str) -> None:
        domain = domain_of(site)
        self._in_flight[domain] -= 1
        self._line_up(domain)

    def next_at(self) -> float | None:
        return float(self._domains.topvalue()[0]) if self._domains else None

    def _line_up(self, domain: str) -> None:
        sites = self._sites.get(domain)
        if sites and self._in_flight[domain] < self._most_at_once:
            self._domains[domain] = max(sites.topvalue(), self._last_turn.get(domain, (-1.0, 0)))
        else:
            self._domains.pop(domain, None)
