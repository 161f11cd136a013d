"""Which reader a file goes to."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from seospider.core.page import TextBlock
from seospider.pipelines.extract.files import archive, titles
from seospider.pipelines.extract.files.package import Member, Package
from seospider.pipelines.extract.files.xml import Element
from seospider.pipelines.extract.filetype import Format


class File(NamedTuple):
    title: str  # as its properties have it
    content: Iterator[TextBlock | Member]  # lazy


@contextmanager
def open_binary(body: bytes, kind: Format, note_scan: Callable[[], None]) -> Iterator[File]:
    """A PDF, an RTF or a file of Office 97, which can be read until the context ends."""
    if kind is Format.PDF:
        from seospider.pipelines.extract.files import pdf

        with closing(pdf.load(body)) as document:
            yield File(pdf.title(document), pdf.blocks(document, note_scan))
    elif kind is Format.RTF:
        from seospider.pipelines.extract.files.word import rtf

        yield File("", rtf.blocks(body))
    else:
        yield File(titles.of_ole(body), _ole_blocks(body, kind))


def open_package(
    package: Package, body: bytes, kind: Format, note_scan: Callable[[], None]
) -> File:
    if kind is Format.ZIP:
        return File("", archive.members(package))
    if kind is Format.OFD:
        from seospider.pipelines.extract.files import ofd

        return File(ofd.title(package), ofd.content(package, note_scan))
    return File(titles.of_package(package), _office_content(package, body, kind))


def open_xml(root: Element, kind: Format) -> File:
    """A file of Office 2003."""
    from seospider.pipelines.extract.files.excel import xml_2003
    from seospider.pipelines.extract.files.word import docx

    blocks = docx.blocks_2003(root) if kind is Format.WORD_XML else xml_2003.blocks(root)
    return File(root.findtext("{*}DocumentProperties/{*}Title") or "", blocks)


def _ole_blocks(body: bytes, kind: Format) -> Iterator[TextBlock]:
    if kind is Format.XLS:
        from seospider.pipelines.extract.files.excel import xls

        return xls.blocks(body)
    from seospider.pipelines.extract.files import office
    from seospider.pipelines.extract.files.word import doc

    return doc.blocks(body) if kind is Format.DOC else office.blocks(body, "ppt")


def _office_content(package: Package, body: bytes, kind: Format) -> Iterator[TextBlock | Member]:
    if kind is Format.DOCX:
        from seospider.pipelines.extract.files.word import docx

        return docx.content(package)
    if kind is Format.XLSX and not package.main_part().endswith(".bin"):  # which is an .xlsb
        from seospider.pipelines.extract.files.excel import xlsx

        return xlsx.blocks(package)
    from seospider.pipelines.extract.files import office

    return office.blocks(body, kind.filetype)
