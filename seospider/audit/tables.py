"""CSV that Excel opens correctly, and in which no cell can run as a formula."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO

from seospider.core.spreadsheets import cell


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    file.write("\ufeff")  # without it, Excel reads Chinese in the system's own encoding
    # All quoted, or an Excel that splits at semicolons would start a new cell inside one.
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(columns)
    writer.writerows([cell(row[column]) for column in columns] for row in rows)
