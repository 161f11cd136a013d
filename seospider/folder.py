"""The data folder, which holds everything."""

import os
import sqlite3
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from seospider.index.errors import DataFolderError, InputError
from seospider.store import Store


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
        elif not self.store.exists():
            raise DataFolderError(
                f"Nothing has been crawled into {self.path}. "
                "Start with: seospider crawl batch -a seeds=https://example.cn"
            )
        return Store(self.store)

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

    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        """Turn a full disk, a read-only folder and the like into a message."""
        try:
            yield
        except BrokenPipeError:
            raise
        except (sqlite3.Error, OSError) as error:
            if type(error) is sqlite3.DatabaseError:
                advice = "Restore a backup, or crawl into a new folder."
                raise DataFolderError(
                    f"A database in {self.path} is damaged: {error}. {advice}"
                ) from error
            raise DataFolderError(
                f"Cannot use the data folder {self.path}: {error}. Nothing committed is lost. "
                "Check its free space and permissions, then run the same command again."
            ) from error
