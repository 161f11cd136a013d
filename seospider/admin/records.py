"""Reading the pages in an import file, which is JSON Lines or one JSON array."""

import json
from collections.abc import Iterator
from datetime import datetime
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from seospider.admin.dates import parse_date
from seospider.core.audience import Audience
from seospider.core.errors import InputError
from seospider.core.labels import labelled
from seospider.core.page import MAX_LABEL, MAX_TEXT, Page, PageType, TextBlock, fields_from, label
from seospider.core.text import tidy
from seospider.core.text_files import read_lines
from seospider.core.urls import key, path_of, typed_address

_KEYS = frozenset(
    "url title text keywords description published site_name column fields page_type".split()
)
# What other programs call the text. A key may also end in one, as `page_content` does.
_TEXT_KEYS = tuple("text txt content body html article markdown 正文 内容 文本 全文".split())


class Place(NamedTuple):
    number: int
    unit: str  # line or item

    def __str__(self) -> str:
        return f"{self.unit} {self.number}"


class Record(NamedTuple):
    place: Place
    address: str
    page: Page
    audience: Audience  # as `export` wrote it


def read_records(path: Path, problems: dict[Place, str]) -> Iterator[Record]:
    """The good records. What is wrong with each of the others goes into `problems`."""
    firsts: dict[str, tuple[Place, str]] = {}  # by key: where it first stood, with what fragment
    for place, value in _json_values(path, problems):
        try:
            typed, page, audience = _parse_record(value)
            address, fragment = typed_address(typed), typed.partition("#")[2]
            first, its_fragment = firsts.setdefault(key(address), (place, fragment))
            if fragment and its_fragment and fragment != its_fragment:
                raise InputError(f"it would replace {first}, since what follows # is ignored")
            yield Record(place, address, page, audience)
        except InputError as error:
            problems[place] = str(error)


def _json_values(path: Path, problems: dict[Place, str]) -> Iterator[tuple[Place, object]]:
    lines = read_lines(path)
    if _is_one_document(lines):
        yield from _items("\n".join(lines), path)
        return
    for number, line in enumerate(lines, start=1):
        if line := line.strip().lstrip("\ufeff"):
            place = Place(number, "line")
            try:
                yield place, json.loads(line, strict=False)
            except (ValueError, RecursionError) as error:
                problems[place] = f"not one JSON object on one line ({error})"


def _is_one_document(lines: list[str]) -> bool:
    """Whether the file opens an array or an indented object, which the rest of it continues."""
    first, second, *_ = *islice(filter(None, map(str.strip, lines)), 2), "", ""
    continued = not second or first.endswith(("[", "{", ",")) or second.startswith((",", "]", '"'))
    return first == "{" or (first.startswith("[") and continued)


def _items(document: str, path: Path) -> Iterator[tuple[Place, object]]:
    try:
        whole = json.loads(document, strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is neither one JSON array nor one object a line ({error})."
        ) from None
    for number, value in enumerate(whole if isinstance(whole, list) else [whole], start=1):
        yield Place(number, "item"), value


def _parse_record(value: object) -> tuple[str, Page, Audience]:
    if not isinstance(value, dict):
        raise InputError('expected an object: {"url": …, "title": …, "text": …}')
    record = {name.strip().lower(): given for name, given in value.items() if given is not None}

    def text_of(name: str) -> str:
        if not isinstance(text := record.get(name, ""), str):
            raise InputError(f'"{name}" must be a string')
        return text

    if record.get("deleted") is True:
        raise InputError("it says that the page has gone. To take it out here too, `remove` it")
    if "text" not in record and (misnamed := _key_meant_for_text(record)):
        raise InputError(f'it has no "text", and "{misnamed}" is not read. Rename that to "text"')
    if not text_of("url") or not record.keys() & {"title", "text"}:
        raise InputError('it needs a "url", and a "title" or a "text"')
    if len(text_of("text")) > MAX_TEXT:
        raise InputError(f'"text" is longer than {MAX_TEXT:,} characters')
    page = Page(
        title=label(text_of("title")),
        blocks=tuple(map(TextBlock, filter(None, map(tidy, text_of("text").splitlines())))),
        keywords=label(text_of("keywords")),
        description=label(text_of("description")),
        page_type=_page_type(text_of("url"), record.get("page_type")),
        published=_published(str(record.get("published", ""))),
        site_name=label(str(record.get("site_name", ""))),
        column=label(str(record.get("column", ""))),
        fields=fields_from(fields) if isinstance(fields := record.get("fields"), dict) else (),
    )
    # An audience that we do not know is another program's own, and is ignored like any unknown key.
    named = (one for one in Audience if str(one) == str(record.get("audience")).strip().lower())
    return text_of("url"), labelled(page), next(named, Audience.PUBLIC)


def _key_meant_for_text(record: dict[str, object]) -> str | None:
    """An unknown key that is named like the text, or holds more than a label could."""
    for name, given in record.items():
        is_long = isinstance(given, str) and len(given) > MAX_LABEL
        is_named_so = name.endswith(_TEXT_KEYS) or get_close_matches(name, _TEXT_KEYS, cutoff=0.75)
        if given and name not in _KEYS and (is_long or is_named_so):
            return label(name)
    return None


def _page_type(url: str, given: object) -> PageType:
    """A type that we do not know is another program's own, and is ignored like any unknown key."""
    usual = PageType.HOME if path_of(typed_address(url)) == "/" else PageType.CONTENT
    return next((one for one in PageType if one == given), usual)


def _published(typed: str) -> datetime | None:
    try:
        return parse_date(typed) if typed.strip() else None
    except InputError as error:
        raise InputError(f'"published": {error}') from None
