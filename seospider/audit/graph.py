"""The link graph as it stands now: how many clicks lead to each URL, and where rank flows."""

from collections.abc import Iterable, Mapping
from itertools import chain

import numpy as np

from seospider.core.arrays import Ints, count_up
from seospider.store import Store
from seospider.store.states import Reason
from seospider.store.urls import Url

UNREACHED = -1


class Graph:
    def __init__(self, store: Store, urls: Mapping[int, Url]) -> None:
        links = np.fromiter(chain.from_iterable(store.links.pairs()), np.int32).reshape(-1, 2)
        self._sources, self._targets = links.T  # sorted by source
        self._size = max(urls, default=0) + 1
        self._urls = urls
        self._counts = np.bincount(self._sources, minlength=self._size)
        self._firsts = self._counts.cumsum() - self._counts

    def clicks(self, starts: Iterable[int]) -> Ints:
        """By id. A redirect is no click."""
        redirects = np.zeros(self._size, dtype=bool)
        redirects[[url.id for url in self._urls.values() if url.reason is Reason.REDIRECT]] = True
        clicks = np.full(self._size, UNREACHED)

        def reach(pages: Ints, depth: int) -> Ints:
            targets = self._targets[count_up(self._firsts[pages], self._counts[pages])]
            reached: Ints = np.unique(targets[clicks[targets] == UNREACHED]).astype(np.int64)
            clicks[reached] = depth
            return reached

        level, depth = np.fromiter(starts, np.int64), 0
        clicks[level] = depth
        while len(level):
            hop = level
            while len(hop := reach(hop[redirects[hop]], depth)):
                level = np.concatenate([level, hop])
            depth += 1
            level = reach(level, depth)
        return clicks

    def targets_of(self, sources: Iterable[int]) -> set[int]:
        linking = np.isin(self._sources, np.fromiter(sources, np.int64))
        return set(np.unique(self._targets[linking]).tolist())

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
