"""Each site's weight, budget and crawl order, kept current as its record grows."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from seospider.core.domains import domain_of
from seospider.core.urls import host_of
from seospider.frontier.order import Mix, mix_for, priority
from seospider.frontier.policy import Policy
from seospider.frontier.scope import Scope
from seospider.frontier.weight import pages_for_weight, weight_parts
from seospider.store import Store
from seospider.store.sites import NOTHING, SiteRecord
from seospider.store.states import Reason

REORDER_AT = 0.15  # a site's queue is sorted again when `Mix.slope` moves by more than this


class Budget(NamedTuple):
    weight: float
    room: float  # pages left in its budget
    mix: Mix
    dropped: bool


def _override(site: str, overrides: Mapping[str, float]) -> float | None:
    """The user's figure for the site, its host or the nearest domain above it, or for `*`."""
    if not overrides:
        return None
    labels = host_of(site).split(".")
    names = (site, *(".".join(labels[start:]) for start in range(len(labels))), "*")
    return next((overrides[name] for name in names if name in overrides), None)


class Budgets:
    def __init__(
        self,
        store: Store,
        policy: Policy,
        scopes: tuple[Scope, ...],
        on_room: Callable[[str], None],
    ) -> None:
        self._store, self._policy, self._scopes, self._on_room = store, policy, scopes, on_room
        self._budgets: dict[str, Budget] = {}
        self._unwritten: dict[str, SiteRecord] = {}

    def of(self, site: str) -> Budget:
        return self._budgets.get(site) or self.refresh(site)

    def forget(self) -> None:
        """Have each budget worked out again when it is next needed."""
        self._budgets.clear()

    @contextmanager
    def counting(self) -> Iterator[None]:
        """Buffer calls to `count`. Enter it inside the transaction that should commit them."""
        try:
            yield
            self.settle()
        finally:
            self._unwritten.clear()

    def count(self, site: str, more: SiteRecord) -> None:
        """Add to a site's record. Call it within `counting`."""
        budget = self.of(site)
        self._unwritten[site] = self._unwritten.get(site, NOTHING).plus(more)
        if budget.room < math.inf:  # each page may earn it more room, or use up the last
            self.refresh(site)

    def settle(self) -> None:
        """Write what has been counted, once for each site."""
        for site in list(self._unwritten):
            self.refresh(site)

    def endorse(self, site: str, by: str) -> None:
        if domain_of(site) != domain_of(by) and self._store.sites.endorse(
            site, domain_of(by), round(self.of(by).weight, 1)
        ):
            self.refresh(site)

    def refresh(self, site: str) -> Budget:
        store, policy = self._store, self._policy
        standing, more = store.sites.standing(site), self._unwritten.pop(site, NOTHING)
        record, before = standing.record.plus(more), self._budgets.get(site)
        seeded = any(scope.own_rules(site) for scope in self._scopes)
        weight = _override(site, policy.site_weights)
        if weight is None:
            weight = sum(weight_parts(record, seeded=seeded).values())
        allowed = _override(site, policy.site_budgets)
        if allowed is None:
            allowed = math.inf if seeded else pages_for_weight(weight)

        wanted, mix = mix_for(weight, policy.depth_bias), Mix(*standing.mix)
        if wanted.merit != mix.merit or abs(wanted.slope - mix.slope) > REORDER_AT:
            mix = wanted
            store.urls.reorder(site, lambda url, cash, depth: priority(url, cash, depth, wanted))
        store.sites.set_weight(site, weight, *mix, more)

        self._budgets[site] = budget = Budget(weight, allowed - record.spent, mix, standing.dropped)
        if budget.room <= 0:
            store.urls.move(site, Reason.NEW, Reason.OVER_BUDGET)
        elif (not before or before.room <= 0) and store.urls.move(
            site, Reason.OVER_BUDGET, Reason.NEW
        ):
            self._on_room(site)
        return budget
