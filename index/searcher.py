"""From a request to a page of hits, over one commit."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seospider.index.commit import Commit
from seospider.index.copies import Copies
from seospider.index.inversion import Ints
from seospider.index.matching import Matcher, Matches
from seospider.index.priors import priors
from seospider.index.query import Query, parse
from seospider.index.reader import Reader
from seospider.index.request import Request
from seospider.index.results import Hit, Results
from seospider.index.scoring import Floats, relevance_parts
from seospider.index.snippets import Highlighter


class Ranking(NamedTuple):
    best: Ints  # the hits up to the end of the page asked for
    total: int
    matches: Matches


class Searcher:
    """Immutable, so any number of threads can share it."""

    def __init__(self, folder: Path, commit: Commit, today: datetime) -> None:
        self.reader = Reader(commit)
        self._matcher = Matcher(self.reader)
        self._copies = Copies(folder, self.reader)
        self._priors = priors(folder, self.reader.facts, today)
        self._boosts: Floats = 1 + np.sum(list(self._priors.values()), axis=0)

    def search(self, request: Request) -> Results:
        query = parse(request.query)
        best, total, matches = self.rank(query, request)
        shown = best[(request.page - 1) * request.per_page :]
        hits = self.hits(shown, query, matches)
        return Results(request.query, total, request.page, request.per_page, hits)

    def rank(self, query: Query, request: Request) -> Ranking:
        facts, matches = self.reader.facts, self._matcher.match(query)
        mask = matches.mask
        if period := request.period():
            mask &= (period[0] <= facts["published"]) & (facts["published"] <= period[1])
        if not request.address_only:
            mask &= ~facts["address_only"]
        self._copies.fold(mask, matches.votes)
        pages = np.flatnonzero(mask)
        total, count = len(pages), request.page * request.per_page
        scores = matches.relevance[pages] * self._boosts[pages]
        leading = facts["published"][pages] if request.sort == "date" else scores
        if total > count:
            contenders = leading >= np.partition(leading, -count)[-count]
            pages, scores, leading = pages[contenders], scores[contenders], leading[contenders]
        # Ties fall by digest, so that the order does not depend on how the index was built.
        order = np.lexsort((facts["digest"][pages], -scores, -leading))
        return Ranking(pages[order[:count]], total, matches)

    def hits(self, pages: Ints, query: Query, matches: Matches) -> list[Hit]:
        if not len(pages):
            return []
        highlighter = Highlighter(query)
        all_parts = relevance_parts(matches.scored, pages)
        return [
            self._hit(page, float(matches.relevance[page]), parts, highlighter)
            for page, parts in zip(pages.tolist(), all_parts, strict=True)
        ]

    def _hit(
        self, page: int, relevance: float, parts: dict[str, float], highlighter: Highlighter
    ) -> Hit:
        document = self.reader.document(page)
        title = highlighter.whole(document.title or document.url)
        snippet = highlighter.best(document.text, document.description, document.aside)
        parts |= {name: relevance * float(prior[page]) for name, prior in self._priors.items()}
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
            duplicates=tuple(
                self.reader.document(copy).url for copy in self._copies.of(page).tolist()
            ),
        )
