"""Changing a value in a TOML document without losing the comment beside it."""

from typing import Any

import tomlkit
from tomlkit.items import Table


def set_value(table: Table, name: str, value: Any) -> None:
    """Set a key's value, or remove the key if the value is None."""
    old: Any = table.item(name) if name in table else None
    if old is not None and (value is None or isinstance(old, Table)):
        del table[name]
        if remark := old.trivia.comment.lstrip("# "):
            table.add(tomlkit.comment(remark))
    if isinstance(value, dict):
        (inline := tomlkit.inline_table()).update(value)
        value = inline
    if value is not None:
        table[name] = value
