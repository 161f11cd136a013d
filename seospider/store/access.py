"""What is remembered of who may see what, so that no loss of a file or a link widens it."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from seospider.core.audience import AccessRules, Audience, widest_of
from seospider.core.site_config import AccessRule
from seospider.store.database import Database

_RULES, _INDEXED = "access rules", "access rules indexed"  # notes


class Indexed(NamedTuple):
    """Rules at least as permissive as the index is for every page, from `revision` on."""

    rules: dict[str, AccessRule]
    revision: int = 0
    is_exact: bool = True  # the index gives every page exactly the audience that the rules do


class Access:
    def __init__(self, db: Database) -> None:
        self._db = db

    def rules(self) -> AccessRules:
        """The rules last read from `sites.toml`. The revisions they cause are already logged."""
        return msgspec.json.decode(self._note(_RULES) or "{}", type=dict[str, AccessRule])

    def note_rules(self, rules: AccessRules) -> None:
        """Store new rules. Until the index catches up, a page there may follow old or new."""
        self._write_note(_RULES, rules)
        self._write_note(_INDEXED, (widest_of(self.indexed().rules, rules), 0, False))

    def indexed(self) -> Indexed:
        return msgspec.json.decode(self._note(_INDEXED) or "[{}]", type=Indexed)

    def note_indexed(self, rules: AccessRules, revision: int) -> None:
        """Record that the index follows `rules`, unless newer ones have been stored since."""
        if not self.indexed().is_exact:
            with self._db.transaction():
                if rules == self.rules():
                    self._write_note(_INDEXED, (rules, revision))

    def is_following(self, rules: AccessRules) -> bool:
        return rules == self.rules() and self.indexed().is_exact

    def narrowed_to(self, id_: int) -> Audience | None:
        """The audience of a file, if the pages that link to it had narrowed it when last seen."""
        audience = self._db.value("SELECT audience FROM narrowed_files WHERE id = ?", id_)
        return None if audience is None else Audience(audience)

    def narrowed_ids(self) -> set[int]:
        return set(self._db.column("SELECT id FROM narrowed_files"))

    def set_narrowed(self, files: Iterable[tuple[int, Audience | None]]) -> None:
        for id_, audience in files:
            self._db.execute("DELETE FROM narrowed_files WHERE id = ?", (id_,))
            if audience is not None:
                self._db.execute("INSERT INTO narrowed_files VALUES (?, ?)", (id_, audience))

    def _note(self, name: str) -> bytes | None:
        note: bytes | None = self._db.value("SELECT value FROM notes WHERE name = ?", name)
        return note

    def _write_note(self, name: str, value: object) -> None:
        self._db.execute("REPLACE INTO notes VALUES (?, ?)", (name, msgspec.json.encode(value)))
