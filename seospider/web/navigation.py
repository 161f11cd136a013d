"""Links from one page of results to another."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any
from urllib.parse import quote_plus, urlencode

from flask import g, url_for

from seospider.web.form import DEEPEST_HIT, SearchForm
from seospider.web.parameters import parameters

PAGE_LINKS = 5  # with "previous" and "next", what fits across a phone


def link(form: SearchForm, **changes: Any) -> str:
    """The address of this search with `changes`, from its first page unless they say otherwise."""
    changes.setdefault("page", 1)
    return href("pages.search", replace(form, **changes).parameters())


def here_with(**changes: str) -> str:
    """The address of this very page, with other values for some parameters."""
    kept = [pair for pair in parameters().items(multi=True) if pair[0] not in changes]
    return f"?{urlencode([*kept, *changes.items()])}"


def href(endpoint: str, pairs: Iterable[tuple[str, str]]) -> str:
    """As `url_for`, which is too slow for the sixty links of a page of results."""
    bases = g.setdefault("bases", {})
    if (base := bases.get(endpoint)) is None:
        base = bases[endpoint] = url_for(endpoint)
    path, _, language = base.partition("?")
    query = [f"{quoted(name)}={quoted(value)}" for name, value in pairs]
    return f"{path}?{'&'.join(filter(None, [*query, language]))}".removesuffix("?")


@lru_cache(maxsize=1_000)  # each link repeats the query
def quoted(text: str) -> str:
    return quote_plus(text, safe="!$'()*,/:;?@")


def deepest_hit(form: SearchForm) -> int:
    """The rank of the last hit that paging reaches."""
    return DEEPEST_HIT // form.per_page * form.per_page


def page_numbers(form: SearchForm, total: int) -> range:
    last = math.ceil(min(total, deepest_hit(form)) / form.per_page)
    first = max(1, min(form.page - PAGE_LINKS // 2, last - PAGE_LINKS + 1))
    return range(first, min(first + PAGE_LINKS, last + 1))
