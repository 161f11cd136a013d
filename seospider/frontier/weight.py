"""A site's weight, from 0 to 1, and the crawl budget that it earns.

Links from other domains set the ceiling, and the site's own record decides how much of it is
reached. So no site can earn a budget by itself, however many pages it makes.
"""

import math

from seospider.store.sites import SiteRecord

SEED_ENDORSEMENT = 3.0  # being chosen by the user is worth about four links from heavy sites
LARGE = 10_000  # pages; more adds nothing
RECORD_SHARES = {"size": 0.25, "unique content": 0.35, "updates": 0.1, "reliability": 0.3}
KNOWN = 0.33  # above what one link can give: it takes a second domain to get past the home page


def weight_parts(record: SiteRecord, *, seeded: bool) -> dict[str, float]:
    """The terms that add up to a site's weight. Each ratio starts from a neutral prior."""
    endorsement = record.endorsement + SEED_ENDORSEMENT * seeded
    half = endorsement / (endorsement + 1) / 2
    shares = {
        "size": min(math.log(1 + record.pages, LARGE), 1),
        "unique content": (record.novel + 1) / (record.pages + 2),
        "updates": (record.changes + 0.5) / (record.revisits + 2),
        "reliability": (record.answers + 1) / (record.answers + record.failures + 2),
    }
    return {"links": half} | {name: half * RECORD_SHARES[name] * s for name, s in shares.items()}


def pages_for_weight(weight: float) -> int:
    """Pages for a discovered site: 1, then about 10 at weight 0.4, 400 at 0.6, 17,000 at 0.8."""
    return 1 if weight < KNOWN else round(3 * 10 ** (8 * (weight - KNOWN)))
