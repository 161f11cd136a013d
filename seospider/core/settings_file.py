"""Reading `settings.toml` as its author meant it."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from seospider.core.configuration import COMPONENT_LISTS, DEFAULTS
from seospider.core.errors import InputError
from seospider.core.text_files import read_lines

# Tables whose keys have dots, at which TOML splits a key that is not in quotes.
_DOTTED = (*COMPONENT_LISTS, "ADDONS", "SITE_BUDGETS", "SITE_WEIGHTS")


def read_settings(path: Path) -> dict[str, Any]:
    try:
        settings = {k.upper(): v for k, v in tomllib.loads("\n".join(read_lines(path))).items()}
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    for name, value in settings.items():
        if isinstance(value, dict):
            if strays := [key for key in value if key in DEFAULTS or key in _DOTTED]:
                raise InputError(
                    f"In {path}, {strays[0]} stands below [{name}], which makes it part of that "
                    "table. Move it above the first table."
                )
            settings[name] = dict(_flattened(value)) if name in _DOTTED else value
        elif name in COMPONENT_LISTS and not str(value).startswith("{"):
            raise InputError(f'In {path}, {name} must be a table: {{ "mine.Mine" = 300 }}.')
    return settings


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
