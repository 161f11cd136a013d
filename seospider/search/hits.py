"""Dressing the pages that a query found as hits."""

from collections.abc import Mapping
from itertools import islice

import numpy as np

from seospider.core.arrays import Ints
from seospider.index.whoosh.duplicates import Duplicates
from seospider.index.whoosh.matching import Matches
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.scoring import Floats, relevance_parts
from seospider.search.blending import BlockKind
from seospider.search.results import Block, Hit, Picture
from seospider.search.snippets import Highlighter

MOST_PICTURES = 6


class HitMaker:
    def __init__(
        self, reader: MultiReader, copies: Duplicates, priors: Mapping[str, Floats], boosts: Floats
    ) -> None:
        self._reader, self._duplicates, self._priors, self._boosts = reader, copies, priors, boosts

    def hits(self, pages: Ints, matches: Matches) -> list[Hit]:
        if not len(pages):
            return []
        highlighter = Highlighter(matches.query, matches.marked)
        return [
            self._hit(page, float(matches.relevance[page]), parts, highlighter)
            for page, parts in zip(
                pages.tolist(), relevance_parts(matches.scored, pages), strict=True
            )
        ]

    def block(self, kind: BlockKind, pages: Ints, matches: Matches) -> Block:
        if kind is not BlockKind.PICTURES:
            return Block(kind.value, self.hits(pages, matches))
        pictures = dict(islice(self._pictures(pages, matches).items(), MOST_PICTURES))
        pictured = np.array([*dict.fromkeys(pictures.values())], np.int64)
        return Block(kind.value, self.hits(pictured, matches), [*pictures])

    def _pictures(self, pages: Ints, matches: Matches) -> dict[Picture, int]:
        """The pictures whose own label matches, each with its page."""
        highlighter = Highlighter(matches.query, matches.marked)
        found: dict[str, tuple[Picture, int]] = {}
        for page in pages.tolist():
            document = self._reader.document(page)
            for url, label in document.images:
                if highlighter.whole(label).marks:
                    found.setdefault(url, (Picture(url, label, document.url), page))
        return dict(found.values())

    def _hit(
        self, page: int, relevance: float, parts: dict[str, float], highlighter: Highlighter
    ) -> Hit:
        document = self._reader.document(page)
        title = highlighter.whole(document.title or document.url)
        snippet = highlighter.best(document.text, document.description, document.aside)
        parts["synonyms"] = round(relevance - sum(parts.values()), 9)
        parts |= {name: relevance * float(prior[page]) for name, prior in self._priors.items()}
        copies = map(self._reader.document, self._duplicates.of(page).tolist())
        return Hit(
            url=document.url,
            title=title.text,
            snippet=snippet.text,
            score=relevance * float(self._boosts[page]),
            published=document.published,
            filetype=document.filetype,
            highlights=snippet.marks,
            title_highlights=title.marks,
            snippet_html=snippet.html(),
            title_html=title.html(),
            parts={name: part for name, part in parts.items() if part},
            address_only=document.address_only,
            duplicates=tuple(copy.url for copy in copies),
            has_snapshot=document.has_snapshot,
        )
