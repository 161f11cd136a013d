"""What a page is worth whatever the query.

Each prior is a small fraction of the page's own relevance. So they settle the order of pages
that answer about equally well, and can never lift one that does not answer.
"""

from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from seospider.index.whoosh.schema import seconds
from seospider.index.whoosh.scoring import Floats
from seospider.index.whoosh.signals import Signal, read_signal

# Together 13%: about what a second mention of one of two query words is worth.
AUTHORITY, SITE, FRESHNESS = 0.07, 0.03, 0.03
HALF_LIFE = 365 * 86400  # seconds: last year's edition of an annual notice is half as fresh
LISTING = -0.4  # a list repeats the headlines of the pages that it should rank below
ADDRESS_ONLY = -0.5


def priors(folder: Path, doc_values: NDArray[np.void], today: datetime) -> dict[str, Floats]:
    age = np.maximum(seconds(today) - doc_values["published"], 0)
    return {
        "authority": AUTHORITY * read_signal(folder, Signal.AUTHORITY, doc_values["id"]),
        "site": SITE * read_signal(folder, Signal.SITE, doc_values["site"]),
        "freshness": FRESHNESS * 0.5 ** (age / HALF_LIFE),
        "page type": np.where(
            doc_values["address_only"], ADDRESS_ONLY, LISTING * doc_values["listing"]
        ),
    }
