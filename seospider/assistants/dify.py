"""Dify's external knowledge API: what it asks, and the records that it is given."""

import operator
from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from seospider.core.errors import InputError
from seospider.core.genre import CATEGORIES
from seospider.core.page import Fields
from seospider.core.urls import site_of
from seospider.search.engine import MOST_PASSAGES, SearchEngine
from seospider.search.results import Passage

EVERY_SITE = "all"
_EXACT = ("site_name", "column", "category")  # metadata that a search can filter by itself
_OWN = ("url", "title", "heading", "published", "site", *_EXACT)

Value = str | float | list[str | float] | None


class Comparison(Struct):
    name: str | list[str]  # earlier versions of Dify send several, of which any will do
    comparison_operator: str
    value: Value = None

    def __post_init__(self) -> None:
        if self.comparison_operator not in _OPERATORS:
            raise ValueError(f"comparison_operator must be one of {', '.join(_OPERATORS)}")
        if self.comparison_operator in _ORDERS:
            _ORDERS[self.comparison_operator][0](self.value)

    @property
    def names(self) -> list[str]:
        return [self.name] if isinstance(self.name, str) else self.name

    def holds(self, metadata: Fields) -> bool:
        compare = _OPERATORS[self.comparison_operator]
        of_a_list = all if self.comparison_operator.startswith(("not ", "is not", "≠")) else any
        held = (metadata.get(name, "") for name in self.names)
        return any(
            of_a_list(
                compare(one, self.value) for one in ([each] if isinstance(each, str) else each)
            )
            for each in held
        )


class MetadataCondition(Struct):
    conditions: list[Comparison] | None = None
    logical_operator: Literal["and", "or"] | None = "and"

    def holds(self, metadata: Fields) -> bool:
        combine = any if self.logical_operator == "or" else all
        return not self.conditions or combine(one.holds(metadata) for one in self.conditions)

    def filters(self) -> dict[str, Any]:
        """The part of the condition that the search can apply itself, before it takes top hits."""
        filters: dict[str, Any] = {"fields": {}}
        conditions = self.conditions or []
        for one in conditions if self.logical_operator != "or" or not conditions[1:] else ():
            name, asked = one.names[0] if len(one.names) == 1 else None, one.comparison_operator
            if name == "published" and asked in ("after", "before"):
                filters["since" if asked == "after" else "until"] = _day(one.value)
            elif name and asked == "is" and isinstance(one.value, str) and one.value:
                if name in (*_EXACT, "site") and (name != "category" or one.value in CATEGORIES):
                    filters[name] = one.value
                elif name not in _OWN:
                    filters["fields"][name] = one.value
        if filters.get("since", date.min) > filters.get("until", date.max):
            del filters["until"]  # then `holds` leaves nothing
        return filters


class Setting(Struct):
    top_k: Annotated[int, Meta(ge=1)] = 5
    score_threshold: Annotated[float, Meta(ge=0, le=1)] | None = 0


class Retrieval(Struct):
    knowledge_id: str
    query: str
    retrieval_setting: Setting = field(default_factory=Setting)
    metadata_condition: MetadataCondition | None = None

    @property
    def site(self) -> str | None:
        named = self.knowledge_id.strip()
        if not named:
            raise InputError(f"knowledge_id must be a site, or {EVERY_SITE}.")
        return None if named.lower() == EVERY_SITE else named

    def records(self, view: SearchEngine) -> list[dict[str, object]]:
        condition, setting = self.metadata_condition or MetadataCondition(), self.retrieval_setting
        filters: Any = condition.filters() | ({"site": self.site} if self.site else {})
        limit = MOST_PASSAGES if condition.conditions else min(setting.top_k, MOST_PASSAGES)
        return [
            {"content": _content(one), "score": one.score, "title": one.title, "metadata": metadata}
            for one in view.passages(self.query, limit, **filters)
            if one.score >= (setting.score_threshold or 0)
            and condition.holds(metadata := _metadata(one))
        ][: setting.top_k]


def _content(passage: Passage) -> str:
    """The passage with its heading, since Dify gives its model only the content."""
    has_heading = passage.heading in passage.text
    return passage.text if has_heading else f"{passage.heading}\n\n{passage.text}"


def _metadata(passage: Passage) -> Fields:
    own = {name: getattr(passage, name) for name in ("url", "title", "heading", *_EXACT)}
    published = passage.published.date().isoformat() if passage.published else ""
    return passage.fields | own | {"site": site_of(passage.url), "published": published}


def _text(value: Value) -> str:
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


def _number(value: Value) -> float:
    return float(_text(value))


def _day(value: Value) -> date:
    """Dify sends a time as seconds since 1970."""
    try:
        return datetime.fromisoformat(_text(value)).date()
    except ValueError:
        try:
            return datetime.fromtimestamp(_number(value), UTC).astimezone().date()
        except (ValueError, OverflowError, OSError):
            raise ValueError(f"{value!r} is no date, such as 2024-03-05") from None


def _listed(value: Value) -> list[str]:
    return [
        _text(one).strip()
        for one in (value if isinstance(value, list) else _text(value).split(","))
    ]


def _ordered(
    read: Callable[[Value], Any], compare: Callable[[Any, Any], bool]
) -> Callable[[str, Value], bool]:
    def holds(held: str, value: Value) -> bool:
        try:
            return compare(read(held), read(value))
        except ValueError:  # the page has no such number or date
            return False

    return holds


_ORDERS: dict[str, tuple[Callable[[Value], Any], Callable[[Any, Any], bool]]] = {
    "=": (_number, operator.eq),
    "≠": (_number, operator.ne),
    ">": (_number, operator.gt),
    "<": (_number, operator.lt),
    "≥": (_number, operator.ge),
    "≤": (_number, operator.le),
    "before": (_day, operator.lt),
    "after": (_day, operator.gt),
}
_OPERATORS: dict[str, Callable[[str, Value], bool]] = {
    "contains": lambda held, value: _text(value) in held,
    "not contains": lambda held, value: _text(value) not in held,
    "start with": lambda held, value: held.startswith(_text(value)),
    "end with": lambda held, value: held.endswith(_text(value)),
    "is": lambda held, value: held == _text(value),
    "is not": lambda held, value: held != _text(value),
    "in": lambda held, value: held in _listed(value),
    "not in": lambda held, value: held not in _listed(value),
    **dict.fromkeys(("empty", "null"), lambda held, _: not held),
    **dict.fromkeys(("not empty", "not null"), lambda held, _: bool(held)),
    **{name: _ordered(*way) for name, way in _ORDERS.items()},
}
