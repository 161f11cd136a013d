"""The part of the page that an element's tag, class or id says it is."""

import re
from enum import IntEnum
from functools import lru_cache

from seospider.core.vocabulary import pattern
from seospider.pipelines.extract.profiles import PROFILES


class Part(IntEnum):
    PLAIN = 0
    SIDEBAR = 1  # beside the page's text, or a note set into it
    COMMENTS = 2
    ASIDE = 3
    NAVIGATION = 4


PART_TAGS = {
    **dict.fromkeys(("nav", "footer", "header", "menu"), Part.NAVIGATION),
    "dialog": Part.ASIDE,
    "aside": Part.SIDEBAR,
}
_PART_NAMES = {part: pattern(f"{part.name.lower()}_name") for part in reversed(Part) if part}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
# State and taxonomy classes describe a box's surroundings or subject, not the box.
_DESCRIPTIVE = ("has-", "no-", "with-", "is-", "tag-", "category-")
_BODY = re.compile(rf"(?<!\S)(?:{'|'.join(PROFILES.articles.bodies)})(?!\S)", re.IGNORECASE)


@lru_cache(maxsize=20_000)
def names_a_body(names: str) -> bool:
    return bool(_BODY.search(names))


@lru_cache(maxsize=20_000)
def part_named(names: str) -> Part:
    # A name with a colon is an option, as in toolbar:false.
    each = (name for name in names.split() if not (name.startswith(_DESCRIPTIVE) or ":" in name))
    words = (" ".join(_WORD.findall(name)).lower() for name in each)
    return max(map(_part_called, words), default=Part.PLAIN)


@lru_cache(maxsize=20_000)
def _part_called(words: str) -> Part:
    return next((part for part, name in _PART_NAMES.items() if name.search(words)), Part.PLAIN)
