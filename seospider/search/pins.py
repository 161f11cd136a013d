"""`pins.txt`: the pages that the owner wants first for some queries."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.lists import parse_list
from seospider.core.text import fold
from seospider.core.urls import key, typed_address
from seospider.index.query.syntax import parse
from seospider.search.questions import ASKING

PINS = "pins.txt"
_EXAMPLE = "招生, 报考 = https://zs.example.cn/"


def _key_of(query: str) -> str:
    plain = "".join(fold(query).split()).rstrip("?。!,.")
    return ASKING.sub("", plain) or plain


@dataclass(frozen=True, slots=True)
class Pins:
    _urls: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    lines: Mapping[int, list[str]] = field(default_factory=dict)  # each one's addresses

    def of(self, query: str) -> tuple[str, ...]:
        return self._urls.get(_key_of(query), ()) if self._urls else ()


def read_pins(path: Path) -> Pins:
    urls = defaultdict[str, dict[str, None]](dict)
    parsed = parse_list(path, _pin)
    parsed.log_mistakes()
    for queries, addresses in parsed.lines.values():
        for query in queries:
            urls[query] |= dict.fromkeys(addresses)
    lines = {number: addresses for number, (_, addresses) in parsed.lines.items()}
    return Pins({query: tuple(each) for query, each in urls.items()}, lines)


def mistakes_in_pins(folder: DataFolder) -> list[str]:
    return parse_list(folder.path / PINS, _pin).mistakes


def _pin(line: str) -> tuple[list[str], list[str]]:
    """The keys of its queries, and its address under both schemes."""
    typed, address = (part.strip() for part in (*re.split("[=＝]", line, maxsplit=1), "")[:2])
    queries = [query for query in re.split("[,，、;；]", typed) if _key_of(query)]
    if not queries or not re.fullmatch(r"\S*[.:．。]\S+", address):
        raise InputError(f"expected queries and one address, as in “{_EXAMPLE}”.")
    if any(query.required or query.excluded for query in map(parse, queries)):
        raise InputError("a pinned query is plain words, with no quotes or operators.")
    return list(map(_key_of, queries)), [*under_both_schemes(address)]


def under_both_schemes(typed: str) -> tuple[str, str]:
    url = key(typed_address(typed))
    return url, f"{'http' if url.startswith('https') else 'https'}:{url.partition(':')[2]}"
