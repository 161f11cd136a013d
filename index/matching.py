"""Which pages answer a query, and how relevant each is."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

import ada_url
import numpy as np
from numpy.typing import NDArray

from seospider.index.document import Field, Zone
from seospider.index.query import Atom, Kind, Query
from seospider.index.reader import Reader
from seospider.index.scoring import Floats, Scored, Scorer, zones_of
from seospider.index.terms import VOTES_FOR_A_HIT, Shape, Term, terms_of, title_quorum
from seospider.index.text import fold, tokens

Mask = NDArray[np.bool_]
Votes = NDArray[np.int16]

_ON_THE_PAGE = (Zone.TITLE, Zone.CONTENT, Zone.KEYWORDS, Zone.ASIDE)
_SCORED_KINDS = (Kind.TEXT, Kind.PHRASE, Kind.TITLE)
# People ask for doc and mean any Word file.
_FILETYPES = {
    "doc": ("doc", "docx", "wps"),
    "xls": ("xls", "xlsx"),
    "ppt": ("ppt", "pptx"),
    "htm": ("html",),
}


@dataclass(frozen=True, slots=True)
class Matches:
    mask: Mask
    votes: Votes  # how much of the loose text each page has
    relevance: Floats
    scored: dict[Term, Scored]


class Matcher:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._scorer = Scorer(reader)

    def match(self, query: Query) -> Matches:
        votes = terms_of(query.text)
        collected = self._collect(votes)
        mask = (
            collected >= VOTES_FOR_A_HIT if query.text else self._reader.live & bool(query.required)
        )
        for group in query.required:
            mask &= np.logical_or.reduce([self._wanted(atom) for atom in group])
            for atom in group:
                if atom.kind in _SCORED_KINDS:
                    votes = terms_of(atom.text) | votes
        for atom in query.excluded:
            mask &= ~self._having(atom, _ON_THE_PAGE)
        scored = {term: self._scorer.score(term) for term in votes}
        relevance = np.zeros(len(mask))
        for one in scored.values():
            np.add.at(relevance, one.pages, one.scores)
        return Matches(mask, collected, relevance, scored)

    def _collect(self, votes: dict[Term, int]) -> Votes:
        collected, in_title = np.zeros((2, len(self._reader.live)), np.int16)
        characters = [term for term in votes if term.shape is Shape.CHARACTER]
        needed = title_quorum(len(characters))
        for term, count in votes.items():
            if count:
                collected[self._scorer.score(term).pages] += count
        for term in characters if len(characters) >= needed else ():
            in_title[self._scorer.score(term).titles] += 1
        total: Votes = collected + ((in_title >= needed) & (collected < VOTES_FOR_A_HIT))
        return total

    def _wanted(self, atom: Atom) -> Mask:
        if atom.kind is Kind.TEXT:
            return self._collect(terms_of(atom.text)) >= VOTES_FOR_A_HIT
        return self._having(atom, (*_ON_THE_PAGE, Zone.ANCHORS))

    def _having(self, atom: Atom, zones: Container[Zone]) -> Mask:
        match atom.kind:
            case Kind.SITE:
                return self._on_site(atom.text)
            case Kind.FILETYPE:
                asked = fold(atom.text).lstrip(".")
                kinds = _FILETYPES.get(asked, (asked,))
                either: Mask = np.logical_or.reduce([self._facet(f"filetype:{k}") for k in kinds])
                return either
            case Kind.ADDRESS:
                return self._phrase(unquote(atom.text), [Zone.ADDRESS])
            case Kind.TITLE:
                return self._phrase(atom.text, [Zone.TITLE])
            case _:
                return self._phrase(atom.text, zones)

    def _phrase(self, text: str, zones: Container[Zone]) -> Mask:
        wanted = tuple(tokens(fold(text)))
        found = self._reader.phrase(wanted) if wanted else np.empty(0, np.int64)
        allowed = np.array([zone in zones for zone in Zone])
        return self._reader.pages_of(found[allowed[zones_of(found)]])

    def _facet(self, facet: str) -> Mask:
        return self._reader.pages_of(self._reader.occurrences(Field.FACETS, facet))

    def _on_site(self, typed: str) -> Mask:
        """`site:` takes a domain, a host and port, or a pasted address with a path."""
        with suppress(ValueError):
            url = ada_url.URL(typed if "://" in typed else f"http://{typed.lstrip('*.')}")
            mask = self._facet(f"site:{url.host}")
            if url.pathname != "/":
                mask &= self._phrase(unquote(url.host + url.pathname), [Zone.ADDRESS])
            return mask
        return np.zeros_like(self._reader.live)
