"""The forms in which content management systems write lists and players, from `profiles.toml`."""

import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from itertools import islice

import msgspec

MOST_PAGERS = 10  # of one form on one page
MOST_LIST_PAGES = 2_000  # that one pager may stand for


class Pager(msgspec.Struct):
    example: str
    second_page: int
    patterns: list[str]

    def pages(self, code: str) -> Iterator[str]:
        """The relative addresses of all but the first page, if `code` has this pager."""
        first, *others = self.patterns
        rest: dict[str, str] = {}
        for pattern in others:
            if not (found := re.search(pattern, code, re.IGNORECASE)):
                return
            rest |= found.groupdict()
        for found in islice(re.finditer(first, code, re.IGNORECASE), MOST_PAGERS):
            parts = found.groupdict() | rest
            for n in range(min(int(parts["count"]), MOST_LIST_PAGES) - 1):
                yield f"{parts['name']}_{self.second_page + n}.{parts['extension']}"


class Datastore(msgspec.Struct):
    root: str
    row: str
    next_group: str

    def fragments(self, xml: str, tag: str) -> Iterator[str]:
        """The HTML in each such element. What stands between them is seldom well-formed XML."""
        if f"<{self.root}>" in xml:
            for rest in xml.split(f"<{tag}>")[1:]:
                yield rest.partition("]]>")[0].lstrip().removeprefix("<![CDATA[")


class Players(msgspec.Struct):
    attributes: list[str]
    calls: list[str]
    viewers: list[str]


class Profiles(msgspec.Struct):
    pagers: list[Pager]
    datastores: list[Datastore]
    players: Players


PROFILES = msgspec.convert(
    tomllib.loads(files(__package__).joinpath("profiles.toml").read_text("utf-8")), Profiles
)
