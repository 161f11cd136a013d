"""CSV that Excel opens correctly, and in which no cell can run as a formula."""

import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO

from seospider.core.text import tidy

LONGEST_CELL = 32_000  # characters; Excel breaks the row at 32,767
_FORMULA = re.compile(r"\s*[-=+@－＝＋＠]")


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    file.write("\ufeff")  # without it, Excel reads Chinese in the system's own encoding
    # All quoted, or an Excel that splits at semicolons would start a new cell inside one.
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(columns)
    writer.writerows([cell(row[column]) for column in columns] for row in rows)


def cell(value: object) -> object:
    if isinstance(value, dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    if not isinstance(value, str | tuple | list):
        return value
    lines = value.split("\n") if isinstance(value, str) else value
    text = (
        "\n".join(map(tidy, lines))
        .encode("utf-16-le")[: 2 * LONGEST_CELL]
        .decode("utf-16-le", "ignore")
    )
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(value: object) -> object:
    """A cell's value without the apostrophe that `cell` puts before a formula."""
    is_guarded = isinstance(value, str) and value[:1] == "'" and _FORMULA.match(value, 1)
    return str(value)[1:] if is_guarded else value
