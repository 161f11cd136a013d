"""What kind of page a page is, by the rules in `genres.toml`."""

import re
import tomllib
from functools import cache
from pathlib import Path

from seospider.core.genre import Genre
from seospider.core.page import Page
from seospider.core.text import fold
from seospider.core.vocabulary import VOCABULARY, expanded

OPENING = 200  # characters


@cache
def _rules() -> list[tuple[Genre, dict[str, re.Pattern[str]]]]:
    data = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    named = VOCABULARY["patterns"] | data["patterns"]
    return [
        (
            Genre(rule.pop("genre")),
            {part: re.compile(expanded(one, named)) for part, one in rule.items()},
        )
        for rule in data["rules"]
    ]


def genre_of(page: Page, text: str) -> Genre:
    form = [page.page_type.value, *["dated"] * bool(page.published), *dict(page.fields)]
    parts = {
        "title": fold(page.title),
        "column": fold(page.column),
        "opening": fold(text[:OPENING]).replace("\n", " "),
        "form": " ".join(form),
    }
    for genre, patterns in _rules():
        if all(pattern.search(parts[part]) for part, pattern in patterns.items()):
            return genre
    return Genre.OTHER
