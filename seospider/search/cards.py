"""`cards.toml`: the owner's own answers, which are shown above the hits."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from seospider.core.errors import InputError
from seospider.core.lists import ParsedList
from seospider.core.text import fold, tidy
from seospider.core.urls import bare, has_scheme, site_of, typed_address
from seospider.index.analysis.words import STANDARD, Segmenter
from seospider.search.results import Card

CARDS = "cards.toml"
_KEYS = ("queries", "title", "text", "links", "until", "site")
_OPENING = re.compile(r"\s*\[\[\s*card\s*\]\]")


class ListedCard(NamedTuple):
    card: Card
    queries: tuple[str, ...]  # folded
    until: date
    site: str  # without www.; empty if the card is for every search


def cards_for(
    listed: Iterable[ListedCard], query: str, segmenter: Segmenter
) -> Iterator[ListedCard]:
    """The cards that list a query whose parts are whole words of `query`: 候选课程 lacks 选课."""
    folded, edges = fold(query), set[int]()

    def has(part: str) -> bool:
        if part in folded and not edges:
            edges.update(_edges(folded, segmenter))
        places = re.finditer(re.escape(part), folded) if edges else ()
        return any({*place.span()} <= edges for place in places)

    return (one for one in listed if any(all(map(has, each.split())) for each in one.queries))


def _edges(folded: str, segmenter: Segmenter) -> Iterator[int]:
    """The text's word boundaries. A dictionary phrase such as 住房公积金 counts as two words."""
    yield from (0, len(folded))
    for start, end in segmenter.spans(folded):
        yield from (start, end)
        for cut in range(start + 2, end - 1):
            if STANDARD.knows(folded[start:cut]) and STANDARD.knows(folded[cut:end]):
                yield cut


def parse_cards(path: Path) -> ParsedList[ListedCard]:
    """Each card is parsed by itself, so that a mistake costs only that card."""
    parsed: ParsedList[ListedCard] = ParsedList(path, {}, [])
    if not path.is_file():
        return parsed
    from seospider.core.text_files import read_lines  # most searches need no decoder

    try:
        lines = read_lines(path)
    except InputError as error:
        return ParsedList(path, {}, [f"{error} Searches go on without it."])
    for start, end in card_spans(lines):
        try:
            if table := table_in("\n" * start + "\n".join(lines[start:end])):
                parsed.lines[start + 1] = card_in(table)
        except InputError as error:
            parsed.mistakes.append(
                f"{path}, the card at line {start + 1}: {str(error).rstrip('.')}. "
                "It is skipped until it is mended."
            )
    return parsed


def card_spans(lines: list[str]) -> Iterable[tuple[int, int]]:
    """The range of each card's lines, and of any lines before the first card."""
    starts = sorted({0, *(n for n, line in enumerate(lines) if _OPENING.match(line))})
    return zip(starts, [*starts[1:], len(lines)], strict=True)


def table_in(text: str) -> dict[str, Any]:
    try:
        whole = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{error}. Text, also a name in Chinese, needs "straight" quotes'
        ) from None
    if whole and not ([*whole] == ["card"] and isinstance(whole["card"], list)):
        raise InputError("each card starts with a line [[card]], and has no other tables")
    return dict(whole["card"][0]) if whole and whole["card"] else {}


def card_in(table: dict[str, Any]) -> ListedCard:
    def text_of(name: str, value: object) -> str:
        if not isinstance(value, str):
            raise InputError(f"{name} must be text in quotes, not {value!r}")
        return "\n".join(map(tidy, value.strip().splitlines()))

    if unknown := table.keys() - {*_KEYS}:
        raise InputError(f"{min(unknown)} is none of {', '.join(_KEYS)}")
    title, text, site = (text_of(name, table.get(name, "")) for name in ("title", "text", "site"))
    given, links = table.get("queries", []), table.get("links", {})
    each = (text_of("a query", one) for one in (given if isinstance(given, list) else [given]))
    queries = tuple(
        filter(None, (q.strip() for one in each for q in re.split("[,、;]", fold(one))))
    )
    if not (queries and title):
        raise InputError('it needs a title, and queries such as ["选课"]')
    if not isinstance(links, dict):
        raise InputError('links must be like { "在线办理" = "https://ehall.example.cn/" }')
    buttons = {tidy(name): _link(text_of(name, address)) for name, address in links.items()}
    own_site = bare(site_of(typed_address(site))) if site else ""
    return ListedCard(Card(title, text, buttons), queries, _last_day(table.get("until")), own_site)


def _link(typed: str) -> str:
    """The address as a browser would take it, with its fragment."""
    address, mark, fragment = typed.partition("#")
    if not has_scheme(typed) and not re.match(r"[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:[/?]|$)", address):
        raise InputError(f"{typed!r} is not an http or https address")
    return typed_address(address) + mark + fragment


def _last_day(given: object) -> date:
    try:
        return date.fromisoformat(str(given or date.max)[:10])
    except ValueError:
        raise InputError(f"until must be a day like 2027-09-30, not {given!r}") from None
