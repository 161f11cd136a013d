"""Choosing the back end. No other module may import one."""

from seospider.core.folder import DataFolder
from seospider.index.backend import Backend
from seospider.index.whoosh.index import WhooshIndex


def open_index(folder: DataFolder) -> Backend:
    """The folder's index, which need not exist yet. Nothing is read or written until it is used."""
    return WhooshIndex(folder)
