"""The link graph as it stands now: how many clicks lead to each URL, and where rank flows."""

from collections.abc import Iterable, Mapping
from itertools import chain

import numpy as np

from seospider.core.arrays import Ints, count_up
from seospider.frontier.order import UNLINKED
from seospider.store import Store
from seospider.store.states import Reason
from seospider.store.urls import Url

UNREACHED = -1


class Graph:
    def __init__(self, store: Store, sites: Iterable[str], urls: Iterable[Url]) -> None:
        """Of the links on the sites, whose URLs these are."""
        links = np.fromiter(chain.from_iterable(store.links.pairs(sites)), np.int32).reshape(-1, 2)
        self._sources, self._targets = links.T  # sorted by source
        self._urls = {url.id: url for url in urls}
        self._size = max(max(self._urls, default=0), int(links.max(initial=0))) + 1
        self._counts = np.bincount(self._sources, minlength=self._size)
        self._firsts = self._counts.cumsum() - self._counts

    def clicks(self, starts: Mapping[int, int]) -> Ints:
        """By id, given the clicks that it takes to get to some. A redirect is no click."""
        redirects = np.zeros(self._size, dtype=bool)
        redirects[[url.id for url in self._urls.values() if url.reason is Reason.REDIRECT]] = True
        clicks = np.full(self._size, UNREACHED)

        def reach(pages: Ints, depth: int) -> Ints:
            targets = self._targets[count_up(self._firsts[pages], self._counts[pages])]
            reached: Ints = np.unique(targets[clicks[targets] == UNREACHED]).astype(np.int64)
            clicks[reached] = depth
            return reached

        level, depth = np.zeros(0, np.int64), 0
        while len(level) or any(at >= depth for at in starts.values() if at < UNLINKED):
            more = [id_ for id_, at in starts.items() if at == depth and clicks[id_] == UNREACHED]
            clicks[more] = depth
            hop = level = np.concatenate([level, np.array(more, np.int64)])
            while len(hop := reach(hop[redirects[hop]], depth)):
                level = np.concatenate([level, hop])
            depth += 1
            level = reach(level, depth)
        return clicks

    def flows(self, sections: Mapping[int, str]) -> dict[tuple[str, str], float]:
        """The rank that links carry from section to section, each page dividing its own evenly."""
        names = sorted(set(sections.values()))
        numbers = {name: number for number, name in enumerate(names)}
        section, rank = np.full(self._size, -1, np.int64), np.zeros(self._size)
        section[list(sections)] = [numbers[name] for name in sections.values()]
        rank[list(sections)] = [self._urls[id_].rank or 0 for id_ in sections]
        inside = (section[self._sources] >= 0) & (section[self._targets] >= 0)
        sources, targets = self._sources[inside], self._targets[inside]
        carried = rank[sources] / np.bincount(sources, minlength=self._size)[sources]
        totals = np.bincount(section[sources] * len(names) + section[targets], carried)
        pairs = (divmod(pair, len(names)) for pair in np.flatnonzero(totals).tolist())
        return {(names[a], names[b]): float(totals[a * len(names) + b]) for a, b in pairs}
