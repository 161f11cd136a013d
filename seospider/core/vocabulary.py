"""The patterns in `vocabulary.toml`, which holds the words by which boilerplate is known."""

import re
import tomllib
from functools import cache
from pathlib import Path

VOCABULARY = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
_REFERENCE = re.compile(r"\$([a-z_]+)")


def expanded(choices: str | list[str]) -> str:
    """One pattern for all the choices, with each `$name` written out."""
    joined = choices if isinstance(choices, str) else "|".join(choices)
    return _REFERENCE.sub(lambda name: f"(?:{expanded(VOCABULARY['patterns'][name[1]])})", joined)


@cache
def pattern(name: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(expanded(VOCABULARY["patterns"][name]), flags)


def choices(name: str) -> list[str]:
    """The items of a list, each as a pattern of its own."""
    return [*map(expanded, VOCABULARY["patterns"][name])]
