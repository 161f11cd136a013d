"""From the bytes of an answer to a `Page`, whatever kind of file they are."""

from dataclasses import replace

from seospider.pipelines.markup import extract
from seospider.pipelines.page import MAX_TEXT, Page


class UnreadableError(Exception):
    """The bytes hold no text that we can get at. The message says why."""


def read(body: bytes, url: str, content_type: str) -> Page:
    if content_type and "html" not in content_type.lower():
        raise UnreadableError(f"not a page: {content_type}")
    return _within_limit(extract(body, url, content_type=content_type))


def _within_limit(page: Page) -> Page:
    room, kept = MAX_TEXT, []
    for block in page.blocks:
        kept.append(block if len(block.text) <= room else block._replace(text=block.text[:room]))
        room -= len(block.text) + 1
        if room <= 0:
            break
    return replace(page, blocks=tuple(kept))
