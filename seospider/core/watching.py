"""Following the owner's files in a program that keeps running."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from seospider.core.errors import InputError
from seospider.core.files import version_of

_T = TypeVar("_T")

logger = logging.getLogger("seospider.search")


class Watched(Generic[_T]):
    """What is read from some files, kept until one of them changes.

    A mistake in them is raised the first time. Later it is logged, since a slip in an edit must
    not take the search page down.
    """

    def __init__(self, read: Callable[[], _T], *paths: Path) -> None:
        self._read, self._paths = read, paths
        self._versions = [*map(version_of, paths)]
        self._value = read()

    def value(self) -> _T:
        if (versions := [*map(version_of, self._paths)]) != self._versions:
            self._versions = versions
            try:
                self._value = self._read()
            except InputError as error:
                logger.error("%s Until that is mended, its earlier version applies.", error)
        return self._value
