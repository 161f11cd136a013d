"""A data folder's setup: what it was crawled with, besides its own files.

Cron and systemd start a crawl with no project, no `-s` and a bare environment. So the folder keeps
a record of those in `setup.json`, and `crawl/remembering.py` applies it to every later crawl.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import msgspec

from seospider.core.configuration import COMPONENT_LISTS, DEFAULTS
from seospider.core.errors import DataFolderError, InputError
from seospider.core.files import fsync
from seospider.core.folder import DataFolder

SETUP_FILE = "setup.json"
CLASS_LISTS = (*COMPONENT_LISTS, "ADDONS")
# Our own settings hold no secret, except for these.
_MAY_BE_SECRET = ("DEFAULT_REQUEST_HEADERS",)


@dataclass(frozen=True, slots=True)
class Project:
    module: str  # of its settings
    file: str  # where that module was found


@dataclass(frozen=True, slots=True, repr=False)  # a repr would put secrets in a log
class Setup:
    project: Project | None = None
    spider: str | None = None  # the import path of the user's subclass
    arguments: dict[str, Any] = field(default_factory=dict)  # that subclass's own
    components: dict[str, dict[str, int | float | None]] = field(default_factory=dict)  # by list
    settings: dict[str, Any] = field(default_factory=dict)
    # The names of settings and arguments whose values JSON cannot hold. Each run must give them.
    unstorable: tuple[str, ...] = ()
    import_paths: tuple[str, ...] = ()
    authorities: dict[str, str] = field(default_factory=dict)  # SSL_CERT_FILE and SSL_CERT_DIR
    proxies: dict[str, str] = field(default_factory=dict)  # by scheme, and "no" for no_proxy

    def described(self) -> dict[str, str]:
        """A description of each part, by the name that `without` takes. No secret is shown."""
        return dict(self._parts())

    def _parts(self) -> Iterator[tuple[str, str]]:
        if self.project:
            yield "project", self.project.file
        if self.spider:
            yield "spider", self.spider
        for name in self.arguments:
            yield name, "an argument of the spider"
        for listed_in, orders in self.components.items():
            for path, order in orders.items():
                yield path, f"{'off' if order is None else f'{order:g}'} in {listed_in}"
        for name, value in self.settings.items():
            is_shown = name in DEFAULTS and name not in _MAY_BE_SECRET
            yield name, str(value) if is_shown else "(not shown)"
        for name in self.unstorable:
            yield name, "a Python object, which each run must give"
        if self.import_paths:
            yield "PYTHONPATH", os.pathsep.join(self.import_paths)
        yield from self.authorities.items()
        if self.proxies:
            shown = {k: re.sub(r"(?s)^(\w+://)?.*@", r"\1", v) for k, v in self.proxies.items()}
            yield "proxy", " ".join(f"{scheme}_proxy={url}" for scheme, url in shown.items())

    def without(self, names: list[str]) -> Self:
        """The setup less the parts with these names, which are the keys of `described`."""

        def kept(table: dict[str, Any]) -> dict[str, Any]:
            return {name: value for name, value in table.items() if name not in names}

        return replace(
            self,
            project=None if "project" in names else self.project,
            spider=None if "spider" in names else self.spider,
            arguments={} if "spider" in names else kept(self.arguments),
            components={name: kept(one) for name, one in self.components.items() if kept(one)},
            settings=kept(self.settings),
            unstorable=tuple(name for name in self.unstorable if name not in names),
            import_paths=() if "PYTHONPATH" in names else self.import_paths,
            authorities=kept(self.authorities),
            proxies={} if "proxy" in names else self.proxies,
        )


def read_setup(folder: DataFolder) -> Setup:
    path = folder.path / SETUP_FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=Setup)
    except (FileNotFoundError, NotADirectoryError):
        return Setup()
    except OSError as error:
        raise DataFolderError(
            f"Cannot read {path}: {error.strerror}. Run this as the user who owns that file."
        ) from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(
            f"{path} is damaged: {error}. It says what the folder is crawled with. Mend it, or "
            "delete it and crawl once with your project, components, CA file and proxy."
        ) from None


def write_setup(folder: DataFolder, setup: Setup) -> None:
    """Save the setup, readable only by the folder's owner. Hold the crawl's lock to call this."""
    path = folder.path / SETUP_FILE
    if setup == Setup():
        path.unlink(missing_ok=True)
        return
    draft = path.with_suffix(".new")
    draft.unlink(missing_ok=True)
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        # A crawl that root runs by hand must not lock the service's user out.
        with suppress(PermissionError):
            os.fchown(file.fileno(), folder.path.stat().st_uid, -1)
        file.write(msgspec.json.format(msgspec.json.encode(setup)) + b"\n")
    fsync(draft)
    draft.replace(path)
    fsync(folder.path)


def paths_to_read(folder: DataFolder) -> list[Path]:
    """The files and folders, outside the data folder, that a crawl of it must be able to read."""
    setup = read_setup(folder)
    paths = [*setup.import_paths, *([setup.project.file] if setup.project else [])]
    paths += [path for value in setup.authorities.values() for path in value.split(os.pathsep)]
    if os.sep in (browser := str(setup.settings.get("RENDER_BROWSER"))):
        paths.append(browser)
    needed: list[Path] = []
    for path in sorted(map(Path, paths)):
        if not any(path.is_relative_to(other) for other in (folder.path, *needed)):
            needed.append(path)
    return needed
