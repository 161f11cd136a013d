"""Presenting ranked pages as hits and blocks."""

import re
from collections.abc import Callable, Sequence
from dataclasses import fields
from itertools import islice
from operator import attrgetter

from seospider.core.page import fields_by_name, joined
from seospider.core.urls import path_of
from seospider.core.vocabulary import pattern
from seospider.index.backend import Description, IndexReader, Key
from seospider.index.features import Features
from seospider.search.answers import Extract
from seospider.search.clues import Clues
from seospider.search.coverage import Coverage
from seospider.search.marking import Marker
from seospider.search.passages import Choice, Found
from seospider.search.results import Block, Hit, Passage, Picture
from seospider.search.signals import Ranked
from seospider.search.snippets import SNIPPET_LENGTH, snippet_of, title_of, written
from seospider.search.steering import Kind
from seospider.search.tables import Laid

MOST_PICTURES = 6
MOST_DUPLICATES = 20
FIELDS_SHOWN, LONGEST_FIELD = 12, 120
# An attribute of `Hit` that `Features` has too is copied from it, unless `_hit` says otherwise.
_COPIED = [
    f.name for f in fields(Hit) if hasattr(Features, f.name) and f.name not in ("title", "fields")
]
_ORNAMENT = pattern("ornament", re.IGNORECASE)
_copied = attrgetter(*_COPIED)


class Presenter:
    def __init__(
        self,
        reader: IndexReader,
        describe: Callable[[Sequence[Key]], list[Description]],
        marker: Marker,
        clues: Clues,
        coverage: Coverage,
    ) -> None:
        self._reader, self._describe, self._coverage = reader, describe, coverage
        self._marker, self._clues = marker, clues

    def hits(self, pages: Sequence[Ranked]) -> list[Hit]:
        if not pages:
            return []
        if unread := [one for one in pages if one.passage is None]:
            found = Found([one.page.passages for one in unread], self._clues)
            for one, passage in zip(unread, found.best(SNIPPET_LENGTH), strict=True):
                one.passage = passage
        choices = [one.passage for one in pages if one.passage]
        return [*map(self._hit, pages, self._describe([one.key for one in pages]), choices)]

    def block(self, kind: Kind, pages: Sequence[Ranked]) -> Block:
        pictures = []
        if kind is Kind.PICTURES:
            pictures = self._matching_pictures(pages)
            urls = {picture.page_url for picture in pictures}
            pages = [one for one in pages if one.page.url in urls]
        return Block(kind.value, self.hits(pages), pictures)

    def passage(self, extract: Extract, *, with_tables: bool = False) -> Passage:
        """`with_tables` writes the rows of a table as Markdown."""
        page = extract.source.page
        pieces = [written(page.passages, *span) for span in extract.spans]
        text = "\n".join(pieces)
        text_html = self._marker.whole(text).html()
        if extract.has_rows:
            [document] = self._reader.documents([extract.source.key])
            laid = Laid(document, page.passages, extract.spans, pieces)
            text, text_html = laid.markdown() if with_tables else text, laid.html(self._marker)
        return Passage(
            text=text,
            heading=written(page.passages, *extract.heading) if extract.heading else "",
            url=page.url,
            title=page.title or written(page.passages, 0, page.passages.title_end),
            published=page.published,
            score=round(extract.score, 4),
            site_name=page.site_name,
            column=page.column,
            category=page.category,
            fields=fields_by_name(page.fields, page.lists),
            text_html=text_html,
        )

    def _matching_pictures(self, pages: Sequence[Ranked]) -> list[Picture]:
        """The first pictures whose own label matches the query, if that has a subject."""
        found: dict[str, Picture] = {}
        for document in self._reader.documents(page.key for page in pages):
            for url, label in document.images:
                is_wanted = self._marker.is_blank or self._marker.whole(label).marks
                if is_wanted and not self._is_an_ornament(f"{label} {path_of(url)}"):
                    found.setdefault(url, Picture(url, label, document.url))
        return [*islice(found.values(), MOST_PICTURES)]

    def _is_an_ornament(self, name: str) -> bool:
        """Whether the picture is decorative, by its name, and the query does not ask for it."""
        found = _ORNAMENT.findall(name)
        return bool(found) and not self._marker.whole(" ".join(found)).marks

    def _hit(self, ranked: Ranked, described: Description, choice: Choice) -> Hit:
        page = ranked.page
        title = title_of(page.passages, self._marker)
        snippet = snippet_of(page.passages, choice, self._marker)
        return Hit(
            **dict(zip(_COPIED, _copied(page), strict=True)),
            title=title.text,
            fields=(named := fields_by_name(page.fields, page.lists)),
            fields_html={
                name: self._marker.whole(_shortened(joined(values))).html()
                for name, values in islice(named.items(), FIELDS_SHOWN)
            },
            snippet=snippet.text,
            score=ranked.score,
            parts={} if described.parts is None else described.parts | ranked.signals,
            highlights=snippet.marks,
            title_highlights=title.marks,
            snippet_html=snippet.html(),
            title_html=title.html(),
            duplicates=described.duplicates,
            pinned="pinned" in ranked.signals,
            missing=self._coverage.missing(ranked.met),
        )


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_FIELD else f"{text[: LONGEST_FIELD - 1]}…"
