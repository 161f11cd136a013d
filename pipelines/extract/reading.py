"""From the bytes of a response to a `Page`, whatever kind of file they are."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

from seospider.core.decoding import decode
from seospider.core.file_titles import useful
from seospider.core.page import MAX_TEXT, Page, PageType, Role, TextBlock, label
from seospider.core.site_config import DEFAULT_CONFIG, SiteConfig
from seospider.core.terminal import counted
from seospider.core.text import tidy
from seospider.pipelines.extract.files import archive, office_html, xml
from seospider.pipelines.extract.files.mht import page_in_archive
from seospider.pipelines.extract.files.opening import File, open_binary, open_package, open_xml
from seospider.pipelines.extract.files.package import Member, Package
from seospider.pipelines.extract.files.word import flat_opc
from seospider.pipelines.extract.filetype import ZIP, Format, format_of, is_mht, unpadded
from seospider.pipelines.extract.html.extraction import extract_by, extract_decoded
from seospider.pipelines.extract.unreadable import (
    NotADocumentError,
    NoTextError,
    UnreadableError,
    damaged_on_error,
)

__all__ = ["NotADocumentError", "UnreadableError", "is_a_file", "read", "text_with_hidden"]

MAX_UNPACKED = 512 * 2**20  # bytes: sheets pack about tenfold, and a download is 32 MB at most
MAX_MEMBERS = 1_000  # files opened inside one download: a form from each applicant fits
MAX_DEPTH = 3  # files within files: a zip of each department's zips, and one to spare
_NAMES_SHARE = 0.05  # of the text, kept for the names of members that there is no room to read


def read(body: bytes, url: str, content_type: str, config: SiteConfig = DEFAULT_CONFIG) -> Page:
    """Read the visible content, or raise `UnreadableError` or `NotADocumentError`."""
    reader = _Reader(url, url, _Budget(MAX_UNPACKED, MAX_MEMBERS), MAX_TEXT)
    return reader.page(body, content_type, config)


def text_with_hidden(body: bytes, url: str, content_type: str) -> str:
    """All the text of a file, with its hidden parts and its properties. It is never stored."""
    reader = _Reader(url, url, _Budget(MAX_UNPACKED, MAX_MEMBERS), MAX_TEXT, with_hidden=True)
    return reader.page(body, content_type).text


def is_a_file(page: Page, body: bytes, url: str, content_type: str) -> bool:
    """Whether the page was read from something that a visitor downloads and opens."""
    return (
        page.filetype != "html"
        or office_html.is_office_html(body, content_type, url)
        or is_mht(body)
    )


@dataclass(slots=True)
class _Budget:
    """The limits that remain for a download and all the files inside it."""

    unpacked: int
    members: int


@dataclass(frozen=True, slots=True)
class _Reader:
    url: str
    name: str  # the file's name in a zip, or else its URL
    budget: _Budget
    room: int  # characters
    depth: int = 0
    with_hidden: bool = False
    scans: set[str] = field(default_factory=set)  # the file's address, if it has scanned pages
    cut_members: list[str] = field(default_factory=list)  # the names of those over a limit

    def page(self, body: bytes, content_type: str, config: SiteConfig = DEFAULT_CONFIG) -> Page:
        kind = format_of(body, content_type)
        if kind is Format.MHT:
            html, its_type = page_in_archive(unpadded(body))
            return self._as_offered(self._office_html(html, its_type, config), html, content_type)
        if kind is Format.HTML:
            if self.with_hidden or office_html.is_office_html(body, content_type, self.name):
                page = self._office_html(body, content_type, config)
                return self._as_offered(page, body, content_type)
            page = extract_by(config, body, self.url, content_type)
            return self._filled(page, page.blocks)
        if kind is Format.TXT:
            lines = re.finditer(r"[^\r\n]+", decode(body, content_type, self.url)[1])
            blocks = (TextBlock(text) for line in lines if (text := tidy(line[0])))
            return self._filled(Page(filetype="txt"), blocks)
        with damaged_on_error():
            return self._file(unpadded(body), kind)

    def _office_html(self, body: bytes, content_type: str, config: SiteConfig) -> Page:
        encoding, html = decode(body, content_type, self.url)
        if self.with_hidden:
            return self._filled(Page(), office_html.all_blocks(html))
        page = extract_decoded(config, office_html.shown(html), self.url, encoding)
        return self._filled(page, page.blocks)

    def _as_offered(self, page: Page, html: bytes, content_type: str) -> Page:
        """The page as the file type it was served as, unless it is a login form or the like."""
        filetype = office_html.filetype(html, content_type, self.name)
        if filetype == "html" or page.obstacle or page.redirect or not page.blocks:
            return page
        # A file's `scans` can only be the file itself.
        page = replace(page, filetype=filetype, page_type=PageType.CONTENT, scans=())
        return replace(page, title=useful(page.title))

    def _file(self, body: bytes, kind: Format) -> Page:
        with_hidden = self.with_hidden
        if kind in (Format.FLAT_OPC, Format.WORD_XML, Format.EXCEL_XML):
            root = xml.parse(decode(body, None, self.url)[1])
            if kind is Format.FLAT_OPC:
                return self.page(flat_opc.zipped(root), "")
            return self._page_of(open_xml(root, kind, with_hidden=with_hidden), kind)
        if body.startswith(ZIP):
            package = self._package(body)
            file = open_package(package, body, kind, self._note_scan, with_hidden=with_hidden)
            return self._page_of(file, kind)
        with open_binary(body, kind, self._note_scan, with_hidden=with_hidden) as file:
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
        properties = filter(None, map(tidy, file.properties if self.with_hidden else ()))
        content = chain(map(TextBlock, properties), file.content)
        page = self._filled(Page(filetype=kind.filetype), content)
        page = replace(page, scans=tuple(self.scans))
        if not page.blocks:
            raise NoTextError(page)
        return replace(page, title=useful(file.title))

    def _filled(self, page: Page, content: Iterable[TextBlock | Member]) -> Page:
        """The page with as much as fits. The readers are lazy, so the rest is not read."""
        room, kept, cuts = self.room, list[TextBlock](), [page.cut]

        def blocks() -> Iterator[TextBlock]:
            for item in content:
                yield from self._member(item, room) if isinstance(item, Member) else (item,)

        for block in blocks():
            if len(block.text) > room:
                cuts.append(
                    f"the text from line {len(kept) + 1:,} on, "
                    f"which is over the limit of {MAX_TEXT:,} characters"
                )
                kept += [block._replace(text=block.text[:room])] * (room > 0)
                break
            kept.append(block)
            room -= len(block.text) + 1
        if names := self.cut_members:
            others = f" and {counted(len(names) - 1, 'other file')}" if names[1:] else ""
            cuts.append(f"all or part of {names[0]}{others}, which did not fit within the limits")
        return replace(page, blocks=tuple(kept), cut="; ".join(filter(None, cuts)))

    def _member(self, member: Member, room: int) -> Iterator[TextBlock]:
        """The name of a file inside another, and its text if that can be read."""
        if name := label(member.name):
            yield TextBlock(name, Role.HEADING)
        if archive.is_media(member):
            return
        room -= int(_NAMES_SHARE * MAX_TEXT)
        page, is_cut = Page(), room <= 0 or self.depth == MAX_DEPTH or not self.budget.members
        if not is_cut:
            self.budget.members -= 1
            inner = _Reader(self.url, name, self.budget, room, self.depth + 1, self.with_hidden)
            try:
                with damaged_on_error():
                    page = inner.page(member.unpack(), archive.content_type(member))
            except UnreadableError as error:
                is_cut = str(error).startswith("oversized")
        if is_cut or page.cut:
            self.cut_members.append(name or "an inserted file")
        if page.title:
            yield TextBlock(page.title, Role.HEADING)
        yield from page.blocks
