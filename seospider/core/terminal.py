"""Writing to a terminal. Text from pages passes through here, to strip its control codes."""

import json
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from contextvars import ContextVar
from typing import Self, TextIO, TypeVar

from seospider.core.text import tidy

BOLD, DIM, RED, GREEN = "1", "2", "1;31", "32"
PROGRESS_INTERVAL = 0.2  # seconds
_T = TypeVar("_T")
_advice: ContextVar[list[str] | None] = ContextVar("advice", default=None)
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def styled(text: str, style: str = "") -> str:
    """`text` made harmless, and in colour if a person is reading it."""
    text = tidy(f"|{text}|")[1:-1]  # the bars keep a space at either end
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return f"\x1b[{style}m{text}\x1b[0m" if style and text and coloured else text


def say(message: str, stream: TextIO | None = None) -> None:
    print(tidy(message), file=stream or sys.stdout)


def complain(message: str) -> None:
    say(f"seospider: {message}", sys.stderr)


def advise(message: str) -> None:
    """Print advice on a setting, or add it to the list if `collect_advice` has been called."""
    (complain if (collected := _advice.get()) is None else collected.append)(message)


def collect_advice() -> list[str]:
    _advice.set(collected := list[str]())
    return collected


def to_json(value: object, indent: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=indent, default=lambda v: v.isoformat())
    return escaped_json(text)


def escaped_json(text: str) -> str:
    """JSON with escapes for characters that would control a terminal or end a JavaScript line."""
    return _UNSAFE_IN_JSON.sub(lambda char: f"\\u{ord(char[0]):04x}", text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def show_progress(line: str) -> None:
    """Replace the live line. An empty one clears it."""
    if sys.stderr and sys.stderr.isatty():
        print(f"\r\x1b[K{tidy(line)}", end="", file=sys.stderr, flush=True)


class Progress:
    """A live count of the work done, shown only on a terminal."""

    def __init__(self, doing: str, total: int | None = None) -> None:
        self._doing, self._total = doing, total
        self._done, self._due = 0, 0.0

    def expect(self, more: int) -> None:
        self._total = self._done + more

    def advance(self, steps: int = 1) -> None:
        self._done += steps
        if (now := time.monotonic()) >= self._due:
            self._due = now + PROGRESS_INTERVAL
            of_all = "" if self._total is None else f" of {self._total:,}"
            show_progress(f"{self._doing}: {self._done:,}{of_all}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._done:
            show_progress("")


def progress(items: Iterable[_T], doing: str) -> Iterator[_T]:
    with Progress(doing, len(items) if isinstance(items, Sized) else None) as shown:
        for item in items:
            yield item
            shown.advance()
