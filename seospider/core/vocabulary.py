"""The patterns in `vocabulary.toml`, which holds the words by which boilerplate is known."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

Choices = str | list[str]

VOCABULARY = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
_REFERENCE = re.compile(r"\$([a-z_]+)")


def expanded(choices: Choices, named: Mapping[str, Choices] = VOCABULARY["patterns"]) -> str:
    """One pattern for all the choices, with each `$name` written out."""
    joined = choices if isinstance(choices, str) else "|".join(choices)
    return _REFERENCE.sub(lambda name: f"(?:{expanded(named[name[1]], named)})", joined)


@cache
def pattern(name: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(expanded(VOCABULARY["patterns"][name]), flags)


def choices(name: str) -> list[str]:
    """The items of a list, each as a pattern of its own."""
    return [*map(expanded, VOCABULARY["patterns"][name])]
