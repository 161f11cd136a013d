"""The files by which the owner steers what visitors are shown and offered."""

import re
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.lists import parse_list
from seospider.core.text import fold, tidy
from seospider.core.titles import letters
from seospider.index.analysis.words import HAN
from seospider.index.query.syntax import MAX_QUERY_LENGTH
from seospider.search.cards import CARDS, ListedCard, parse_cards
from seospider.search.pins import PINS, Pins, parse_pins

HOT, BLOCKED = "hot.txt", "blocked.txt"
_BETWEEN_WORDS = re.compile(f",|(?<=[{HAN}]{{2}}) (?=[{HAN}]{{2}})")  # not a space within English
_SEPARATORS = str.maketrans(dict.fromkeys("，、;；|\t", ","))


class OwnersLists(NamedTuple):
    pins: Pins
    cards: tuple[ListedCard, ...]
    hot: tuple[str, ...]  # searches
    blocked: tuple[str, ...]  # the letters of words that are never suggested
    mistakes: tuple[str, ...]

    @classmethod
    def read(cls, folder: DataFolder, *, log: bool = True) -> Self:
        pins, cards = parse_pins(folder.path / PINS), parse_cards(folder.path / CARDS)
        hot, blocked = (parse_list(folder.path / name, parse_phrases) for name in (HOT, BLOCKED))
        files = pins, cards, hot, blocked
        for parsed in files if log else ():
            parsed.log_mistakes()
        words = (
            letters(fold(word))
            for word in _BETWEEN_WORDS.split(",".join(chain(*blocked.lines.values())))
        )
        return cls(
            Pins.of_lines(pins.lines),
            tuple(cards.lines.values()),
            tuple({query: None for line in hot.lines.values() for query in line}),
            tuple(filter(None, words)),
            tuple(mistake for parsed in files for mistake in parsed.mistakes),
        )

    def allows(self, suggestion: str) -> bool:
        return not self.blocked or not any(
            map(letters(fold(suggestion)).__contains__, self.blocked)
        )


def files_of_lists(folder: DataFolder) -> list[Path]:
    return [folder.path / name for name in (PINS, CARDS, HOT, BLOCKED)]


def parse_phrases(line: str) -> list[str]:
    phrases = [*filter(None, map(tidy, line.translate(_SEPARATORS).split(",")))]
    if max(map(len, phrases), default=0) > MAX_QUERY_LENGTH:
        raise InputError(f"a search has at most {MAX_QUERY_LENGTH} characters")
    return phrases
