"""Reading `sites.toml` as its author meant it. No message shows the value of a header."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from seospider.core.errors import InputError
from seospider.core.genre import CATEGORIES
from seospider.core.page import label
from seospider.core.selectors import to_xpath
from seospider.core.site_config import (
    LOGO_SUFFIXES,
    AccessRule,
    SiteConfigs,
    SiteTable,
    key_for,
    sections_of,
)
from seospider.core.text_files import read_lines
from seospider.core.urls import has_scheme, typed_address

MOST_BOOST = 1_000
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_FRAMING_HEADERS = ("host", "content-length", "transfer-encoding", "connection")
_WILDCARD = re.compile(r"\s*(?P<scheme>\w+://)?\*?\.")
# Hints for a line that is not valid TOML, by a pattern that the line matches.
_HINTS = {
    "[“”‘’＝，［］【】｛｝]": "It has Chinese punctuation, where TOML needs ASCII.",
    r"^\s*\[[^\"']*$": 'A key goes in quotes: ["example.cn:8080/news/"].',
    r"=\s*(?:True|False|TRUE|FALSE|yes|no)\s*$": "Write true or false, in lower case.",
    r"=\s*\{[^}]*$": "What stands in { } must be on one line.",
    r"=\s*\{[^=]*:": 'Write { Name = "value" }, with = and no colon.',
    r"(?:^|[{,])\s*[^\0-\x7f]+\s*=": 'A name in Chinese goes in quotes: "文号" = "td.number".',
    r"=\s*[^\s\"'{\[]": "Text goes in quotes.",
}
Names = tuple[str, ...]  # the path of TOML table names that leads to a value


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false, without quotes")
    return value


def _render(value: object) -> str:
    if value not in ("auto", "always", "never"):
        raise ValueError('must be "auto", "always" or "never"')
    return str(value)


def _headers(value: object) -> tuple[tuple[str, str], ...]:
    if not isinstance(value, dict):
        raise ValueError('must be a table, such as { Cookie = "sid=…" }')
    for name, text in value.items():
        if not _HEADER_NAME.fullmatch(name):
            raise ValueError('has a name that is no header\'s: write { Name = "value" }')
        if name in _SETTINGS:
            raise ValueError(f"holds {name}. Move that above the table of headers")
        if name.lower() in _FRAMING_HEADERS:
            raise ValueError(f"cannot set {name}")
        if not isinstance(text, str) or not (text.strip().isprintable() and text.isascii()):
            raise ValueError(f"must give {name} one line of ASCII text, in quotes")
    return tuple((name, text.strip()) for name, text in value.items())


def _name(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("must be text in quotes")
    return label(value)


def _logo(value: object) -> str:
    name = str(value)
    if Path(name).name != name or Path(name).suffix.lower() not in LOGO_SUFFIXES:
        raise ValueError('must name a picture that lies in the data folder, such as "library.png"')
    return name


def _category(value: object) -> str:
    """Validate a category. An empty one cancels the category of a less specific key."""
    if value not in (*CATEGORIES, ""):
        raise ValueError(f"must be one of {', '.join(CATEGORIES)}, in quotes")
    return str(value)


def _boost(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= MOST_BOOST:
        raise ValueError(f"must be a number above 0 and up to {MOST_BOOST}, without quotes")
    return float(value)


def _selector(value: object) -> str:
    """Validate a selector. An empty one cancels the selector of a less specific key."""
    if not isinstance(value, str):
        raise ValueError('must be a CSS selector in quotes, such as "div.title"')
    if value.strip():
        to_xpath(value)
    return value.strip()


def _selectors(value: object) -> tuple[str, ...]:
    return tuple(filter(None, map(_selector, value if isinstance(value, list) else [value])))


def _fields(value: object) -> tuple[tuple[str, str], ...]:
    if not isinstance(value, dict):
        raise ValueError('must be a table, such as { "文号" = "td.number" }')
    return tuple(_field(name, selector) for name, selector in value.items() if selector)


def _field(name: str, selector: object) -> tuple[str, str]:
    try:
        return label(name), _selector(selector)
    except ValueError as error:
        raise ValueError(f"has {name}, which {error}") from None


_SETTINGS: dict[str, Callable[[object], Any]] = {
    "headers": _headers,
    "public": _switch,
    "render": _render,
    "allow_post": _switch,
    "name": _name,
    "logo": _logo,
    "category": _category,
    "boost": _boost,
    "hide": _switch,
    "internal": _switch,
    "title": _selector,
    "date": _selector,
    "content": _selector,
    "drop": _selectors,
    "fields": _fields,
}


_TABLES = ("headers", "fields")


class _MistakeError(Exception):
    def __init__(self, names: Names, problem: str) -> None:
        super().__init__(problem)
        self.names = names


def read_sites(path: Path) -> SiteConfigs:
    return parse_sites(path, read_lines(path))


def parse_sites(path: Path, lines: list[str]) -> SiteConfigs:
    tables: dict[str, SiteTable] = {}
    try:
        for names, given in _tables(tomllib.loads("\n".join(lines)), ()):
            key, table = _table(names, given)
            if tables.setdefault(key, table) is not table:
                raise _MistakeError(names, f"{key} has a table already. Put its settings in one")
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.{_hint(lines, str(error))}") from None
    except _MistakeError as mistake:
        raise InputError(f"{path}, line {_line_of(mistake.names, lines)}: {mistake}.") from None
    return SiteConfigs(tables)


def with_settings(
    lines: list[str], configs: SiteConfigs, settings: Iterable[tuple[str, str, object]]
) -> list[str]:
    """The file with each key's setting at a value, or unset by None. Comments and order stay."""
    import tomlkit  # slow to import, and seldom needed

    from seospider.core.toml_editing import set_value

    document = tomlkit.parse("".join(f"{line}\n" for line in lines))
    for key, name, value in settings:
        table: Any = document
        for step in configs.names_of(key):
            table = table.setdefault(step, tomlkit.table())
        set_value(table, next((one for one in table if one.lower() == name), name), value)
    return tomlkit.dumps(document).rstrip().split("\n")


def _tables(table: dict[str, Any], names: Names) -> Iterator[tuple[Names, dict[str, Any]]]:
    """Each site's table. TOML splits an unquoted key at its dots, so those are joined again."""
    whole = bool(names) and "." in names[-1]
    own = {}
    for name, value in table.items():
        if isinstance(value, dict) and not whole and not (names and name.lower() in _TABLES):
            yield from _tables(value, (*names, name))
        elif names:
            own[name] = value
        elif isinstance(value, list) and "." in name:
            raise _MistakeError((name,), f'write ["{name}"] with one pair of brackets')
        else:
            raise _MistakeError((name,), f'{name} must stand below a site, such as ["example.cn"]')
    if own:
        yield names, own


def _table(names: Names, given: dict[str, Any]) -> tuple[str, SiteTable]:
    typed = ".".join(names)
    wildcard = _WILDCARD.match(typed)
    try:
        url = typed_address(
            (wildcard["scheme"] or "") + typed[wildcard.end() :] if wildcard else typed
        )
    except InputError as error:
        raise _MistakeError(names, str(error)) from None
    if "*" in url or (wildcard and sections_of(url)):
        raise _MistakeError(names, f"in {typed}, * can only stand before a domain with no path")
    values = {}
    for name, value in given.items():
        try:
            values[name.lower()] = _converter(name.lower())(value)
        except ValueError as error:
            raise _MistakeError((*names, name), f"{name} of {typed} {error}") from None
    scheme = url.partition(":")[0] if has_scheme(typed) else ""
    # A key with its own headers does not inherit `public` from a less specific key.
    public = values.pop("public", False if "headers" in values else None)
    said = values.pop("hide", None), values.pop("internal", None), public
    access = AccessRule(*said, bool(wildcard)) if said != (None, None, None) else None
    return key_for(url), SiteTable(values, scheme, bool(wildcard), access, names)


def _converter(name: str) -> Callable[[object], Any]:
    if name not in _SETTINGS:
        meant = get_close_matches(name, _SETTINGS, n=1) or _SETTINGS
        raise ValueError(f"is not a setting. Use {' or '.join(meant)}")
    return _SETTINGS[name]


def _line_of(names: Names, lines: list[str]) -> int:
    """tomllib keeps no positions, so this finds the last line before which the value is unset."""

    def is_set_before(number: int) -> bool:
        for end in range(number, -1, -1):  # back to the start of a value that takes several lines
            with suppress(tomllib.TOMLDecodeError):
                value: Any = tomllib.loads("\n".join(lines[:end]))
                for name in names:
                    value = value.get(name) if isinstance(value, dict) else None
                return value is not None
        return False

    naming = [number for number, line in enumerate(lines) if names[-1] in line]
    unset = naming[: bisect_left(naming, True, key=is_set_before)]
    return unset[-1] + 1 if unset else 1


def _hint(lines: list[str], error: str) -> str:
    at = re.search(r"at line (\d+)", error)
    line = lines[int(at[1]) - 1] if at else lines[-1]
    name = re.match(r"\s*(\w+)\s*=", line)
    hint = next((advice for pattern, advice in _HINTS.items() if re.search(pattern, line)), "")
    return (f" Look at {name[1]}. {hint}" if name else f" {hint}").rstrip()
