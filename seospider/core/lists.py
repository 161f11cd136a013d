"""The owner's lists in the data folder, which have an entry on each line."""

import logging
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Generic, TypeVar

from seospider.core.errors import InputError
from seospider.core.files import version_of

_T = TypeVar("_T")

logger = logging.getLogger("seospider.lists")


def entries(path: Path) -> Iterator[tuple[int, str]]:
    """The lines with their numbers, less comments and blank lines. A missing file has none."""
    if path.is_file():
        from seospider.core.text_files import read_lines  # most searches need no decoder

        for number, line in enumerate(read_lines(path), start=1):
            if entry := entry_in(line):
                yield number, entry


def entry_in(line: str) -> str:
    return re.sub(r"(?:^|\s)[#＃].*", "", line).strip()


@dataclass(frozen=True, slots=True)
class ParsedList(Generic[_T]):
    path: Path
    lines: dict[int, _T]  # the valid entries, by line number
    mistakes: list[str]  # a message for each invalid line

    def log_mistakes(self) -> None:
        for message in self.mistakes:
            _log_once(message, version_of(self.path))


def parse_list(path: Path, parse: Callable[[str], _T]) -> ParsedList[_T]:
    """Parse a list file. A line on which `parse` raises `InputError` is skipped and noted."""
    lines, mistakes = {}, []
    try:
        for number, entry in entries(path):
            try:
                lines[number] = parse(entry)
            except InputError as error:
                mistakes.append(
                    f"{path}, line {number}: {str(error).rstrip('.')}. "
                    "The line is skipped until it is mended."
                )
    except InputError as error:
        mistakes.append(f"{error} Searches go on without it.")
    return ParsedList(path, lines, mistakes)


@lru_cache(maxsize=1024)
def _log_once(message: str, _version: object) -> None:
    """Log once per file version, though each searcher in a process reads the file."""
    logger.warning("%s", message)
