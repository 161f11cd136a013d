"""PDF, through PDFium. It gives printed lines, which we join into paragraphs again."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import islice

from pypdfium2 import PdfDocument, PdfiumError
from pypdfium2.raw import (
    FORMTYPE_ACRO_FORM,
    FPDF_ERR_PASSWORD,
    FPDF_ERR_SECURITY,
    FPDF_PAGEOBJ_IMAGE,
)

from seospider.core.page import Role, TextBlock
from seospider.pipelines.extract.files.paragraphs import paragraphs
from seospider.pipelines.extract.unreadable import encrypted, undamaged

_BARE = 50  # characters on a page: its number, and the name of the scanning app
_PICTURED = 0.2  # of a page's area; a logo or a seal takes less
_OUTLINES = 100  # objects; the rules of an empty form are fewer
_UNDECODED = re.compile("[\xa1-\xff]{4}")  # no Western word has so many accents in a row
_BROKEN_WORD = re.compile(r"([^\W\d]{1,40})[\x02\ufffe](\w+)")  # PDFium's marks for a line's hyphen


def load(body: bytes) -> PdfDocument:
    try:
        document = PdfDocument(body)
    except PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise encrypted() from error
        raise
    if document.get_formtype() == FORMTYPE_ACRO_FORM:
        document.init_forms()
    return document


def title(document: PdfDocument) -> str:
    """The title property. Some writers put GBK there, which PDFium decodes as Latin letters."""
    with suppress(UnicodeError):
        text = str(document.get_metadata_value("Title"))
        return text.encode("latin-1").decode("gb18030") if _UNDECODED.search(text) else text
    return ""


def properties(document: PdfDocument) -> Iterator[str]:
    with suppress(UnicodeError):
        yield from document.get_metadata_dict().values()


def blocks(document: PdfDocument, note_scan: Callable[[], None]) -> Iterator[TextBlock]:
    """The paragraphs of a PDF. `note_scan` is called for each page that only OCR can read.

    A hyphen at the end of a line may be the word's own, as in self-funded. Unless the page has
    the word whole elsewhere, the text keeps the hyphen, and the whole word is indexed beside it.
    """
    whole_words: dict[str, None] = {}

    def lines_of(number: int) -> Iterator[str]:
        lines = _lines(document, number)
        text = "\n".join(lines).lower()

        def mended(broken: re.Match[str]) -> str:
            if (whole := "".join(broken.groups())).lower() in text:
                return whole
            whole_words[whole] = None
            return "-".join(broken.groups())

        is_broken = "\x02" in text or "\ufffe" in text
        yield from (_BROKEN_WORD.sub(mended, line) for line in lines) if is_broken else lines
        if _is_scan(document, number, lines):
            note_scan()

    yield from paragraphs(undamaged(map(lines_of, range(len(document)))))
    if whole_words:
        yield TextBlock(" ".join(whole_words), Role.ASIDE)


def scanned_pages(document: PdfDocument) -> Iterator[int]:
    for number in range(len(document)):
        with suppress(PdfiumError):
            if _is_scan(document, number, _lines(document, number)):
                yield number


def _is_scan(document: PdfDocument, number: int, lines: list[str]) -> bool:
    """Whether the page is a picture, or has its characters drawn as outlines."""
    if sum(map(len, lines)) >= _BARE:
        return False
    with closing(document[number]) as page:
        objects = list(islice(page.get_objects(), _OUTLINES))
        width, height = page.get_size()
        bounds = (each.get_bounds() for each in objects if each.type == FPDF_PAGEOBJ_IMAGE)
        pictured = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
        return bool(len(objects) == _OUTLINES or pictured > _PICTURED * width * height)


def _lines(document: PdfDocument, number: int) -> list[str]:
    if document.formenv:  # what is filled in becomes part of the page
        with closing(document[number]) as page, suppress(PdfiumError):
            page.flatten()
    with closing(document[number]) as page:
        text = page.get_textpage().get_text_range()
    return list(filter(str.strip, text.splitlines()))
