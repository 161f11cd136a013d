"""Changing one setting of `sites.toml`, in the manner of `editing.py`."""

from typing import Literal

from seospider.admin.editing import ConflictError, editing, record_edit
from seospider.core.folder import DataFolder
from seospider.core.sites_file import parse_sites, with_settings
from seospider.core.terminal import to_json
from seospider.core.urls import readable
from seospider.indexer import sync
from seospider.indexer.audiences import rules_in_force
from seospider.indexer.opening import open_store

Value = str | bool | None  # None is unset


def described(key: str, name: str, value: Value) -> str:
    """A setting as it is written in the journal."""
    return "" if value is None else f"{readable(key)} {name} = {to_json(value)}"


def set_rule(
    folder: DataFolder, key: str, name: Literal["name", "hide", "internal"], old: Value, new: Value
) -> None:
    path = folder.sites_file
    with editing(folder, path) as lines:
        configs = parse_sites(path, lines)
        if (now := configs.setting(key, name)) == new:
            return
        if now != old:
            raise ConflictError
        changes: list[tuple[str, str, Value]] = []
        if not path.exists():  # its last rules are still in force, and a new file would lift them
            with open_store(folder) as store:
                for kept, rule in rules_in_force(folder, store).items():
                    said = (one for one in rule._asdict().items() if one[0] != "wildcard")
                    typed = f"*.{kept}" if rule.wildcard else kept
                    changes += ((typed, setting, v) for setting, v in said if v is not None)
        lines[:] = with_settings(lines, configs, [*changes, (key, name, new)])
        parse_sites(path, lines)
    old_line, new_line = described(key, name, old), described(key, name, new)
    record_edit(folder, path.name, old_line, new_line, [key.partition("/")[0]])
    if name != "name":
        sync.sync_change(folder)
