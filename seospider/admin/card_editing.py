"""Changing `cards.toml` one card at a time, in the manner of `editing.py`."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import tomlkit

from seospider.admin.editing import ConflictError, editing, lines_in, record_edit
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.text import fingerprint
from seospider.core.toml_editing import set_value
from seospider.search.cards import CARDS, ListedCard, card_in, card_spans, table_in


class WrittenCard(NamedTuple):
    start: int
    end: int  # line numbers, leaving out the comments that introduce the next card
    text: str
    listed: ListedCard | None
    mistake: str

    @property
    def version(self) -> str:
        return str(fingerprint(self.text))

    @property
    def site(self) -> str:
        return self.listed.site if self.listed else ""

    @property
    def values(self) -> dict[str, Any]:
        """The card's values as they were typed, or none if the card has a mistake."""
        return table_in(self.text) if self.listed else {}


def written_cards(folder: DataFolder) -> list[WrittenCard]:
    return [*_cards_in(lines_in(folder.path / CARDS))]


def _cards_in(lines: list[str]) -> Iterator[WrittenCard]:
    for start, end in card_spans(lines):
        while (
            end > start and lines[end - 1].lstrip()[:1] in ("", "#") and '"""' not in lines[end - 1]
        ):
            end -= 1
        if text := "\n".join(lines[start:end]):
            try:
                yield WrittenCard(start, end, text, card_in(table_in(text)), "")
            except InputError as error:
                yield WrittenCard(start, end, text, None, str(error))


def replace_card(folder: DataFolder, version: str, values: Mapping[str, Any] | None) -> None:
    """Replace the card that has `version`. No version adds one, and no values deletes it.

    An empty value takes its key out.
    """
    with editing(folder, folder.path / CARDS) as lines:
        old = next((card for card in _cards_in(lines) if card.version == version), None)
        if version and not old:
            raise ConflictError
        text = (
            _with_values(old.text if old and old.listed else "[[card]]", values) if values else ""
        )
        sites = [old.site] if old else []
        sites += [card_in(table_in(text)).site] if text else []
        if old:
            lines[old.start : old.end] = text.split("\n") if text else []
        else:
            lines += [""] * bool(lines and lines[-1]) + text.split("\n")
    record_edit(folder, CARDS, old.text if old else "", text, sites if all(sites) else ())


def _with_values(text: str, values: Mapping[str, Any]) -> str:
    document: Any = tomlkit.parse(f"{text}\n")
    table = document["card"][0]
    for name, value in values.items():
        if table.get(name) != (value or None):
            set_value(table, name, value or None)
    return tomlkit.dumps(document).strip()
