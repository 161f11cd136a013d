"""`pins.txt`: the pages that the owner wants first for some queries."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from seospider.core.errors import InputError
from seospider.core.text import fold
from seospider.core.urls import key, typed_address

PINS = "pins.txt"
_EXAMPLE = "招生, 报考 = https://zs.example.cn/"


def _key_of(query: str) -> str:
    return "".join(fold(query).split())


@dataclass(frozen=True, slots=True)
class Pins:
    _urls: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def of(self, query: str) -> tuple[str, ...]:
        return self._urls.get(_key_of(query), ())


def read_pins(path: Path) -> Pins:
    if not path.is_file():
        return Pins()
    from seospider.core.text_files import read_lines  # most searches need no decoder

    urls = defaultdict[str, dict[str, None]](dict)
    for number, line in enumerate(read_lines(path), start=1):
        if not (line := re.sub(r"(?:^|\s)#.*", "", line).strip()):
            continue
        queries, address = (*re.split("[=＝]", line, maxsplit=1), "")[:2]
        keys = list(filter(None, map(_key_of, re.split("[,，、;；]", queries))))
        if not (keys and address.strip()):
            raise InputError(f"{path}, line {number}: expected a line such as {_EXAMPLE}")
        try:
            url = key(typed_address(address.strip()))
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        for query in keys:
            urls[query][url] = None
    return Pins({query: tuple(each) for query, each in urls.items()})
