"""Keeping ID and card numbers from the public, who can neither see them nor search for them.

Whether a query is refused depends on the query alone, so no answer tells what a page has. A number
that only its label shows to be personal is not refused when it is typed bare. It finds nothing,
because it is indexed in a sealed form: see `core/personal_data.py`.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from msgspec import structs

from seospider.core.configuration import is_on
from seospider.core.long_numbers import LONG_NUMBER, digits_of
from seospider.core.number_labels import names_another_number
from seospider.core.personal_data import NO_MASK, Mask, sealed, ungrouped
from seospider.core.text import fold, tokens
from seospider.index.backend import IndexReader
from seospider.index.document import FILTERS, Document
from seospider.index.query.conditions import Condition, Equals, LooseText, Phrase, Word, leaves_of
from seospider.index.query.plan import MATCHING_ZONES
from seospider.index.query.syntax import Atom, AtomKind, Query
from seospider.search.results import Facets


def mask_for(settings: Mapping[str, Any], *, private: bool) -> Mask:
    mask = Mask.configured_by(settings)
    return mask if is_on(settings, "MASK_PERSONAL_DATA") and not private else NO_MASK


def asks_for_a_number(condition: Condition, mask: Mask) -> bool:
    for leaf in leaves_of([condition]) if mask.kinds else ():
        if type(leaf) is Equals and isinstance(leaf.value, str) and _is_a_filter(leaf.field):
            # A filter compares whole values, which are not sealed.
            if _may_be_personal(leaf.field, leaf.value, mask):
                return True
            said: Iterable[str] = tokens(ungrouped(fold(leaf.value)))
        elif type(leaf) is LooseText:
            said = [token for terms in leaf.readings for term in terms for token in term.tokens]
        else:
            said = (
                leaf.tokens
                if type(leaf) is Phrase
                else tokens(leaf.word)
                if type(leaf) is Word
                else ()
            )
        for token in said:
            if token[1:] and mask.covers(token):
                return True
    return False


def _is_a_filter(field: str) -> bool:
    return field.partition(".")[0] in FILTERS


@lru_cache(maxsize=4_096)  # the same sites and columns are facets of most searches
def _may_be_personal(field: str, value: str, mask: Mask) -> bool:
    """A long number may have its label elsewhere on its page, unless its field is like 订单号."""
    numbers = (digits_of(number[0]) for number in LONG_NUMBER.finditer(value))
    is_in_doubt = not all(map(mask.shows, numbers)) and not names_another_number(field)
    return is_in_doubt or bool(mask.numbers_in(value))


def with_sealed_numbers(query: Query, mask: Mask, reader: IndexReader) -> Query:
    """The query, made to find also the sealed form of each number that this reader may see."""

    def seal(number: re.Match[str]) -> str:
        digits = digits_of(number[0])
        is_held = mask.shows(digits) and reader.count(Phrase.of(sealed(digits), *MATCHING_ZONES))
        return sealed(digits) if is_held else number[0]

    def either_way(atom: Atom) -> Iterable[Atom]:
        return dict.fromkeys([atom, structs.replace(atom, text=LONG_NUMBER.sub(seal, atom.text))])

    text, required = query.text, [*query.required]
    for number in LONG_NUMBER.finditer(query.text):
        if seal(number) != number[0]:
            text = text.replace(number[0], " ")
            required.append((Atom(AtomKind.TEXT, number[0]),))
    groups = (tuple(form for atom in group for form in either_way(atom)) for group in required)
    return structs.replace(query, text=text.strip(), required=tuple(groups))


def masked_document(document: Document, mask: Mask) -> Document:
    if not document.title and mask.numbers_in(document.url):  # which would be shown as its title
        document = replace(document, title=mask.over(document.url))
    if not document.has_personal_data:
        return document
    masked = document.rewritten(partial(mask.over, labelled=dict(document.labelled)))
    return replace(masked, labelled=())


def masked_facets(facets: Facets, mask: Mask) -> Facets:
    """A value with a number in it could not be chosen, so it is not offered."""
    if not mask.kinds:
        return facets

    def offered(field: str, counts: dict[str, int]) -> dict[str, int]:
        return {one: n for one, n in counts.items() if n and not _may_be_personal(field, one, mask)}

    fields = {name: offered(name, counts) for name, counts in facets.fields.items()}
    return replace(
        facets,
        site_names=offered("site_name", facets.site_names),
        columns=offered("column", facets.columns),
        fields={name: counts for name, counts in fields.items() if counts},
    )
