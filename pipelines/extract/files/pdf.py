"""PDF, through PDFium. It gives printed lines, which we join into paragraphs again."""

from collections.abc import Iterator
from contextlib import closing, suppress

from pypdfium2 import PdfDocument, PdfiumError
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from seospider.core.page import TextBlock
from seospider.pipelines.extract.files.paragraphs import paragraphs
from seospider.pipelines.extract.unreadable import encrypted, undamaged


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


def blocks(document: PdfDocument) -> Iterator[TextBlock]:
    return paragraphs(undamaged(_lines(document, number) for number in range(len(document))))


def _lines(document: PdfDocument, number: int) -> Iterator[str]:
    with closing(document[number]) as page:
        text = page.get_textpage().get_text_range()
    yield from filter(str.strip, text.splitlines())
