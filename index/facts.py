"""The kinds of fact in `facts.toml`, such as a phone number or a fee. Each kind is one bit."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).with_suffix(".toml")


@cache
def _kinds() -> dict[str, Any]:
    return tomllib.loads(SOURCE.read_text("utf-8"))


def fact_named(name: str) -> int:
    return 1 << [*_kinds()].index(name)


@cache
def _patterns(role: str) -> list[tuple[re.Pattern[str], int]]:
    kinds = enumerate(_kinds().values())
    listed = ((n, kind[role] if role == "written" else [kind[role]]) for n, kind in kinds)
    return [
        (re.compile(one, re.ASCII * (role == "asked")), 1 << n)
        for n, each in listed
        for one in each
    ]


def facts_asked(folded_query: str) -> int:
    return sum([bit for pattern, bit in _patterns("asked") if pattern.search(folded_query)])


def facts_written(folded: str) -> Iterator[tuple[int, int]]:
    """The position of each fact in the text, with the bit of its kind."""
    for pattern, bit in _patterns("written"):
        for found in pattern.finditer(folded):
            yield found.start(), bit
