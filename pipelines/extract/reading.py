"""From the bytes of a response to a `Page`, whatever kind of file they are."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from seospider.core.decoding import decode
from seospider.core.page import MAX_TEXT, Page, Role, TextBlock, label
from seospider.core.site_config import DEFAULT_CONFIG, SiteConfig
from seospider.core.text import tidy
from seospider.pipelines.extract.files import archive, xml
from seospider.pipelines.extract.files.mht import page_in_archive
from seospider.pipelines.extract.files.opening import File, open_binary, open_package, open_xml
from seospider.pipelines.extract.files.package import Member, Package
from seospider.pipelines.extract.files.titles import useful
from seospider.pipelines.extract.files.word import flat_opc
from seospider.pipelines.extract.filetype import ZIP, Format, format_of, unpadded
from seospider.pipelines.extract.html.extraction import extract_by
from seospider.pipelines.extract.unreadable import (
    NotADocumentError,
    NoTextError,
    UnreadableError,
    damaged_on_error,
    skipped_on_error,
)

__all__ = ["NotADocumentError", "UnreadableError", "read"]

MAX_UNPACKED = 512 * 2**20  # bytes: sheets pack about tenfold, and a download is 32 MB at most
MAX_MEMBERS = 1_000  # files opened inside one download: a form from each applicant fits
MAX_DEPTH = 3  # files within files: a zip of each department's zips, and one to spare
_NAMES_SHARE = 0.05  # of the text, kept for the names of members that there is no room to read


def read(body: bytes, url: str, content_type: str, config: SiteConfig = DEFAULT_CONFIG) -> Page:
    """Raises `UnreadableError` or `NotADocumentError` if the bytes give no page."""
    return _Reader(url, _Budget(MAX_UNPACKED, MAX_MEMBERS), MAX_TEXT).page(
        body, content_type, config
    )


@dataclass(slots=True)
class _Budget:
    """What is left for a download and all the files inside it."""

    unpacked: int
    members: int


@dataclass(frozen=True, slots=True)
class _Reader:
    url: str
    budget: _Budget
    room: int  # characters
    depth: int = 0
    scans: set[str] = field(default_factory=set)  # the file's address, if it has scanned pages

    def page(self, body: bytes, content_type: str, config: SiteConfig = DEFAULT_CONFIG) -> Page:
        kind = format_of(body, content_type)
        if kind is Format.MHT:
            body, content_type = page_in_archive(unpadded(body))
        if kind in (Format.HTML, Format.MHT):
            page = extract_by(config, body, self.url, content_type)
            return replace(page, blocks=self._within_limit(page.blocks))
        if kind is Format.TXT:
            lines = re.finditer(r"[^\r\n]+", decode(body, content_type, self.url)[1])
            blocks = (TextBlock(text) for line in lines if (text := tidy(line[0])))
            return Page(blocks=self._within_limit(blocks), filetype="txt")
        with damaged_on_error():
            return self._file(unpadded(body), kind)

    def _file(self, body: bytes, kind: Format) -> Page:
        if kind in (Format.FLAT_OPC, Format.WORD_XML, Format.EXCEL_XML):
            root = xml.parse(decode(body, None, self.url)[1])
            if kind is Format.FLAT_OPC:
                return self.page(flat_opc.zipped(root), "")
            return self._page_of(open_xml(root, kind), kind)
        if body.startswith(ZIP):
            return self._page_of(
                open_package(self._package(body), body, kind, self._note_scan), kind
            )
        with open_binary(body, kind, self._note_scan) as file:
            return self._page_of(file, kind)

    def _note_scan(self) -> None:
        self.scans.add(self.url)

    def _package(self, body: bytes) -> Package:
        package = Package(body, self.url)
        if package.unpacked_size > self.budget.unpacked:
            raise UnreadableError(f"oversized: it unpacks to {package.unpacked_size // 2**20} MB")
        self.budget.unpacked -= package.unpacked_size
        return package

    def _page_of(self, file: File, kind: Format) -> Page:
        blocks = self._within_limit(file.content)
        page = Page(blocks=blocks, filetype=kind.filetype, scans=tuple(self.scans))
        if not blocks:
            raise NoTextError(page)
        return replace(page, title=useful(file.title))

    def _within_limit(self, content: Iterable[TextBlock | Member]) -> tuple[TextBlock, ...]:
        """The readers are lazy, so what is not taken here is not read."""
        room, kept = self.room, []
        for item in content:
            for block in self._member(item, room) if isinstance(item, Member) else (item,):
                fits = len(block.text) <= room
                kept.append(block if fits else block._replace(text=block.text[:room]))
                room -= len(block.text) + 1
                if room <= 0:
                    return tuple(kept)
        return tuple(kept)

    def _member(self, member: Member, room: int) -> Iterator[TextBlock]:
        """Its name, and its text if that can be read."""
        if name := label(member.name):
            yield TextBlock(name, Role.HEADING)
        room -= int(_NAMES_SHARE * MAX_TEXT)
        if (
            room <= 0
            or self.depth == MAX_DEPTH
            or not self.budget.members
            or archive.is_media(member)
        ):
            return
        self.budget.members -= 1
        page, inner = Page(), replace(self, room=room, depth=self.depth + 1, scans=set())
        with skipped_on_error():
            page = inner.page(member.unpack(), archive.content_type(member))
        if page.title:
            yield TextBlock(page.title, Role.HEADING)
        yield from page.blocks
