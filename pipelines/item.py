"""A page as Scrapy's components see it, and how their changes reach the page that is stored."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date, datetime, time
from reprlib import Repr
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import Field, Item

from seospider.core.fetching import FetchResult
from seospider.core.page import (
    MAX_LABEL,
    MAX_TEXT,
    Origin,
    Page,
    PageType,
    Role,
    TextBlock,
    fields_from,
    label,
)
from seospider.core.text import fold, tidy


class PageItem(Item):
    """Every field but `url` can be changed. The strip stage fills them in."""

    # Declared as a dict, because the field named `fields` clashes with Scrapy's attribute.
    fields = {  # noqa: RUF012
        "url": Field(),
        "title": Field(),
        "text": Field(),  # the main content, a paragraph a line
        "published": Field(serializer=lambda when: when.isoformat() if when else None),
        "page_type": Field(),
        "site_name": Field(),
        "column": Field(),
        "fields": Field(),
        "aside": Field(),  # the rest of what a visitor can read
        "keywords": Field(),
        "description": Field(),
        "words": Field(),  # the text's words as they will be indexed, set by the segment stage
    }

    _result: FetchResult | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """A copy of an item stands for the same page."""
        super().__init__(*args, **kwargs)
        self._result = result_of(args[0]) if args else None

    @classmethod
    def of(cls, result: FetchResult) -> Self:
        item = cls(url=result.task.address)
        item.fill(result)
        return item

    def __repr__(self) -> str:
        """Abridged, since Scrapy logs it with every error."""
        abridged = Repr()
        abridged.maxstring = MAX_LABEL
        return f"PageItem({', '.join(f'{k}={abridged.repr(v)}' for k, v in self.items())})"

    def fill(self, result: FetchResult) -> None:
        """Attach `result`, and set the fields from its page."""
        self._result = result
        if result.page:
            self.update(values_of(result.page))

    def keep(self, result: FetchResult) -> None:
        """Attach `result`, and leave the fields as they are."""
        self._result = result


def result_of(item: object) -> FetchResult | None:
    """The fetch behind a page's item. None for any other item, which our stages pass on."""
    return item._result if isinstance(item, PageItem) else None


def values_of(page: Page) -> dict[str, Any]:
    return {
        "title": page.title,
        "text": page.text,
        "published": page.published,
        "page_type": page.page_type.value,
        "site_name": page.site_name,
        "column": page.column,
        "fields": dict(page.fields),
        "aside": page.aside,
        "keywords": page.keywords,
        "description": page.description,
    }


def with_changes(page: Page, item: object) -> Page:
    """The page as the item now has it. A value of the wrong kind raises ValueError."""
    adapter = item if isinstance(item, PageItem) else ItemAdapter(item)
    for name, before in values_of(page).items():
        if (value := adapter.get(name)) != before:
            page = _with_value(page, name, value)
    return page


def with_words(page: Page, words: object) -> Page:
    """The page, to be indexed by these words in place of its own."""
    return _with_value(page, "words", words)


def keeping_changes(page: Page, earlier: Page) -> Page:
    """A page that was read again, with the changes that user components made to `earlier`."""
    names = earlier.overridden - {"text", "aside"}
    if names != earlier.overridden:
        names |= {"blocks", "images"}
    kept = {name: getattr(earlier, name) for name in names}
    return replace(page, overridden=earlier.overridden, **kept)


def _with_value(page: Page, name: str, value: object) -> Page:
    changes: dict[str, Any]
    try:
        if name in ("text", "aside"):
            blocks = _blocks_with(page, _string(value), aside=name == "aside")
            changes = {"blocks": blocks, **_labels_after_edit(page, blocks)}
        else:
            changes = {name: _CONVERTERS.get(name, _label)(value)}
    except (TypeError, ValueError) as error:
        raise ValueError(f"the item's {name} is not valid: {error}") from None
    return replace(page, overridden=page.overridden | {name}, **changes)


def _blocks_with(page: Page, text: str, *, aside: bool) -> tuple[TextBlock, ...]:
    """The page's blocks with new text. An unchanged line keeps its emphasis and its words."""
    known = {block.text: block for block in page.blocks if (block.role is Role.ASIDE) == aside}
    others = [block for block in page.blocks if (block.role is Role.ASIDE) != aside]
    role = Role.ASIDE if aside else Role.CONTENT
    lines = filter(None, map(tidy, text[:MAX_TEXT].splitlines()))
    blocks = [known.get(line) or TextBlock(line, role, origin=Origin.USER) for line in lines]
    return (*others, *blocks) if aside else (*blocks, *others)


def _labels_after_edit(page: Page, blocks: tuple[TextBlock, ...]) -> dict[str, Any]:
    """Blank the anchors and captions whose text was removed, as they are indexed separately."""
    gone = "\n".join({block.text for block in page.blocks} - {block.text for block in blocks})
    left = "\n".join(block.text for block in blocks if block.origin is Origin.USER)

    def kept(text: str) -> str:
        return "" if text in gone and text not in left else text

    return {
        "links": tuple(link._replace(anchor=kept(link.anchor)) for link in page.links),
        "images": tuple(image._replace(label=kept(image.label)) for image in page.images),
    }


def _string(value: object) -> str:
    if not isinstance(value, str | None):
        raise TypeError(f"it must be a string, not {type(value).__name__}")
    return value or ""


def _label(value: object) -> str:
    return label(_string(value))


def _moment(value: Any) -> datetime | None:
    if not value:
        return None
    moment = value if isinstance(value, date) else datetime.fromisoformat(value)
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time())
    return moment.replace(tzinfo=None)  # all dates are naive, in the time as it was written


def _fields(value: object) -> tuple[tuple[str, str], ...]:
    if not isinstance(value, Mapping | None):
        raise TypeError(f"it must be a dict, not {type(value).__name__}")
    return fields_from(value or {})


def _words(value: Any) -> tuple[str, ...]:
    words = value.split() if isinstance(value, str) else map(_string, value or ())
    return tuple(part for word in words for part in fold(tidy(word)).split())


_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "published": _moment,
    "page_type": PageType,
    "fields": _fields,
    "words": _words,
}
