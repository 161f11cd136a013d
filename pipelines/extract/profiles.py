"""Profiles of the markup that content management systems write, from `profiles.toml`."""

import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from itertools import islice

import msgspec

MOST_PAGERS = 10  # of one profile on one page
MOST_LIST_PAGES = 2_000  # the most pages that one pager may stand for


class Pager(msgspec.Struct):
    example: str
    second_page: int
    patterns: list[str]

    def calls(self, code: str) -> list[dict[str, str]]:
        """The count, name and extension of each such pager in `code`."""
        first, *others = self.patterns
        calls = list(islice(re.finditer(first, code), MOST_PAGERS))
        rest: dict[str, str] = {}
        for pattern in others if calls else ():
            if not (found := re.search(pattern, code, re.IGNORECASE)):
                return []
            rest |= found.groupdict()
        return [found.groupdict() | rest for found in calls]

    def pages(self, code: str, url: str = "") -> Iterator[str]:
        """Relative URLs: from page one all the others, from a later page itself and the next."""
        for call in self.calls(code):
            name, extension, count = call["name"], call["extension"], int(call["count"])
            if own := re.search(rf"/{re.escape(name)}_(\d{{1,9}})\.{extension}$", url):
                at = int(own[1])
                numbers = range(at, at + 1 + (at + 2 < self.second_page + count))
            else:  # the first page's own number says what the pager counts from
                second = 2 if call.get("current") == "1" else self.second_page
                numbers = range(second, second + min(count, MOST_LIST_PAGES) - 1)
            yield from (f"{name}_{n}.{extension}" for n in numbers)


class Datastore(msgspec.Struct):
    root: str
    row: str
    next_group: str

    def fragments(self, xml: str, tag: str) -> Iterator[str]:
        """The HTML in each such element. What stands between them is seldom well-formed XML."""
        if f"<{self.root}>" in xml:
            for rest in xml.split(f"<{tag}>")[1:]:
                yield rest.partition("]]>")[0].lstrip().removeprefix("<![CDATA[")


class Lists(msgspec.Struct):
    items: list[str]
    pages: list[str]
    static: list[str]
    loaders: list[str]


class Articles(msgspec.Struct):
    bodies: list[str]


class Players(msgspec.Struct):
    attributes: list[str]
    calls: list[str]
    viewers: list[str]
    viewer_titles: list[str]


class Profiles(msgspec.Struct):
    pagers: list[Pager]
    datastores: list[Datastore]
    lists: Lists
    articles: Articles
    players: Players


PROFILES = msgspec.convert(
    tomllib.loads(files(__package__).joinpath("profiles.toml").read_text("utf-8")), Profiles
)
