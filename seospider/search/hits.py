"""Presenting ranked pages as hits and blocks."""

from collections.abc import Sequence
from dataclasses import fields
from itertools import islice

from seospider.index.backend import IndexReader, Matches
from seospider.index.document import Document
from seospider.search.coverage import Coverage
from seospider.search.ranking import Ranked
from seospider.search.results import Block, Hit, Picture
from seospider.search.snippets import Highlighter
from seospider.search.steering import Kind

MOST_PICTURES = 6
MOST_DUPLICATES = 20
# An attribute of `Hit` that `Document` has too is copied from it, unless `_hit` says otherwise.
_COPIED = [field.name for field in fields(Hit) if hasattr(Document, field.name)]


class Presenter:
    def __init__(
        self,
        reader: IndexReader,
        matches: Matches,
        highlighter: Highlighter,
        coverage: Coverage,
        *,
        with_parts: bool,
    ) -> None:
        self._reader, self._highlighter, self._coverage = reader, highlighter, coverage
        self._matches, self._with_parts = matches, with_parts

    def hits(self, pages: Sequence[Ranked]) -> list[Hit]:
        keys = [page.key for page in pages]
        duplicates = self._reader.duplicates(keys, MOST_DUPLICATES)
        documents, missing = self._reader.documents(keys), self._coverage.missing(keys)
        parts = self._parts(pages) if self._with_parts else ({} for _ in pages)
        return list(map(self._hit, pages, documents, parts, duplicates, missing))

    def _parts(self, pages: Sequence[Ranked]) -> list[dict[str, float]]:
        explained = self._matches.explain([page.key for page in pages])
        return [parts | page.signals for parts, page in zip(explained, pages, strict=True)]

    def block(self, kind: Kind, pages: Sequence[Ranked]) -> Block:
        pictures = []
        if kind is Kind.PICTURES:
            pictures = self._matching_pictures(pages)
            urls = {picture.page_url for picture in pictures}
            pages = [one for one in pages if one.page.url in urls]
        return Block(kind.value, self.hits(pages), pictures)

    def _matching_pictures(self, pages: Sequence[Ranked]) -> list[Picture]:
        """The first pictures whose own label matches the query, if that has a subject."""
        found: dict[str, Picture] = {}
        for document in self._reader.documents(page.key for page in pages):
            for url, label in document.images:
                if self._highlighter.is_blank or self._highlighter.whole(label).marks:
                    found.setdefault(url, Picture(url, label, document.url))
        return [*islice(found.values(), MOST_PICTURES)]

    def _hit(
        self,
        page: Ranked,
        document: Document,
        parts: dict[str, float],
        duplicates: tuple[str, ...],
        missing: tuple[str, ...],
    ) -> Hit:
        highlighter = self._highlighter
        title = highlighter.whole(document.title or document.url)
        listed = "\n".join(f"{name}：{value}" for name, value in document.fields)
        snippet = highlighter.best(
            title, document.text, document.description, listed, document.side_text
        )
        copied = {name: getattr(document, name) for name in _COPIED}
        copied |= {"title": title.text, "fields": dict(document.fields)}
        return Hit(
            **copied,
            snippet=snippet.text,
            score=page.score,
            parts=parts,
            highlights=snippet.marks,
            title_highlights=title.marks,
            snippet_html=snippet.html(),
            title_html=title.html(),
            duplicates=duplicates,
            pinned="pinned" in page.signals,
            missing=missing,
        )
