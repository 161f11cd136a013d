"""Which reader a file goes to."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from seospider.core.page import TextBlock
from seospider.pipelines.extract.files import archive, properties
from seospider.pipelines.extract.files.package import Member, Package
from seospider.pipelines.extract.files.xml import Element
from seospider.pipelines.extract.filetype import Format

_OFD_HIDING = re.compile(rb"""\sVisible\s*=\s*["'](?:false|0)["']""")


class File(NamedTuple):
    title: str  # from the file's properties
    content: Iterator[TextBlock | Member]  # lazy
    properties: Iterable[str] = ()  # lazy too: the author's name, remarks and the like


@contextmanager
def open_binary(
    body: bytes, kind: Format, note_scan: Callable[[], None], *, with_hidden: bool
) -> Iterator[File]:
    """A PDF, an RTF or a file of Office 97, which can be read until the context ends."""
    if kind is Format.PDF:
        from seospider.pipelines.extract.files import pdf

        with closing(pdf.load(body)) as document:
            yield File(
                pdf.title(document), pdf.blocks(document, note_scan), pdf.properties(document)
            )
    elif kind is Format.RTF:
        from seospider.pipelines.extract.files.word import rtf

        yield File("", rtf.blocks(body, with_hidden=with_hidden))
    else:
        blocks = _ole_blocks(body, kind, with_hidden)
        yield File(properties.title_of_ole(body), blocks, properties.of_ole(body))


def open_package(
    package: Package, body: bytes, kind: Format, note_scan: Callable[[], None], *, with_hidden: bool
) -> File:
    if kind is Format.ZIP:
        return File("", archive.members(package))
    if kind is Format.OFD:
        from seospider.pipelines.extract.files import ofd

        content = ofd.content(_unhidden_ofd(package) if with_hidden else package, note_scan)
        return File(ofd.title(package), content)
    content = _office_content(package, body, kind, with_hidden)
    return File(properties.title_of_package(package), content, properties.of_package(package))


def open_xml(root: Element, kind: Format, *, with_hidden: bool) -> File:
    """Open an Office 2003 XML file."""
    from seospider.pipelines.extract.files.excel import xml_2003
    from seospider.pipelines.extract.files.word import docx

    blocks = docx.blocks_2003 if kind is Format.WORD_XML else xml_2003.blocks
    return File(
        root.findtext("{*}DocumentProperties/{*}Title") or "",
        blocks(root, with_hidden=with_hidden),
        (one.text or "" for one in root.iterfind("{*}DocumentProperties/*")),
    )


def _unhidden_ofd(package: Package) -> Package:
    parts = (one for one in package.members() if one.name.lower().endswith(".xml"))
    return Package(
        package.repacked({one.name: _OFD_HIDING.sub(b"", one.unpack()) for one in parts})
    )


def _ole_blocks(body: bytes, kind: Format, with_hidden: bool) -> Iterator[TextBlock]:
    if kind is Format.XLS:
        from seospider.pipelines.extract.files.excel import xls

        return xls.blocks(body, with_hidden=with_hidden)
    from seospider.pipelines.extract.files import office, slides
    from seospider.pipelines.extract.files.word import doc

    if kind is Format.DOC:
        return doc.blocks(body, with_hidden=with_hidden)
    return office.blocks(body if with_hidden else slides.shown_ppt(body), "ppt")


def _office_content(
    package: Package, body: bytes, kind: Format, with_hidden: bool
) -> Iterator[TextBlock | Member]:
    if kind is Format.DOCX:
        from seospider.pipelines.extract.files.word import docx

        return docx.content(package, with_hidden=with_hidden)
    if kind is Format.XLSX and not package.main_part().endswith(".bin"):  # which is an .xlsb
        from seospider.pipelines.extract.files.excel import xlsx

        return xlsx.blocks(package, with_hidden=with_hidden)
    from seospider.pipelines.extract.files import office, opendocument, slides

    if not with_hidden and kind is not Format.XLSX:  # anydoc leaves out what an .xlsb hides
        body = (slides.shown_pptx if kind is Format.PPTX else opendocument.shown)(package, body)
    return office.blocks(body, kind.filetype)
