"""From the bytes of a response to a `Page`, whatever kind of file they are."""

import re
from collections.abc import Iterable
from dataclasses import replace

from seospider.core.decoding import decode
from seospider.core.page import MAX_TEXT, Page, TextBlock
from seospider.core.text import tidy
from seospider.pipelines.extract.files import open_file, page_in_archive
from seospider.pipelines.extract.filetype import Format, format_of, unpadded
from seospider.pipelines.extract.html import extract
from seospider.pipelines.extract.unreadable import (
    NotADocumentError,
    UnreadableError,
    damaged_on_error,
)

__all__ = ["NotADocumentError", "UnreadableError", "read"]


def read(body: bytes, url: str, content_type: str) -> Page:
    """Raises `UnreadableError` or `NotADocumentError` if the bytes give no page."""
    kind = format_of(body, content_type)
    if kind is Format.MHT:
        body, content_type = page_in_archive(unpadded(body))
    if kind in (Format.HTML, Format.MHT):
        page = extract(body, url, content_type=content_type)
        return replace(page, blocks=_within_limit(page.blocks))
    if kind is Format.TXT:
        lines = re.finditer(r"[^\r\n]+", decode(body, content_type, url)[1])
        blocks = (TextBlock(text) for line in lines if (text := tidy(line[0])))
        return Page(blocks=_within_limit(blocks), filetype="txt")
    return _read_file(unpadded(body), kind)


def _read_file(body: bytes, kind: Format) -> Page:
    with damaged_on_error(), open_file(body, kind) as file:
        blocks = _within_limit(file.blocks)
    if not blocks:
        raise UnreadableError("scanned or blank: it holds no text")
    filetype = "doc" if kind is Format.RTF else kind.name.lower()
    return Page(title=file.title, blocks=blocks, filetype=filetype)


def _within_limit(blocks: Iterable[TextBlock]) -> tuple[TextBlock, ...]:
    """The readers are lazy, so what is not taken here is not read."""
    room, kept = MAX_TEXT, []
    for block in blocks:
        kept.append(block if len(block.text) <= room else block._replace(text=block.text[:room]))
        room -= len(block.text) + 1
        if room <= 0:
            break
    return tuple(kept)
