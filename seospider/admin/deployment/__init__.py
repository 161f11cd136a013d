"""The systemd units and the nginx site that put a data folder on a server."""

import pwd
import re
import socket
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from seospider.admin.exports import File
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.perimeter import Perimeter
from seospider.core.setup import paths_to_read

SPARE_USER = "seospider"  # in place of root, as whom nothing should run
_NAME = re.compile(r"[A-Za-z0-9_][\w.-]*", re.ASCII)
_UNWRITABLE = re.compile(r"""[\\"'$\x00-\x1f\x7f]""")  # systemd or nginx would read it as syntax
_TEMPORARY = ("/tmp", "/var/tmp")
_FILES = {
    "{}-serve.service": "serve.service",
    "{}-crawl.service": "crawl.service",
    "{}-crawl.timer": "crawl.timer",
    "{}-console.service": "console.service",
    "{}.conf": "nginx.conf",
}


@dataclass(frozen=True, slots=True)
class Deployment:
    folder: DataFolder
    name: str  # of the units
    user: str
    domain: str
    path: str  # under the domain, or ""
    port: int
    processes: int
    certificate: Path
    key: Path
    perimeter: Perimeter
    console_port: int | None  # nginx's. The console itself has the port after `port`.

    def __post_init__(self) -> None:
        for option in ("name", "user", "domain"):
            if not _NAME.fullmatch(given := getattr(self, option)):
                raise InputError(
                    f"--{option} takes letters, digits, dots and dashes, not {given!r}."
                )
        if not 1024 <= self.port < 2**16:
            raise InputError(f"--port must be from 1024 to 65535, not {self.port}.")
        taken = (80, 443, self.port, self.port + 1)
        if (port := self.console_port) is not None and (port in taken or not 0 < port < 2**16):
            raise InputError(f"--console takes a port other than {', '.join(map(str, taken))}.")
        for path in (self.folder.path, sys.executable, self.certificate, self.key):
            if _UNWRITABLE.search(str(path)):
                raise InputError(
                    f"{str(path)!r} has a quote, a $, a backslash or a line break. Move it."
                )

    def files(self) -> list[File]:
        environment = Environment(
            loader=FileSystemLoader(Path(__file__).parent),
            undefined=StrictUndefined,
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        environment.filters["word"] = _word
        environment.filters["pattern"] = re.escape
        ours = (self.folder.path, Path(sys.executable), Path(__file__), *paths_to_read(self.folder))
        values = {
            "it": self,
            # nginx's variables are shared by all its sites, and cannot have dots or dashes.
            "prefix": f"seospider_{zlib.crc32(self.name.encode()):08x}",
            "python": sys.executable,
            "lives_in_tmp": any(path.is_relative_to(tmp) for path in ours for tmp in _TEMPORARY),
            "has_ipv6": socket.has_dualstack_ipv6(),
        }
        return [
            File(name.format(self.name), environment.get_template(template).render(values))
            for name, template in _FILES.items()
            if self.console_port or template != "console.service"
        ]


def _word(path: object) -> str:
    """One word of a unit file, in which % begins a specifier."""
    text = str(path).replace("%", "%%")
    return text if re.fullmatch(r"[\w/.+-]+", text) else f'"{text}"'


def owner_of(folder: DataFolder) -> str:
    existing = next(path for path in (folder.path, *folder.path.parents) if path.exists())
    owner = existing.stat().st_uid
    return next((one.pw_name for one in pwd.getpwall() if one.pw_uid == owner != 0), SPARE_USER)
