"""PDF, through PDFium. It gives printed lines, which we join into paragraphs again."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import islice

from pypdfium2 import PdfDocument, PdfiumError
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY, FPDF_PAGEOBJ_IMAGE

from seospider.core.page import TextBlock
from seospider.pipelines.extract.files.paragraphs import paragraphs
from seospider.pipelines.extract.unreadable import encrypted, undamaged

_BARE = 50  # characters on a page: its number, and the name of the scanning app
_PICTURED = 0.2  # of a page's area; a logo or a seal takes less
_OUTLINES = 100  # objects; the rules of an empty form are fewer


def load(body: bytes) -> PdfDocument:
    try:
        return PdfDocument(body)
    except PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise encrypted() from error
        raise


def title(document: PdfDocument) -> str:
    with suppress(UnicodeError):
        return str(document.get_metadata_value("Title"))
    return ""


def properties(document: PdfDocument) -> Iterator[str]:
    with suppress(UnicodeError):
        yield from document.get_metadata_dict().values()


def blocks(document: PdfDocument, note_scan: Callable[[], None]) -> Iterator[TextBlock]:
    """`note_scan` is called for each page that only OCR can read."""

    def lines_of(number: int) -> Iterator[str]:
        yield from (lines := _lines(document, number))
        if _is_scan(document, number, lines):
            note_scan()

    return paragraphs(undamaged(map(lines_of, range(len(document)))))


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
    with closing(document[number]) as page:
        text = page.get_textpage().get_text_range()
    return list(filter(str.strip, text.splitlines()))
