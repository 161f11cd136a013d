"""Text for a spreadsheet, which must not take it for a formula."""

import json
import re

from seospider.core.text import tidy

LONGEST_CELL = 32_000  # characters; Excel breaks the row at 32,767
_FORMULA = re.compile(r"\s*[-=+@－＝＋＠]")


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
    """What `cell` was given."""
    is_guarded = isinstance(value, str) and value[:1] == "'" and _FORMULA.match(value, 1)
    return str(value)[1:] if is_guarded else value
