"""Keeping ID and card numbers from the public, who can neither see them nor search for them.

Whether a query is refused depends on the query alone, so no answer tells what a page has.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from seospider.core.configuration import is_on
from seospider.core.personal_data import NO_MASK, Mask
from seospider.index.document import Document
from seospider.index.query.conditions import Condition, tokens_in
from seospider.search.results import Facets


def mask_for(settings: Mapping[str, Any], *, private: bool) -> Mask:
    mask = Mask.configured_by(settings)
    return mask if is_on(settings, "MASK_PERSONAL_DATA") and not private else NO_MASK


def asks_for_a_number(condition: Condition, mask: Mask) -> bool:
    return bool(mask.kinds) and any(map(mask.covers, tokens_in(condition)))


def masked_document(document: Document, mask: Mask) -> Document:
    if not document.title and mask.numbers_in(document.url):  # which would be shown as its title
        document = replace(document, title=mask.over(document.url))
    return _masked(document, mask) if document.has_personal_data else document


@lru_cache(maxsize=32)  # a long list of payees takes a while, and is a hit for many searches
def _masked(document: Document, mask: Mask) -> Document:
    return document.rewritten(mask.over)


def masked_facets(facets: Facets, mask: Mask) -> Facets:
    """A value with a number in it could not be chosen, so it is not offered."""

    def offered(counts: dict[str, int]) -> dict[str, int]:
        return {value: n for value, n in counts.items() if n and not mask.numbers_in(value)}

    fields = {name: offered(counts) for name, counts in facets.fields.items()}
    return replace(
        facets,
        site_names=offered(facets.site_names),
        columns=offered(facets.columns),
        fields={name: counts for name, counts in fields.items() if counts},
    )
