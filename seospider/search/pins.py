"""`pins.txt`: the pages that the owner wants first for some queries."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from seospider.core.errors import InputError
from seospider.core.lists import ParsedList, parse_list
from seospider.core.text import fold
from seospider.core.urls import key, typed_address
from seospider.index.analysis.words import STANDARD
from seospider.index.query.syntax import parse
from seospider.search.questions import ASKING

PINS = "pins.txt"
Pin = tuple[list[str], list[str]]  # the keys of its queries, and its address under both schemes
_PARTICLES = frozenset("的之了吗呢啊吧呀嘛")
_EXAMPLE = "招生, 报考 = https://zs.example.cn/"


def _key_of(query: str) -> str:
    plain = "".join(fold(query).split()).rstrip("?。!,.")
    asked = ASKING.sub("", plain)
    idle = {start for start, end in STANDARD.spans(asked) if asked[start:end] in _PARTICLES}
    return "".join([one for place, one in enumerate(asked) if place not in idle]) or plain


@dataclass(frozen=True, slots=True)
class Pins:
    _urls: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    lines: Mapping[int, list[str]] = field(default_factory=dict)  # the addresses on each line

    @classmethod
    def of_lines(cls, lines: Mapping[int, Pin]) -> Self:
        urls = defaultdict[str, dict[str, None]](dict)
        for queries, addresses in lines.values():
            for query in queries:
                urls[query] |= dict.fromkeys(addresses)
        addresses_by_line = {number: addresses for number, (_, addresses) in lines.items()}
        return cls({query: tuple(each) for query, each in urls.items()}, addresses_by_line)

    def of(self, query: str) -> tuple[str, ...]:
        return self._urls.get(_key_of(query), ()) if self._urls else ()


def parse_pins(path: Path) -> ParsedList[Pin]:
    return parse_list(path, parse_pin)


def parse_pin(line: str) -> Pin:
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
