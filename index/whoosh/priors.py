"""Every page's priors, by the formula in `index/weights.py`."""

from datetime import date, datetime, time
from pathlib import Path

import numpy as np

from seospider.core.arrays import Floats
from seospider.core.page import PageType
from seospider.index.backend import Signal
from seospider.index.weights import ADDRESS_ONLY, AUTHORITY, FRESHNESS, HALF_LIFE, LISTING, SITE
from seospider.index.whoosh.doc_values import Columns, encode
from seospider.index.whoosh.signals import read_signal


class Priors:
    def __init__(self, folder: Path, doc_values: Columns, today: date) -> None:
        age = np.maximum(encode(datetime.combine(today, time.max)) - doc_values["published"], 0)
        is_list = doc_values["page_type"] == encode(PageType.LIST)
        self.parts: dict[str, Floats] = {
            "authority": AUTHORITY * read_signal(folder, Signal.AUTHORITY, doc_values["id"]),
            "site": SITE * read_signal(folder, Signal.SITE, doc_values["site"]),
            "freshness": FRESHNESS * 0.5 ** (age / HALF_LIFE),
            "page type": np.where(doc_values["address_only"], ADDRESS_ONLY, LISTING * is_list),
        }
        self.boosts = (1 + np.sum([*self.parts.values()], axis=0)).astype(np.float32)
