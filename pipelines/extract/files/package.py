"""A zip file, read within limits. Office files and OFD are zips of parts that name each other."""

import posixpath
import re
import struct
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from io import BytesIO
from itertools import pairwise
from typing import IO, NamedTuple
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo
from zlib import crc32

from seospider.core.decoding import decode
from seospider.pipelines.extract.files.xml import Element, parse
from seospider.pipelines.extract.unreadable import UnreadableError, encrypted

MAX_ENTRIES = 65_535  # all that a zip holds without its 64-bit extension
MAX_PART = 64 * 2**20  # bytes unpacked into memory at once: twice the largest download
# A part that is large and also packs this well is a bomb. Sheets pack tenfold, and zeros 1000-fold.
_BOMB_SIZE, _BOMB_RATIO = 8 * 2**20, 200
_DIRECTORY_ENTRY = b"PK\x01\x02"
# Where each of an entry's two headers has its flags, the size of its name, and its name.
_LAYOUTS = {_DIRECTORY_ENTRY: (8, 28, 46), b"PK\x03\x04": (6, 26, 30)}
_ENCRYPTED, _UTF8 = 0x1, 0x800  # an entry's flags
_EXTRA_FIELD = struct.Struct("<HH")  # its id and its size
_UNICODE_PATH = 0x7075  # Info-ZIP's extra field: a version, the CRC of the plain name, UTF-8


class Member(NamedTuple):
    """A file inside another."""

    name: str  # empty if the file is displayed as part of its container
    unpack: Callable[[], bytes]


class Relationship(NamedTuple):
    id: str
    type: str  # the last word of its URI, such as "header"
    target: str


class Package:
    def __init__(self, body: bytes, url: str | None = None) -> None:
        """`url` says which encodings are likely for the names."""
        if body.count(_DIRECTORY_ENTRY) > MAX_ENTRIES:
            raise UnreadableError(f"oversized: it holds more than {MAX_ENTRIES} files")
        self._url = url
        try:
            self._zip = ZipFile(BytesIO(body))
        except UnicodeDecodeError:
            self._zip = ZipFile(BytesIO(_with_true_flags(body)))
        entries = sorted(self._zip.infolist(), key=lambda entry: entry.header_offset)
        if any(a.header_offset + a.compress_size > b.header_offset for a, b in pairwise(entries)):
            raise UnreadableError("oversized: its files overlap, as in a zip bomb")
        self.unpacked_size = sum(entry.file_size for entry in entries)

    def __contains__(self, path: str) -> bool:
        return path.lower() in self._parts

    def members(self) -> Iterator[Member]:
        return (Member(path, partial(self._read, entry)) for path, entry in self._files)

    def open(self, path: str) -> IO[bytes]:
        return self._open(self._entry(path))

    def read(self, path: str) -> bytes:
        return self._read(self._entry(path))

    def xml(self, path: str) -> Element:
        return parse(self.read(path).lstrip())

    def repacked(self, changed: Mapping[str, bytes]) -> bytes:
        """A copy of the zip with some parts replaced. Pictures and the like are left empty."""
        body, new = BytesIO(), {self._entry(path): part for path, part in changed.items()}
        with ZipFile(body, "w") as archive:
            for path, entry in self._files:
                is_markup = path.lower().endswith((".xml", ".rels", "mimetype"))
                archive.writestr(path, new.get(entry) or (self._read(entry) if is_markup else b""))
        return body.getvalue()

    def locate(self, reference: str, base: str) -> str:
        """Resolve a reference made in the part `base`. An absolute one may lack its slash."""
        reference = reference.strip().replace("\\", "/")
        relative = posixpath.join("/", posixpath.dirname(base), reference)
        paths = [posixpath.normpath(path).lstrip("/") for path in (relative, reference)]
        return next((path for path in paths if path in self), paths[0])

    def relationships(self, part: str) -> list[Relationship]:
        """The parts that a part of an Office file refers to. The file itself is the part ""."""
        return [
            Relationship(link.get("Id", ""), link.get("Type", "").rpartition("/")[2], target)
            for link in self._links_of(part)
            if (target := self.locate(unquote(link.get("Target", "")), part)) in self
        ]

    def outside_links(self, part: str) -> dict[str, str]:
        """The targets of a part's external links, by relationship id."""
        links = (link for link in self._links_of(part) if link.get("TargetMode") == "External")
        return {link.get("Id", ""): link.get("Target", "") for link in links}

    def _links_of(self, part: str) -> list[Element]:
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return [*self.xml(listing)] if listing in self else []

    def related(self, part: str, *types: str) -> list[str]:
        links = self.relationships(part)
        return list(dict.fromkeys(link.target for link in links if link.type in types))

    def main_part(self) -> str:
        for part in self.related("", "officeDocument"):
            return part
        raise UnreadableError("damaged: its main part is missing")

    @cached_property
    def _files(self) -> list[tuple[str, ZipInfo]]:
        entries = self._zip.infolist()
        names = list(map(_unicode_name, entries))
        # One name is too short to tell its encoding from, so they are decoded together.
        plain = (_name_bytes(each) for each, name in zip(entries, names, strict=True) if not name)
        decoded = iter(decode(b"\n".join(plain), None, self._url)[1].split("\n"))
        paths = ((name or next(decoded, "")).replace("\\", "/") for name in names)
        return [pair for pair in zip(paths, entries, strict=True) if not pair[0].endswith("/")]

    @cached_property
    def _parts(self) -> dict[str, ZipInfo]:
        return {path.lower().removeprefix("./").lstrip("/"): entry for path, entry in self._files}

    def _entry(self, path: str) -> ZipInfo:
        if path not in self:
            raise UnreadableError(f"damaged: {path} is missing")
        return self._parts[path.lower()]

    def _open(self, entry: ZipInfo) -> IO[bytes]:
        if entry.flag_bits & _ENCRYPTED:
            raise encrypted()
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            # zipfile puts no bound on what one read of bzip2 or LZMA expands to.
            raise UnreadableError("damaged: it is packed by an unusual method")
        if entry.file_size > max(_BOMB_SIZE, _BOMB_RATIO * entry.compress_size):
            raise UnreadableError("oversized: a part of it expands like a zip bomb")
        return self._zip.open(entry)

    def _read(self, entry: ZipInfo) -> bytes:
        if entry.file_size > MAX_PART:
            raise UnreadableError(f"oversized: a part unpacks to {entry.file_size // 2**20} MB")
        with self._open(entry) as stream:
            return stream.read(entry.file_size)  # read() would inflate all, whatever is declared


def _with_true_flags(body: bytes) -> bytes:
    """The zip with wrong UTF-8 flags cleared, since zipfile refuses a whole zip for one."""
    mended = bytearray(body)
    for header in re.finditer(b"|".join(_LAYOUTS), body):
        flags, size, name = (header.start() + offset for offset in _LAYOUTS[header[0]])
        try:
            body[name : name + int.from_bytes(body[size : size + 2], "little")].decode()
        except UnicodeDecodeError:
            mended[flags + 1] &= ~(_UTF8 >> 8)
    return bytes(mended)


def _name_bytes(entry: ZipInfo) -> bytes:
    """A name without the UTF-8 flag, as it was before zipfile took it for code page 437."""
    return entry.orig_filename.encode("cp437").replace(b"\n", b" ")


def _unicode_name(entry: ZipInfo) -> str | None:
    """An entry's name, or None if the zip does not say how it is encoded."""
    if entry.flag_bits & _UTF8:
        return entry.orig_filename
    extra, start = entry.extra, 0
    while start + _EXTRA_FIELD.size <= len(extra):
        field, size = _EXTRA_FIELD.unpack_from(extra, start)
        start += _EXTRA_FIELD.size + size
        if field == _UNICODE_PATH:
            prefix = struct.pack("<BI", 1, crc32(_name_bytes(entry)))
            if (data := extra[start - size : start]).startswith(prefix):  # else it is out of date
                return data.removeprefix(prefix).decode(errors="replace")
    return None
