"""Which of a site's waiting URLs goes first.

Each fetched page divides its *cash* among its links, so a URL's cash rises while it waits. That is
OPIC (Abiteboul and others, 2003), except that a page gives only the fourth root of its own cash,
which stops one rich path from starving the rest. A menu or a sidebar gives cash only from the first
page that has it. The *priority* is then

    merit * (log(cash * form) + REBATE * min(depth, NEAR)) + slope * depth

A steep negative slope is breadth-first and a steep positive one is depth-first. Near a seed, cash
itself falls with each click, until the fourth root levels it off. The rebate keeps those clicks
from counting twice, which would put a seed's neighbours before pages that many others link to.
"""

import math
import re
from typing import NamedTuple

from seospider.core.page import Region
from seospider.core.urls import path_of

SEED_CASH = 1.0
LISTED_CASH = 0.01  # a sitemap entry: like one of a hundred links on a page
INHERITANCE = 0.25  # 0 to 0.5 do about as well on the link-graph benchmark, and 1 far worse
# Tuned on that benchmark's graphs, from other starts. A rebate of 0.3 to 0.5 does as well.
NEAR, REBATE = 3, 0.4
REGION_SHARES = {Region.CONTENT: 1.0, Region.ASIDE: 0.6, Region.NAVIGATION: 0.3}
# The depth of a URL that no link leads to. It is ordered as if it were LISTED_DEPTH deep.
UNLINKED, LISTED_DEPTH = 1_000_000, 3
_CHORE = re.compile(
    r"log[io]n|regist|print|share|reply|[?&](?:sort|order|action=edit)", re.IGNORECASE
)


class Mix(NamedTuple):
    merit: float
    slope: float


def mix_for(site_weight: float, depth_bias: float) -> Mix:
    """`depth_bias` runs from 0 (breadth-first) to 1 (depth-first). Between, the weight counts."""
    merit = round(math.sin(math.pi * depth_bias), 9)
    # Breadth-first at weight 0, mildly so at a seed's usual 0.7, and favouring depth at 1.
    by_weight = 0.2 - 4 * (1 - site_weight) ** 1.5
    return Mix(merit, merit * by_weight - 4 * math.cos(math.pi * depth_bias))


def cash_to_give(cash: float) -> float:
    """What a page worth `cash` divides among its links, by their `REGION_SHARES`."""
    return math.pow(max(cash, 1e-9), INHERITANCE)


def form(url: str) -> float:
    """1 for a short, plain address, and less the more it looks like a tool than a page."""
    path = path_of(url)
    parameters = path.count("&")
    folders = max(path.partition("?")[0].count("/") - 4, 0)
    return 0.8**parameters * 0.9**folders * (0.3 if _CHORE.search(path) else 1)


def levels(depth: int) -> int:
    return depth if depth < UNLINKED else depth - UNLINKED + LISTED_DEPTH


def priority(url: str, cash: float, depth: int, mix: Mix) -> float:
    if depth == 0 or path_of(url) == "/":
        return math.inf
    clicks = levels(depth)
    worth = math.log(max(cash * form(url), 1e-12)) + REBATE * min(clicks, NEAR)
    return mix.merit * worth + mix.slope * clicks
