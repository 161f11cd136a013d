"""Links from one page of results to another."""

import math
from dataclasses import replace
from typing import Any

from flask import url_for

from seospider.web.form import DEEPEST_HIT, SearchForm

PAGE_LINKS = 5  # with "previous" and "next", what fits across a phone


def link(form: SearchForm, **changes: Any) -> str:
    """The address of this search with `changes`, from its first page unless they say otherwise."""
    changes.setdefault("page", 1)
    parameters: dict[str, Any] = replace(form, **changes).parameters()
    return url_for("pages.search", **parameters)


def deepest_hit(form: SearchForm) -> int:
    """The last that paging reaches."""
    return DEEPEST_HIT // form.per_page * form.per_page


def page_numbers(form: SearchForm, total: int) -> range:
    last = math.ceil(min(total, deepest_hit(form)) / form.per_page)
    first = max(1, min(form.page - PAGE_LINKS // 2, last - PAGE_LINKS + 1))
    return range(first, min(first + PAGE_LINKS, last + 1))
