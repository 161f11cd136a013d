"""Planning: from a parsed query to what a back end matches and scores."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from seospider.core.personal_data import ungrouped
from seospider.core.text import fold, tokens
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.document import Zone
from seospider.index.query.conditions import (
    EVERYTHING,
    NOTHING,
    Condition,
    LooseText,
    Not,
    Phrase,
    all_of,
    any_of,
)
from seospider.index.query.filters import in_address, of_filetype, on_site
from seospider.index.query.syntax import WORDED, Atom, AtomKind, Query
from seospider.index.query.terms import Shape, Term, terms_of

# A page is not excluded for what the links to it say, but it can be found by that.
_EXCLUDING_ZONES = (Zone.TITLE, Zone.CONTENT, Zone.KEYWORDS, Zone.ASIDE, Zone.FIELDS)
MATCHING_ZONES = (*_EXCLUDING_ZONES, Zone.ANCHORS)
Boosts = tuple[tuple[Condition, float], ...]


class Choice(NamedTuple):
    """A query word and its synonyms. A page is scored by whichever suits it best."""

    own: tuple[Term, ...]  # no two choices share one
    synonyms: tuple[tuple[Term, ...], ...]  # each to be scaled by `synonym_factor`


class Plan(Struct, frozen=True):
    loose: LooseText | None  # the query's plain words, if it has any
    constraints: Condition  # its quotes, operators and exclusions
    terms: tuple[Term, ...]  # that relevance is summed over
    choices: tuple[Choice, ...]  # for those of them that belong to a word with synonyms
    highlighted: Mapping[Term, int]  # for snippets: unquoted terms and their synonyms, with votes
    # Factors on the score. Of the conditions that a page meets, the last one's applies.
    boosts: Boosts = ()
    invited: Condition = NOTHING  # pages that need only meet `constraints`
    visible: Condition = EVERYTHING  # any other page is neither a hit nor listed as a duplicate

    @property
    def found(self) -> Condition:
        """All that a hit must meet."""
        worded = any_of(self.loose, self.invited) if self.loose else EVERYTHING
        return all_of(worded, self.visible, self.constraints)

    @property
    def condition(self) -> Condition:
        """What the query itself asks of a hit."""
        return all_of(self.loose, self.constraints) if self.loose else self.constraints


def plan_query(query: Query, lexicon: Lexicon, browsed: Sequence[Condition] = ()) -> Plan:
    """The pages that meet all of `browsed` are hits of a query that has no words."""
    loose = _loose_text(query.text, lexicon)
    highlighted = {term: n for terms in reversed(loose.readings) for term, n in terms.items()}
    required: dict[Atom, Condition] = {}
    scored: dict[Term, int] = {}  # the terms that do not come from the loose text
    for atom in (atom for group in query.required for atom in group):
        if atom.kind is AtomKind.TEXT:  # one side of `a | b`
            required[atom] = alternative = _loose_text(atom.text, lexicon)
            for terms in alternative.readings:
                scored |= terms
                highlighted |= terms
        else:
            required[atom] = _exactly(atom, MATCHING_ZONES)
            scored |= terms_of(atom.text, lexicon) if atom.kind in WORDED else {}
    for atom in query.excluded:
        if atom.verbatim:
            scored[Term(Shape.CHARACTER, tuple(tokens(fold(atom.verbatim))))] = 0

    constraints = all_of(
        *(any_of(*(required[atom] for atom in group)) for group in query.required),
        *map(_excluding, query.excluded),
        *browsed,
    )
    return Plan(
        loose=loose if query.text else None,
        # Exclusions narrow a query, but do not make one.
        constraints=constraints if query.text or query.required or browsed else NOTHING,
        terms=tuple({**scored, **loose.readings[0]}),
        choices=tuple(_choices(query.text, lexicon)),
        highlighted=highlighted,
    )


def _loose_text(text: str, lexicon: Lexicon) -> LooseText:
    keywords = lexicon.keywords(text) if lexicon.synonyms else ()
    synonyms = dict.fromkeys(one for keyword in keywords for one in keyword.synonyms)
    return LooseText((terms_of(text, lexicon), *(_telling_terms(one, lexicon) for one in synonyms)))


def _choices(text: str, lexicon: Lexicon) -> Iterator[Choice]:
    left = set(terms_of(text, lexicon))
    for keyword in lexicon.keywords(text) if lexicon.synonyms else ():
        if keyword.synonyms and (
            own := [*filter(left.__contains__, terms_of(keyword.text, lexicon))]
        ):
            left.difference_update(own)
            yield Choice(
                tuple(own), tuple(tuple(_telling_terms(one, lexicon)) for one in keyword.synonyms)
            )


def _telling_terms(synonym: str, lexicon: Lexicon) -> Mapping[Term, int]:
    """A synonym's terms without its single characters, which say nothing of the typed word."""
    terms = terms_of(synonym, lexicon).items()
    return {term: votes for term, votes in terms if votes or term.shape is not Shape.CHARACTER}


def _exactly(atom: Atom, zones: tuple[Zone, ...]) -> Condition:
    match atom.kind:
        case AtomKind.SITE:
            return on_site(atom.text)
        case AtomKind.FILETYPE:
            return of_filetype(atom.text)
        case AtomKind.ADDRESS:
            return in_address(atom.text)
        case AtomKind.TITLE:
            return _phrase(fold(atom.text), Zone.TITLE)
        case _:
            return _phrase(fold(atom.text), *zones)


def _phrase(folded: str, *zones: Zone) -> Condition:
    """The index has an ID or a card number as one token, however the page grouped its digits."""
    as_typed, whole = Phrase.of(folded, *zones), Phrase.of(ungrouped(folded), *zones)
    return as_typed if whole == as_typed else any_of(as_typed, whole)


def _excluding(atom: Atom) -> Condition:
    lacks = Not(_exactly(atom, _EXCLUDING_ZONES))
    if atom.verbatim:
        return any_of(lacks, Phrase.of(fold(atom.verbatim), *_EXCLUDING_ZONES))
    return lacks
