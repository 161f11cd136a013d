"""Errors that a person can act on. Each message says what happened and what to do."""


class SeospiderError(Exception):
    """The base of every error that seospider raises on purpose."""


class InputError(SeospiderError, ValueError):
    """A seed, argument, setting, file or query cannot be used as it stands."""


class NoIndexError(SeospiderError):
    """The data folder holds nothing to search."""


class DamagedIndexError(SeospiderError):
    """The index files cannot be read. The store can rebuild them."""


class OutdatedIndexError(SeospiderError):
    """The index has an older format, or its terms come from another analysis."""


class DataFolderError(SeospiderError):
    """The data folder is missing, busy, unwritable or from a newer version."""


class CostlyQueryError(InputError):
    """A query would take too long on an index of this size."""


class RemoteIndexError(SeospiderError):
    """The index is on other machines, and cannot be used."""


class IndexUnavailableError(RemoteIndexError):
    """The remote machines are down, busy or lack part of the index. A retry may succeed."""


class StaleReaderError(IndexUnavailableError):
    """The index changed in the middle of a search, which can simply be run again."""
