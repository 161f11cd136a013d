"""The data folder, which holds everything."""

import os
import tomllib
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from seospider import failures
from seospider.index.commit import is_outdated
from seospider.index.errors import DataFolderError, InputError
from seospider.store import Store
from seospider.store.opening import State, state_of


@dataclass(frozen=True, slots=True)
class DataFolder:
    path: Path

    @classmethod
    def at(cls, path: str | os.PathLike[str] | None = None) -> Self:
        return cls(Path(path or os.environ.get("SEOSPIDER_DATA") or "data").expanduser().absolute())

    @property
    def index(self) -> Path:
        return self.path / "index"

    @property
    def store(self) -> Path:
        return self.path / "store.sqlite"

    @property
    def searches(self) -> Path:
        return self.path / "searches.sqlite"

    def open_store(self, *, create: bool = False) -> Store:
        if create:
            self.path.mkdir(parents=True, exist_ok=True)
        else:
            self.require_store()
        self.upgrade()
        return Store(self.store)

    def require_store(self) -> None:
        if not self.store.exists():
            raise DataFolderError(
                f"Nothing has been crawled into {self.path}. "
                "Start with: seospider crawl batch -a seeds=https://example.cn"
            )

    def needs_upgrade(self) -> bool:
        """It only reads, so it works on a read-only folder. One that is too new is refused."""
        state = state_of(self.store)
        if state is State.CURRENT:
            return is_outdated(self.index)
        return state is not State.UNREADABLE

    def upgrade(self) -> None:
        """Bring the store and the index up to this version, or wait while another process does."""
        if self.needs_upgrade():
            from seospider.admin.upgrading import upgrade  # most searches need no indexer

            with self.explaining_failures():
                upgrade(self)

    def settings(self) -> dict[str, Any]:
        """The user's `settings.toml`."""
        path = self.path / "settings.toml"
        if not path.is_file():
            return {}
        from seospider.files import read_lines

        try:
            return {k.upper(): v for k, v in tomllib.loads("\n".join(read_lines(path))).items()}
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{path} is not valid TOML: {error}.") from None

    def explaining_failures(self) -> AbstractContextManager[None]:
        """Turn a full disk, a read-only folder, a damaged database and the like into a message."""
        return failures.explained(f"use the data folder {self.path}", self.store, self.searches)
