"""Changing the owner's files one entry at a time.

An edit names the text that it replaces. It is made to the file as that is now, so other people's
edits and all comments stay, and it is refused if someone has changed that same entry.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from seospider.core import journal
from seospider.core.errors import InputError
from seospider.core.files import create_for_owner, version_of, write_whole
from seospider.core.folder import DataFolder
from seospider.core.journal import Action
from seospider.core.lists import entry_in
from seospider.core.locking import locked
from seospider.core.text import tidy
from seospider.core.text_files import read_lines
from seospider.index.analysis.dictionaries import SYNONYMS, parse_synonym
from seospider.search.owners_lists import BLOCKED, HOT, parse_phrases
from seospider.search.pins import PINS, parse_pin


class ConflictError(InputError):
    def __init__(self) -> None:
        super().__init__("Someone else has just changed this. Look at it again, then edit it.")


def lines_in(path: Path) -> list[str]:
    lines = read_lines(path) if path.exists() else []
    return lines[:-1] if lines[-1:] == [""] else lines


@contextmanager
def editing(folder: DataFolder, path: Path) -> Iterator[list[str]]:
    """Gives the file's lines to change, and saves them unless the block raises."""
    create_for_owner(folder.edit_lock, 0o640)
    with locked(folder.edit_lock):
        version, lines = version_of(path), lines_in(path)
        yield lines
        if version_of(path) != version:  # a text editor takes no lock
            raise ConflictError
        write_whole(path, "".join(f"{line}\n" for line in lines).encode())


def record_edit(folder: DataFolder, name: str, old: str, new: str, sites: Iterable[str]) -> None:
    change = "\n".join(f"{sign} {text}" for sign, text in (("-", old), ("+", new)) if text)
    journal.record(folder, Action.EDIT, [name], change, sites)


@dataclass(frozen=True, slots=True)
class ListFile:
    """A file that has an entry on each line."""

    name: str
    parse: Callable[[str], object]

    def entries(self, folder: DataFolder) -> dict[str, str]:
        """Each entry with its error message, which is "" if the entry is valid."""
        entries = filter(None, map(entry_in, lines_in(folder.path / self.name)))
        return {entry: self._mistake_in(entry) for entry in entries}

    def _mistake_in(self, entry: str) -> str:
        try:
            self.parse(entry)
        except InputError as error:
            return str(error)
        return ""

    def replace(self, folder: DataFolder, old: str, new: str) -> None:
        """Replace the entry `old` with `new`. An empty `old` adds, and an empty `new` deletes."""
        if (new := tidy(new)) == old:
            return
        if entry_in(new) != new:
            raise InputError("An entry cannot have a # after a space, since that starts a comment.")
        if new:
            self.parse(new)
        with editing(folder, folder.path / self.name) as lines:
            entries = [*map(entry_in, lines)]
            if old and old not in entries:
                raise ConflictError
            if new and new in entries:
                raise InputError(f"“{new}” is in the list already.")
            if not old:
                lines.append(new)
            for number in reversed([n for n, entry in enumerate(entries) if old and entry == old]):
                line = lines[number].replace(old, new, 1).strip()
                lines[number : number + 1] = [line] if line else []
        record_edit(folder, self.name, old, new, ())


LIST_FILES = {
    "pins": ListFile(PINS, parse_pin),
    "synonyms": ListFile(SYNONYMS, parse_synonym),
    "hot": ListFile(HOT, parse_phrases),
    "blocked": ListFile(BLOCKED, parse_phrases),
}
