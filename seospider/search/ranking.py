"""The final ranking, which is the same for every back end.

A back end scores all the matches by what it holds for every page. Only its leading candidates
come here, so this is the place for whatever needs a stored page or the query as a whole.
"""

from collections.abc import Sequence
from typing import NamedTuple

from seospider.index.backend import Candidate, IndexReader, Key, Matches
from seospider.index.document import Document
from seospider.index.query.request import Request


class Ranked(NamedTuple):
    key: Key
    document: Document
    score: float
    parts: dict[str, float]  # they add up to `score`


def rank(reader: IndexReader, matches: Matches, request: Request) -> list[Ranked]:
    """The page of results that the request asks for, in order."""
    leading = matches.top(request.page * request.per_page, request.sort)
    return load(reader, matches, leading[(request.page - 1) * request.per_page :])


def load(reader: IndexReader, matches: Matches, candidates: Sequence[Candidate]) -> list[Ranked]:
    """The candidates with their stored pages and the parts of their scores."""
    if not candidates:
        return []
    keys, scores = zip(*candidates, strict=True)
    return list(map(Ranked, keys, reader.documents(keys), scores, matches.explain(keys)))
