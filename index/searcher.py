"""From a query string to a page of hits, over one commit."""

from dataclasses import dataclass

import numpy as np

from seospider.index.commit import Commit
from seospider.index.errors import InputError
from seospider.index.inversion import Ints
from seospider.index.matching import Matcher, Matches
from seospider.index.query import parse
from seospider.index.reader import Reader
from seospider.index.results import Hit, Results
from seospider.index.scoring import Floats, relevance_parts
from seospider.index.snippets import Highlighter

MAX_PER_PAGE = 1_000


@dataclass(frozen=True, slots=True)
class Request:
    query: str
    page: int = 1
    per_page: int = 10

    def __post_init__(self) -> None:
        if self.page < 1:
            raise InputError(f"Pages are numbered from 1, so there is no page {self.page}.")
        if not 1 <= self.per_page <= MAX_PER_PAGE:
            raise InputError(f"per_page must be from 1 to {MAX_PER_PAGE}, not {self.per_page}.")


class Searcher:
    """Immutable, so any number of threads can share it."""

    def __init__(self, commit: Commit) -> None:
        self.reader = Reader(commit)
        self._matcher = Matcher(self.reader)

    def search(self, request: Request) -> Results:
        query = parse(request.query)
        matches = self._matcher.match(query)
        pages = np.flatnonzero(matches.mask)
        last = request.page * request.per_page
        best = self._best(pages, matches.relevance[pages], last)[last - request.per_page :]
        highlighter = Highlighter(query, matches.votes)
        hits = [self._hit(page, matches, highlighter) for page in best.tolist()]
        return Results(request.query, len(pages), request.page, request.per_page, hits)

    def _best(self, pages: Ints, scores: Floats, count: int) -> Ints:
        """Ties fall by digest, so the order does not depend on how the index was built."""
        if len(pages) > count:
            contenders = scores >= np.partition(scores, -count)[-count]
            pages, scores = pages[contenders], scores[contenders]
        return pages[np.lexsort((self.reader.facts["digest"][pages], -scores))[:count]]

    def _hit(self, page: int, matches: Matches, highlighter: Highlighter) -> Hit:
        document = self.reader.document(page)
        title = highlighter.whole(document.title or document.url)
        snippet = highlighter.best(document.text, document.description, document.aside)
        return Hit(
            url=document.url,
            title=title.text,
            snippet=snippet.text,
            score=float(matches.relevance[page]),
            published=document.published,
            filetype=document.filetype,
            highlights=snippet.marks,
            title_highlights=title.marks,
            snippet_html=snippet.html(),
            title_html=title.html(),
            parts=relevance_parts(matches.scored, page),
            address_only=document.address_only,
        )
