"""Every page's priors, by the formula in `index/weights.py`."""

from datetime import date, datetime, time
from pathlib import Path

import numpy as np

from seospider.core.page import PageType
from seospider.index.backend import Signal
from seospider.index.weights import priors_of
from seospider.index.whoosh.doc_values import DocValues, encode
from seospider.index.whoosh.signals import read_signal


class Priors:
    def __init__(self, folder: Path, doc_values: DocValues, today: date) -> None:
        parts = priors_of(
            authority=read_signal(folder, Signal.AUTHORITY, doc_values["id"]),
            site=read_signal(folder, Signal.SITE, doc_values["site"]),
            age=encode(datetime.combine(today, time.max)) - doc_values["published"],
            is_list=doc_values["page_type"] == encode(PageType.LIST),
            unread=doc_values["address_only"],
        )
        self.names, self.table = [*parts], np.array([*parts.values()])
        self.boosts = (1 + self.table.sum(axis=0)).astype(np.float32)
        self.in_order = -self.boosts  # a key that sorts the highest first
