"""How long to leave a page before visiting it again.

*Home and list pages* are where new articles appear, so they are visited between hourly and daily,
whatever else happens: twice as often after a change, and less often after none.

*Content pages* share a budget. If a page changes at rate r and is visited every t, a little more
budget buys it this much more time fresh (Cho and Garcia-Molina, 2003):

    gain(t) = (1 - exp(-rt) (1 + rt)) / r

The budget is best spent when importance * gain(t) is the same for all pages. That common value
is the site's *price*. The rate is unknown, so the gain is averaged over what it may be, given the
page's type and its visits so far. Times are in days.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seospider.core.page import PageType

Curve = NDArray[np.float64]

HOUR = 1 / 24
DAILY = 20 * HOUR  # so that an hourly crawl which runs late still comes round within the day
USUAL, LONGEST = 7.0, 30.0  # for content: the default budget, and the guarantee
HUB_FIRST, HUB_SHORTEST, HUB_LONGEST = 6 * HOUR, HOUR, DAILY
ACTIVE = 14.0  # a topic page counts as a hub for this long after it last changed
EARLY_CHANGE = 0.8  # shortens the interval of a page that changed long before it was due

_RATES = np.geomspace(1 / 3000, 24, 32)
_INTERVALS = np.geomspace(2 * HOUR, LONGEST, 48)
_SPANS = np.outer(_RATES, _INTERVALS)
_GAINS = -(np.expm1(-_SPANS) + _SPANS * np.exp(-_SPANS)) / _RATES[:, None]
# Most articles never change, yet some change daily, so the priors are wide: a factor of 12.
_TYPICAL_RATES = {PageType.CONTENT: 1 / 30, PageType.TOPIC: 1 / 10}
_LOG_PRIORS = {
    kind: -0.5 * (np.log(_RATES / rate) / 2.5) ** 2 for kind, rate in _TYPICAL_RATES.items()
}


class Observation(NamedTuple):
    """One revisit."""

    after: float  # since the visit before
    changed: bool


def hub_interval(observations: Sequence[Observation], importance: float) -> float:
    interval = HUB_FIRST
    for observation in observations:
        interval = min(
            max(interval * (0.5 if observation.changed else 1.5), HUB_SHORTEST), HUB_LONGEST
        )
    return float(min(max(interval / importance**0.25, HUB_SHORTEST), HUB_LONGEST))


@lru_cache(maxsize=16)
def gain_curve(kind: PageType, observations: tuple[Observation, ...]) -> Curve:
    """The expected gain at each of `_INTERVALS`."""
    belief = _LOG_PRIORS.get(kind, _LOG_PRIORS[PageType.CONTENT]).copy()
    for after, changed in observations:
        expected = _RATES * max(after, 1e-6)
        belief += np.log(-np.expm1(-expected)) if changed else -expected
    chances = np.exp(belief - belief.max())
    curve: Curve = chances @ _GAINS / chances.sum()
    return curve


def content_interval(curve: Curve, importance: float, price: float, ceiling: float | None) -> float:
    return min(float(np.interp(price / importance, curve, _INTERVALS)), ceiling or LONGEST)


def longest_for(interest: float, ceiling: float | None) -> float:
    """The longest interval that a content page is given, however little is left of the budget.

    A few pages that keep changing can use up a small site's budget. A page that searchers see
    must then still come before one that nobody sees.
    """
    return min(float(LONGEST / (1 + interest) ** 0.25), ceiling or LONGEST)


def ceiling_after(observation: Observation, planned: float) -> float | None:
    """The longest that the next interval may be: a change never postpones a visit."""
    if not observation.changed:
        return None
    return max(planned * EARLY_CHANGE, 2 * HOUR) if observation.after < planned / 2 else planned


class Prospect(NamedTuple):
    curve: Curve
    importance: float
    ceiling: float | None = None
    stands_for: float = 1.0  # pages, if it is one of a sample


def find_price(pages: Sequence[Prospect], visits_a_day: float) -> float:
    """The price at which the pages use up the budget."""
    cheap, dear = 1e-6, 1e6
    for _ in range(16):
        price = (cheap * dear) ** 0.5
        demand = sum(
            p.stands_for / content_interval(p.curve, p.importance, price, p.ceiling) for p in pages
        )
        cheap, dear = (price, dear) if demand > visits_a_day else (cheap, price)
    return float(dear)


USUAL_PRICE = float(np.interp(USUAL, _INTERVALS, gain_curve(PageType.CONTENT, ())))
