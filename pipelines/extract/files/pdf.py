"""PDF, through PDFium. It gives printed lines, which we join into paragraphs again."""

import re
from collections.abc import Iterator
from contextlib import closing, suppress

from pypdfium2 import PdfDocument, PdfiumError
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from seospider.core.page import TextBlock
from seospider.core.text import tidy
from seospider.pipelines.extract.unreadable import encrypted

# A line has wrapped if it is about as long as the long lines of its page. The share allows for
# an indent and for proportional type, and the least width keeps a list of names apart.
_FULL_SHARE = 0.75
_LEAST_WIDTH = 24  # columns, a Chinese character taking two
_LONGEST_PARAGRAPH = 5_000  # characters: a table without full stops must end somewhere

_WIDE = re.compile("[\u2014-\u2026\u2e80-\ud7af\uf900-\uffef\U00020000-\U0003ffff]")
# Type that is spread out to fill a line or a heading comes with a space after each character.
_SPREAD = re.compile("(?:[\\u4e00-\\u9fff][，、]? ){3,}[\\u4e00-\\u9fff]")
_SENTENCE_END = re.compile(r"[。！？.!?][”’」』）)]?$")
_ITEM_START = re.compile(
    r"[•●■◆]|[一二三四五六七八九十]+、|[（(][一二三四五六七八九十\d]{1,3}[）)]|\d{1,2}[.、．](?!\d)"
    r"|第[一二三四五六七八九十百\d]+[章节条] "
)
_PAGE_NUMBER = re.compile(r"[-—–－ ]*\d{1,4}(?: ?/ ?\d+)?[-—–－ ]*|第 ?\d+ ?页\W*(?:共 ?\d+ ?页)?")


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
    paragraph = ""
    for lines in _pages(document):
        widths = [len(line) + len(_WIDE.findall(line)) for line in lines]
        full = max(_FULL_SHARE * sorted(widths)[len(widths) * 4 // 5], _LEAST_WIDTH)
        for line, width in zip(lines, widths, strict=True):
            if paragraph and _ITEM_START.match(line):
                yield TextBlock(paragraph)
                paragraph = ""
            paragraph = _joined(paragraph, line)
            if width < full or _SENTENCE_END.search(line) or len(paragraph) > _LONGEST_PARAGRAPH:
                yield TextBlock(paragraph)
                paragraph = ""
    if paragraph:
        yield TextBlock(paragraph)


def _joined(start: str, line: str) -> str:
    unspaced = not start or _WIDE.match(start[-1]) or _WIDE.match(line)
    return start + line if unspaced else f"{start} {line}"


def _pages(document: PdfDocument) -> Iterator[list[str]]:
    """The lines of each page that has any. One broken page does not spoil the others."""
    broken, any_text = None, False
    for number in range(len(document)):
        try:
            if lines := _lines(document, number):
                any_text = True
                yield lines
        except PdfiumError as error:
            broken = error
    if broken and not any_text:
        raise broken


def _lines(document: PdfDocument, number: int) -> list[str]:
    with closing(document[number]) as page:
        text = page.get_textpage().get_text_range()
    text = _SPREAD.sub(lambda run: run[0].replace(" ", ""), text)
    lines = list(filter(None, map(tidy, text.splitlines())))
    for edge in (0, -1):  # a page number would split the sentence that runs over the page
        if lines and _PAGE_NUMBER.fullmatch(lines[edge]):
            del lines[edge]
    return lines
