"""The audit's words in each language, which are all in the data files beside this one."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from string import Formatter
from typing import Any, Literal, get_args

from seospider.core.errors import InputError
from seospider.core.urls import readable

Language = Literal["en", "zh"]


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


@cache
def words(language: Language) -> dict[str, dict[str, str]]:
    if language not in get_args(Language):
        raise InputError(f"A report's language is en or zh, not {language!r}.")
    return {
        group: {key: wording[language] for key, wording in phrases.items()}
        for group, phrases in table("words").items()
    }


class _Filler(Formatter):
    def __init__(self, language: Language) -> None:
        self._language = language

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec == "trouble" and self._language == "zh":
            return _in_chinese(value)
        return readable(value) if format_spec == "url" else str(value)


def fill(phrase: str, language: Language, *values: object) -> str:
    """In a phrase, `{:url}` takes an address, and `{:trouble}` the crawl's words for a failure."""
    return _Filler(language).format(phrase, *values)


@lru_cache(maxsize=1_000)
def _in_chinese(trouble: str) -> str:
    reason, _, detail = trouble.partition(": ")
    if named := words("zh")["reason"].get(reason):
        return f"{named}（{_in_chinese(detail)}）" if detail else named
    translations = table("troubles").items()
    return next(
        fill(chinese, "zh", *found.groups())
        for pattern, chinese in translations
        if (found := re.match(pattern, trouble))
    )
