"""The data folder, which holds everything."""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from seospider.core.errors import DataFolderError
from seospider.core.files import read_settled
from seospider.core.site_config import SiteConfigs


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
    def receipt(self) -> Path:
        """What the folder last wrote to OpenSearch, if its index is there."""
        return self.path / "opensearch.json"

    @property
    def left_behind(self) -> Path:
        """The names of the OpenSearch indexes that the folder has stopped writing to."""
        return self.path / "left-on-opensearch.txt"

    @property
    def settings_file(self) -> Path:
        return self.path / "settings.toml"

    @property
    def store(self) -> Path:
        return self.path / "store.sqlite"

    @property
    def crawl_lock(self) -> Path:
        """Held by a crawl, and by anything that must not run beside one."""
        return self.path / "crawl.lock"

    @property
    def searches(self) -> Path:
        return self.path / "searches.sqlite"

    @property
    def checks(self) -> Path:
        return self.path / "checks.sqlite"

    @property
    def takedowns(self) -> Path:
        return self.path / "removals.jsonl"

    @property
    def journal(self) -> Path:
        return self.path / "journal.jsonl"

    @property
    def users(self) -> Path:
        return self.path / "users.sqlite"

    @property
    def edit_lock(self) -> Path:
        """Held while the console changes one of the owner's files."""
        return self.path / "edit.lock"

    @property
    def audits(self) -> Path:
        """The console's latest audit of each site."""
        return self.path / "audits"

    @property
    def watchwords(self) -> Path:
        return self.path / "watchwords.txt"

    @property
    def sites_file(self) -> Path:
        return self.path / "sites.toml"

    def require_store(self) -> None:
        if not self.store.exists() and (self.index.exists() or self.receipt.exists()):
            raise DataFolderError(
                f"{self.store} is missing. Use `seospider restore`, or crawl with seeds again."
            )
        if not self.store.exists():
            raise DataFolderError(
                f"Nothing has been crawled into {self.path}. "
                "Start with: seospider crawl batch -a seeds=https://example.cn"
            )

    def settings(self) -> dict[str, Any]:
        """The user's `settings.toml`."""
        from seospider.core.settings_file import read_settings

        return read_settings(self.settings_file) if self.settings_file.is_file() else {}

    def site_configs(self) -> SiteConfigs:
        # An editor may empty the file before it writes, and an empty one shows every page.
        return read_settled(self.sites_file, _read_sites) or SiteConfigs()


@lru_cache(maxsize=4)  # thousands of keys take a while to read, and one command asks several times
def _read_sites(path: Path, _version: object) -> SiteConfigs:
    from seospider.core.sites_file import read_sites

    return read_sites(path)
