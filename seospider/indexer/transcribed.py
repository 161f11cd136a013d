"""A page with the text that OCR has found in its pictures."""

from collections.abc import Iterable
from dataclasses import replace

from seospider.core.page import Origin, Page, TextBlock
from seospider.store import Store


def retranscribe(store: Store, id_: int) -> bool:
    """Bring a stored page up to date with the transcripts of its scans. False if there is none."""
    if page := store.pages.get(id_):
        store.pages.save(id_, with_text(page, map(store.scans.text_at, page.scans)))
    return page is not None


def takes_text(page: Page) -> bool:
    """Whether OCR text may be added: not to a noindex page, nor to text that user code has set."""
    return "noindex" not in page.robots and "text" not in page.overridden


def with_text(page: Page, texts: Iterable[str]) -> Page:
    if not takes_text(page):
        return page
    own = [block for block in page.blocks if block.origin is not Origin.OCR]
    lines = (line for text in texts for line in text.splitlines())
    return replace(page, blocks=(*own, *(TextBlock(line, origin=Origin.OCR) for line in lines)))
