"""Presenting ranked pages as hits and blocks."""

from collections.abc import Sequence
from dataclasses import fields
from itertools import islice

from seospider.index.backend import IndexReader
from seospider.index.document import Document
from seospider.search.blending import BlockKind
from seospider.search.ranking import Ranked
from seospider.search.results import Block, Hit, Picture
from seospider.search.snippets import Highlighter

MOST_PICTURES = 6
MOST_DUPLICATES = 20
# An attribute of `Hit` that `Document` has too is copied from it, unless `_hit` says otherwise.
_COPIED = [field.name for field in fields(Hit) if hasattr(Document, field.name)]


def make_hits(reader: IndexReader, pages: Sequence[Ranked], highlighter: Highlighter) -> list[Hit]:
    duplicates = reader.duplicates([page.key for page in pages], MOST_DUPLICATES)
    return [_hit(page, urls, highlighter) for page, urls in zip(pages, duplicates, strict=True)]


def make_block(
    reader: IndexReader, kind: BlockKind, pages: Sequence[Ranked], highlighter: Highlighter
) -> Block:
    pictures = []
    if kind is BlockKind.PICTURES:
        pictures = _matching_pictures(pages, highlighter)
        urls = {picture.page_url for picture in pictures}
        pages = [page for page in pages if page.document.url in urls]
    return Block(kind.value, make_hits(reader, pages, highlighter), pictures)


def _matching_pictures(pages: Sequence[Ranked], highlighter: Highlighter) -> list[Picture]:
    """The first pictures whose own label matches the query."""
    found: dict[str, Picture] = {}
    for page in pages:
        for url, label in page.document.images:
            if highlighter.whole(label).marks:
                found.setdefault(url, Picture(url, label, page.document.url))
    return [*islice(found.values(), MOST_PICTURES)]


def _hit(page: Ranked, duplicates: tuple[str, ...], highlighter: Highlighter) -> Hit:
    document = page.document
    title = highlighter.whole(document.title or document.url)
    listed = "\n".join(f"{name}：{value}" for name, value in document.fields)
    snippet = highlighter.best(document.text, document.description, listed, document.aside)
    copied = {name: getattr(document, name) for name in _COPIED}
    copied |= {"title": title.text, "fields": dict(document.fields)}
    return Hit(
        **copied,
        snippet=snippet.text,
        score=page.score,
        parts=page.parts,
        highlights=snippet.marks,
        title_highlights=title.marks,
        snippet_html=snippet.html(),
        title_html=title.html(),
        duplicates=duplicates,
        pinned="pinned" in page.parts,
    )
