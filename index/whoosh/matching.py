"""Which pages answer a query, and how relevant each is."""

from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

import ada_url
import numpy as np
from numpy.typing import NDArray

from seospider.core.text import fold, tokens
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.document import Field, Zone
from seospider.index.query.syntax import Atom, AtomKind, Query
from seospider.index.query.terms import VOTES_FOR_A_HIT, Shape, Term, terms_of, title_quorum
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.scoring import Floats, Scored, Scorer, zones_of

Mask = NDArray[np.bool_]
Votes = NDArray[np.int16]

SYNONYM = 0.85  # what a synonym is worth, so that the word as typed goes first
_ON_THE_PAGE = (Zone.TITLE, Zone.CONTENT, Zone.KEYWORDS, Zone.ASIDE)
_SCORED_KINDS = (AtomKind.TEXT, AtomKind.PHRASE, AtomKind.TITLE)
# People ask for doc and mean any Word file.
_FILETYPES = {
    "doc": ("doc", "docx", "wps"),
    "xls": ("xls", "xlsx"),
    "ppt": ("ppt", "pptx"),
    "htm": ("html",),
}


@dataclass(frozen=True, slots=True)
class Matches:
    query: Query
    mask: Mask
    votes: Votes  # how much of the loose text each page has
    relevance: Floats
    scored: dict[Term, Scored]  # the terms as typed; relevance beyond theirs is a synonym's
    marked: dict[Term, int]  # the loose terms and their synonyms, with their votes


class Matcher:
    def __init__(self, reader: MultiReader, lexicon: Lexicon) -> None:
        self._reader, self._lexicon = reader, lexicon
        self._scorer = Scorer(reader)

    def match(self, query: Query) -> Matches:
        atoms = [atom for group in query.required for atom in group if atom.kind in _SCORED_KINDS]
        fixed = {term: 0 for atom in atoms for terms in self._readings(atom) for term in terms}
        pasted = (tuple(tokens(fold(atom.verbatim))) for atom in query.excluded if atom.verbatim)
        fixed |= {Term(Shape.CHARACTER, row): 0 for row in pasted}
        typed = terms_of(query.text, self._lexicon)
        scored = {term: self._scorer.score(term) for term in fixed | typed}
        votes, relevance, marked = self._collect(typed), self._sum(scored.values()), dict(typed)
        for paraphrase in self._lexicon.paraphrases(query.text):
            terms = terms_of(paraphrase, self._lexicon)
            others = [self._scorer.score(term) for term in fixed | terms]
            # Scaled, so that a long synonym does not outweigh the short word that was typed.
            scale = SYNONYM * sum(s.weight for s in scored.values()) / sum(s.weight for s in others)
            relevance = np.maximum(relevance, scale * self._sum(others))
            votes = np.maximum(votes, self._collect(terms))
            marked = terms | marked
        mask = votes >= VOTES_FOR_A_HIT if query.text else self._reader.live & bool(query.required)
        for group in query.required:
            mask &= np.logical_or.reduce([self._wanted(atom) for atom in group])
        for atom in query.excluded:
            mask &= ~self._having(atom, _ON_THE_PAGE) | self._phrase(atom.verbatim, _ON_THE_PAGE)
        for atom in atoms:
            for terms in self._readings(atom) if atom.kind is AtomKind.TEXT else ():
                marked |= terms
        return Matches(query, mask, votes, relevance, scored, marked)

    def _readings(self, atom: Atom) -> list[dict[Term, int]]:
        """Its terms as typed, and with synonyms unless it is to match exactly."""
        others = self._lexicon.paraphrases(atom.text) if atom.kind is AtomKind.TEXT else []
        return [terms_of(text, self._lexicon) for text in (atom.text, *others)]

    def _sum(self, terms: Iterable[Scored]) -> Floats:
        relevance = np.zeros(len(self._reader.live))
        for scored in terms:
            np.add.at(relevance, scored.pages, scored.scores)
        return relevance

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
        if atom.kind is AtomKind.TEXT:
            votes: Votes = np.maximum.reduce([*map(self._collect, self._readings(atom))])
            return votes >= VOTES_FOR_A_HIT
        return self._having(atom, (*_ON_THE_PAGE, Zone.ANCHORS))

    def _having(self, atom: Atom, zones: Container[Zone]) -> Mask:
        match atom.kind:
            case AtomKind.SITE:
                return self._on_site(atom.text)
            case AtomKind.FILETYPE:
                asked = fold(atom.text).lstrip(".")
                kinds = _FILETYPES.get(asked, (asked,))
                either: Mask = np.logical_or.reduce([self._facet(f"filetype:{k}") for k in kinds])
                return either
            case AtomKind.ADDRESS:
                return self._phrase(unquote(atom.text), [Zone.ADDRESS])
            case AtomKind.TITLE:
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
