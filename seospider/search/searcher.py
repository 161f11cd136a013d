"""From a request to a page of hits, over one commit."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np

from seospider.core.arrays import Ints
from seospider.core.text import fingerprint
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.document import Document
from seospider.index.query.request import Request
from seospider.index.query.syntax import Query, parse
from seospider.index.spelling.completion import Completer
from seospider.index.spelling.correction import Corrector
from seospider.index.whoosh.commit import Commit
from seospider.index.whoosh.duplicates import Duplicates
from seospider.index.whoosh.matching import Matcher, Matches
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.priors import priors
from seospider.index.whoosh.scoring import Floats
from seospider.search import blending
from seospider.search.blending import Ranked
from seospider.search.hits import HitMaker
from seospider.search.results import Block, Facets, Results

MOST_FACETS = 10


class Ranking(NamedTuple):
    best: Ints  # the hits up to the end of the page asked for
    all: Ranked
    matches: Matches


class Searcher:
    """Immutable, so any number of threads can share it."""

    def __init__(self, folder: Path, commit: Commit, lexicon: Lexicon, today: datetime) -> None:
        self.reader, self.lexicon, self._today = MultiReader(commit), lexicon, today
        self._matcher = Matcher(self.reader, lexicon)
        self._duplicates = Duplicates(folder, self.reader)
        page_priors = priors(folder, self.reader.doc_values, today)
        self._boosts: Floats = 1 + np.sum(list(page_priors.values()), axis=0)
        self._maker = HitMaker(self.reader, self._duplicates, page_priors, self._boosts)
        self._corrector = Corrector(self.reader, lexicon)
        self.complete = Completer(self.reader, lexicon.segmenter, self._boosts).complete

    def search(self, request: Request) -> Results:
        results = self.search_as_typed(request)
        correction = self._corrector.correct(
            request.query, lambda query: self._match(parse(query), request).mask
        )
        if correction is None:
            return results
        if correction.clear and not results.total:
            results = self.search_as_typed(replace(request, query=correction.query))
            results = replace(results, query=request.query, corrected=True)
        return replace(results, suggestion=correction.query)

    def search_as_typed(self, request: Request) -> Results:
        query = parse(request.query)
        ranking = self.rank(query, request)
        shown = ranking.best[(request.page - 1) * request.per_page :]
        hits = self._maker.hits(shown, ranking.matches)
        blocks = self._blocks(query, request, ranking)
        total = len(ranking.all.pages)
        return Results(request.query, total, request.page, request.per_page, hits, blocks)

    def _match(self, query: Query, request: Request) -> Matches:
        matches = self._matcher.match(query.narrowed(request.site, request.filetype))
        doc_values, mask = self.reader.doc_values, matches.mask
        if period := request.period():
            mask &= (period[0] <= doc_values["published"]) & (doc_values["published"] <= period[1])
        if not request.address_only:
            mask &= ~doc_values["address_only"]
        if not request.forbidden:
            mask &= ~doc_values["forbidden"]
        return matches

    def rank(self, query: Query, request: Request) -> Ranking:
        doc_values, matches = self.reader.doc_values, self._match(query, request)
        self._duplicates.collapse(matches.mask, matches.votes)
        pages = np.flatnonzero(matches.mask)
        pages, scores = ranked = Ranked(pages, matches.relevance[pages] * self._boosts[pages])
        count = request.page * request.per_page
        leading = doc_values["published"][pages] if request.sort == "date" else scores
        if len(pages) > count:
            contenders = leading >= np.partition(leading, -count)[-count]
            pages, scores, leading = pages[contenders], scores[contenders], leading[contenders]
        # Ties fall by address, so that the order does not depend on how the index was built.
        order = np.lexsort((doc_values["url"][pages], -scores, -leading))
        return Ranking(pages[order[:count]], ranked, matches)

    def _blocks(self, query: Query, request: Request, ranking: Ranking) -> list[Block]:
        if not query.text or request.page > 1 or request.sort == "date":
            return []
        subject, asked = blending.subject_of(query.text)
        if asked:
            ranking = self.rank(replace(query, text=subject), request)
        chosen = blending.choose_blocks(self.reader, subject, asked, ranking.all, self._today)
        blocks = (self._maker.block(kind, pages, ranking.matches) for kind, pages in chosen)
        return [block for block in blocks if block.hits]

    def facets(self, request: Request) -> Facets:
        pages = self.rank(parse(request.query), request).all.pages

        def commonest(column: str) -> list[tuple[Document, int]]:
            _, firsts, counts = np.unique(
                self.reader.doc_values[column][pages], return_index=True, return_counts=True
            )
            order = np.argsort(-counts, kind="stable")[:MOST_FACETS]
            return [(self.reader.document(pages[firsts[n]]), int(counts[n])) for n in order]

        return Facets(
            sites={urlsplit(document.url).netloc: count for document, count in commonest("site")},
            filetypes={document.filetype: count for document, count in commonest("filetype")},
        )

    def page_of(self, url: str) -> int | None:
        found = np.flatnonzero(
            (self.reader.doc_values["url"] == fingerprint(url)) & self.reader.live
        )
        return int(found[0]) if len(found) else None
