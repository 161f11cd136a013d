"""What the console says, in Chinese and English. The words are in data files beside this one."""

import re
import tomllib
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, cast

from flask import g, session

from seospider.audit.wording import Language
from seospider.core.urls import site_of
from seospider.web import phrases

_ADDRESS = re.compile(r"https?://[^\s/]+/(?:\S*[^\s.,;:)])?")


@cache
def _table(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


def language() -> Language:
    """The language that the user last picked, or else the browser's."""
    if picked := phrases.chosen_language():
        session["language"] = picked
    return cast("Language", session.get("language") or phrases.language())


def say(phrase: str, *values: object) -> str:
    """`phrase` is a table and a key of words.toml, joined by a dot."""
    group, key = phrase.split(".")
    chinese, english = _table("words")[group][key]
    return str(chinese if language() == "zh" else english).format(*values)


def part_of_a_score(name: str) -> str:
    return say(f"part.{name if name in _table('words')['part'] else 'text'}")


def explained(message: str) -> str:
    """A command's message in the user's language, with other people's addresses hidden."""

    def veiled(address: re.Match[str]) -> str:
        is_shown = "user" in g and g.user.owns(site_of(address[0]))
        return address[0] if is_shown else say("page.elsewhere")

    text = _ADDRESS.sub(veiled, message)
    return _in_chinese(text) if language() == "zh" else text


def _in_chinese(message: str) -> str:
    for pattern, chinese in _translations():
        if found := pattern.fullmatch(message):
            parts = found.groups()
            return chinese.format(*parts, **{f"t{n}": _in_chinese(p) for n, p in enumerate(parts)})
    return message


@cache
def _translations() -> list[tuple[re.Pattern[str], str]]:
    return [
        (re.compile("(.+?)".join(map(re.escape, english.split("{}"))) + r"\.?"), chinese)
        for english, chinese in _table("messages").items()
    ]


def moment(when: str | datetime | None) -> str:
    return str(when)[:16].replace("T", " ") if when else "—"
