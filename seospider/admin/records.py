"""What a row of an import says: a page at an address, or that one has gone."""

from collections.abc import Iterator, Mapping
from datetime import date, datetime
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from seospider.admin.dates import parse_date
from seospider.core.audience import Audience
from seospider.core.errors import InputError
from seospider.core.genre import CATEGORIES, CHINESE_NAMES
from seospider.core.labels import labelled
from seospider.core.page import MAX_TEXT, Page, PageType, TextBlock, label
from seospider.core.spreadsheets import unguarded
from seospider.core.text import fold, tidy
from seospider.core.urls import path_of, typed_address

MAX_FIELD, MAX_FIELDS = 5_000, 500  # characters of one value; values in one record
URL_COLUMNS = (
    "url",
    "网址",
    "链接",
    "链接地址",
    "网页地址",
    "办理网址",
    "办理链接",
    "个人主页",
    "主页",
    "link",
)
# Our name for a column, then what offices call it. The first that a row has is taken.
_NAMES = (
    URL_COLUMNS,
    ("title", "标题", "事项名称", "名称", "姓名", "name"),
    ("text", "正文"),
    ("keywords", "关键词", "关键字"),
    ("published", "发布日期", "发布时间"),
    ("column", "栏目"),
    ("category", "分类"),
    *((name,) for name in "description site_name page_type audience fields deleted".split()),
)
_OF_AN_EXPORT = ("status", "depth")  # both of which it always has
_AUDIENCES = {str(one): one for one in Audience} | {
    "公开": Audience.PUBLIC,
    "内部": Audience.INTERNAL,
}
_CATEGORIES = {one: one for one in CATEGORIES} | {name: one for one, name in CHINESE_NAMES.items()}
_YES, _NO = ("true", "1", "yes", "y", "t", "是"), ("", "false", "0", "no", "n", "f", "否")
_T = TypeVar("_T")


class Record(NamedTuple):
    address: str
    page: Page | None  # None if it has been deleted
    audience: Audience


def _plain(name: str) -> str:
    """A form marks a required column with an asterisk."""
    return "".join(fold(name).split()).strip("*:")


def is_a_url_column(name: str) -> bool:
    return len(name) < 20 and _plain(name) in URL_COLUMNS


@lru_cache(maxsize=256)  # the rows of one file have the same
def _ours(names: tuple[str, ...]) -> dict[str, str]:
    """For each column that we know, by our name, the row's."""
    given = {_plain(name): name for name in reversed(names)}
    return {each[0]: given[one] for each in _NAMES for one in reversed(each) if one in given}


def fragment_of(row: object) -> str:
    """What follows # in the address of a good row."""
    assert isinstance(row, Mapping)
    return str(row[_ours(tuple(row))["url"]]).partition("#")[2]


def record_of(row: object) -> Record:
    if not isinstance(row, Mapping) or not all(isinstance(name, str) for name in row):
        raise InputError('expected an object: {"url": …, "title": …, "text": …}')
    rest, ours = dict(row), _ours(tuple(row))
    if rest.keys() >= {*_OF_AN_EXPORT}:
        rest = {name: unguarded(value) for name, value in rest.items()}
        for name in (*_OF_AN_EXPORT, "changed_at"):
            rest.pop(name, None)

    def take(name: str) -> str:
        value = rest.pop(ours.get(name, ""), None)
        if isinstance(value, Mapping | list | tuple) and name != "keywords":
            raise InputError(f'"{ours[name]}" must be a string')
        return " ".join(text for _, text in _flattened("", value))

    def choose(name: str, choices: Mapping[str, _T]) -> _T | None:
        """A value that we do not know is another program's own, and becomes a field."""
        choice = choices.get(fold(str(rest.get(ours.get(name, "")))).strip())
        if choice is not None:
            del rest[ours[name]]
        return choice

    address = _address(take("url"))
    if _is_true(take("deleted")):
        return Record(address, None, Audience.NOBODY)
    if not ours.keys() & {"title", "text"}:
        raise InputError('it needs a "title" or a "text"')
    if len(text := take("text")) > MAX_TEXT:
        raise InputError(f'"text" is longer than {MAX_TEXT:,} characters')
    usual = PageType.HOME if path_of(address) == "/" else PageType.CONTENT
    audience = choose("audience", _AUDIENCES)
    page = Page(
        title=label(take("title")),
        blocks=tuple(map(TextBlock, filter(None, map(tidy, text.splitlines())))),
        keywords=label(take("keywords")),
        description=label(take("description")),
        page_type=choose("page_type", {one.value: one for one in PageType}) or usual,
        category=choose("category", _CATEGORIES) or "",
        published=_published(take("published")),
        site_name=label(take("site_name")),
        column=label(take("column")),
        **_fields(rest, ours.get("fields", "")),
    )
    return Record(address, labelled(page), Audience.PUBLIC if audience is None else audience)


def _address(typed: str) -> str:
    if not typed.strip():
        raise InputError('it needs a "url"')
    if not {*".:/"} & {*fold(typed).replace("。", ".")}:  # such as 暂无, which could name a host
        raise InputError(f"{typed[:50]!r} is not a web address")
    return typed_address(typed)


def _is_true(typed: str) -> bool:
    if (word := fold(typed).strip()) not in (*_YES, *_NO):
        raise InputError(f'"deleted" must be true or false, not {typed[:50]!r}')
    return word in _YES


def _fields(columns: dict[str, object], nested: str) -> dict[str, Any]:
    """`Page.fields` and `Page.lists`, given the name of the column that holds more of them."""
    if isinstance(inner := columns.get(nested), Mapping):
        columns = {name: value for name, value in columns.items() if name != nested} | dict(inner)
    try:
        pairs = [pair for name, value in columns.items() for pair in _flattened(str(name), value)]
    except RecursionError:
        raise InputError("it is nested too deeply") from None
    fields = dict.fromkeys(pair for name, text in pairs if all(pair := (label(name), tidy(text))))
    if len(fields) > MAX_FIELDS:
        raise InputError(f"its fields have more than {MAX_FIELDS} values")
    for name, text in fields:
        if len(text) > MAX_FIELD:
            raise InputError(f'"{name}" is longer than {MAX_FIELD:,} characters. Call it "text"')
    lists = (label(str(name)) for name, value in columns.items() if isinstance(value, list | tuple))
    return {"fields": tuple(fields), "lists": tuple(lists)}


def _flattened(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, Mapping):
        for key, one in value.items():
            yield from _flattened(f"{name}.{key}", one)
    elif isinstance(value, list | tuple):
        for one in value:
            yield from _flattened(name, one)
    elif isinstance(value, bool):
        yield name, str(value).lower()
    elif value is not None and value == value:  # a data frame has NaN for an empty cell
        yield name, value.isoformat() if isinstance(value, date) else str(value)


def _published(typed: str) -> datetime | None:
    try:
        return parse_date(typed) if typed.strip() else None
    except InputError as error:
        raise InputError(f'"published": {error}') from None
