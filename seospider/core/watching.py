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
    not take the search page down, and the value is `mistaken` if that is given, or else the last.
    """

    def __init__(self, read: Callable[[], _T], *paths: Path, mistaken: _T | None = None) -> None:
        self._read, self._paths, self._mistaken = read, paths, mistaken
        self._versions = [*map(version_of, paths)]
        self._value = read()

    def value(self) -> _T:
        if (versions := [*map(version_of, self._paths)]) != self._versions:
            self._versions = versions
            try:
                self._value = self._read()
            except InputError as error:
                self._value = self._value if self._mistaken is None else self._mistaken
                meanwhile = "its earlier version" if self._mistaken is None else "the default"
                logger.error("%s Until that is mended, %s applies.", error, meanwhile)
        return self._value
