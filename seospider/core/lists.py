"""The owner's lists in the data folder, which have an entry on each line."""

import re
from collections.abc import Iterator
from pathlib import Path


def entries(path: Path) -> Iterator[tuple[int, str]]:
    """The lines with their numbers, less comments and blank lines. A missing file has none."""
    if path.is_file():
        from seospider.core.text_files import read_lines  # most searches need no decoder

        for number, line in enumerate(read_lines(path), start=1):
            if entry := re.sub(r"(?:^|\s)[#＃].*", "", line).strip():
                yield number, entry
