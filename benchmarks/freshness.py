"""Importance left stale by each revisit policy, on a simulated clock, for one visit a page a week.

Pages change at random, at rates log-uniform from every 6 hours to yearly, and their importance
follows Zipf's law with exponent 0.8. The first half year is not scored.

Every policy runs twice: taking all pages to be equally important, and told their importance. Those
that have no use for it of their own visit a page in proportion to a power of it.
"""

import heapq

import numpy as np

from benchmarks.harness import table
from seospider.core.page import PageType
from seospider.ingest.recrawl import intervals
from seospider.ingest.recrawl.intervals import Observation, Prospect
from seospider.store.schedule import HISTORY

PAGES, DAYS, WARM_UP = 3_000, 540, 180
BUDGET = PAGES / 7
POWER = 0.8  # of 0.5, 0.67, 0.8 and 1, the one that suits both Uniform and Nutch best


class Uniform:
    def __init__(self, rates, importance):
        self.shares = importance**POWER / (importance**POWER).mean()
        self.intervals = 7 / self.shares

    def each_week(self):
        pass

    def interval(self, page, observation):
        return self.intervals[page]


class Nutch(Uniform):
    """Its rule has no budget, so its shortest interval is moved each week to meet this one."""

    shortest = 4.0

    def each_week(self):
        self.shortest *= (1 / self.intervals).sum() / BUDGET

    def interval(self, page, observation):
        if observation:
            adapted = self.intervals[page] * (0.8 if observation.changed else 1.4)
            self.intervals[page] = np.clip(adapted, self.shortest / self.shares[page], 365)
        return self.intervals[page]


class Oracle(Uniform):
    """Knows the rates, and may give a page up for good."""

    def __init__(self, rates, importance):
        grid = np.geomspace(0.01, 1e4, 3000)
        spans = np.outer(rates, grid)
        gains = (1 - np.exp(-spans) * (1 + spans)) * (importance / rates)[:, None]
        cheap, dear = 1e-6, 1e6
        for _ in range(40):
            price = (cheap * dear) ** 0.5
            self.intervals = grid[np.minimum((gains < price).sum(axis=1), len(grid) - 1)]
            cheap, dear = (price, dear) if (1 / self.intervals).sum() > BUDGET else (cheap, price)


class Ours:
    def __init__(self, rates, importance):
        self.observations = [()] * PAGES
        self.pages = [Prospect(intervals.gain_curve(PageType.CONTENT, ()), w) for w in importance]
        self.each_week()

    def each_week(self):
        self.price = intervals.find_price(self.pages, BUDGET)

    def interval(self, page, observation):
        known = self.pages[page]
        if observation:
            planned = intervals.content_interval(
                known.curve, known.importance, self.price, known.ceiling
            )
            self.observations[page] = (*self.observations[page], observation)[1 - HISTORY :]
            self.pages[page] = known = known._replace(
                curve=intervals.gain_curve(PageType.CONTENT, self.observations[page]),
                ceiling=intervals.ceiling_after(observation, planned),
            )
        return intervals.content_interval(known.curve, known.importance, self.price, known.ceiling)


def simulate(kind, *, told):
    chance = np.random.default_rng(1)
    rates = np.exp(chance.uniform(np.log(1 / 365), np.log(4), PAGES))
    importance = np.arange(1, PAGES + 1) ** -0.8
    importance /= importance.mean()
    policy = kind(rates, importance if told else np.ones(PAGES))
    stale, visits, week = 0.0, 0, 0
    queue = [(chance.random() * policy.interval(page, None), 0.0, page) for page in range(PAGES)]
    heapq.heapify(queue)
    while queue:
        now, last, page = heapq.heappop(queue)
        changed_at = last + chance.exponential(1 / rates[page])
        stale += importance[page] * max(min(now, DAYS) - max(changed_at, WARM_UP), 0)
        if now < DAYS:
            if now // 7 > week:
                week = now // 7
                policy.each_week()
            visits += now >= WARM_UP
            wait = policy.interval(page, Observation(now - last, changed_at < now))
            heapq.heappush(queue, (now + wait, now, page))
    scored = PAGES * (DAYS - WARM_UP)
    return stale / scored, 7 * visits / scored


if __name__ == "__main__":
    rows = (
        (kind.__name__, *simulate(kind, told=False), *simulate(kind, told=True))
        for kind in (Uniform, Nutch, Ours, Oracle)
    )
    table(("policy", "stale, not told", "visits a week", "stale, told", "visits a week"), rows)
