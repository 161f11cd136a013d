"""What a row of an import says: a page at an address, or that one has gone."""

import re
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
from seospider.core.urls import has_scheme, path_of, typed_address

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
_TITLE_COLUMNS = ("title", "标题", "事项名称", "名称", "姓名", "name")
_AUDIENCE_COLUMNS = ("audience", "可见范围", "公开范围", "是否公开")
_DELETED_COLUMNS = ("deleted", "is_deleted", "删除", "已删除", "是否删除")
# Our name for a column, then what offices call it. The first that a row fills is taken.
_NAMES = (
    URL_COLUMNS,
    _TITLE_COLUMNS,
    ("text", "正文"),
    ("keywords", "关键词", "关键字"),
    ("published", "发布日期", "发布时间"),
    ("column", "栏目"),
    ("category", "分类"),
    _AUDIENCE_COLUMNS,
    _DELETED_COLUMNS,
    *((name,) for name in "description site_name page_type fields".split()),
)
_OF_AN_EXPORT = ("status", "depth")  # columns that every export has
_AUDIENCES = {str(one): one for one in Audience} | {
    word: audience
    for audience, words in (
        (Audience.PUBLIC, "公开 是"),
        (Audience.INTERNAL, "内部 内网 校内"),
        (Audience.OWNER, "不公开 否 private"),
    )
    for word in words.split()
}
_CATEGORIES = {one: one for one in CATEGORIES} | {name: one for one, name in CHINESE_NAMES.items()}
_YES, _NO = "true 1 1.0 yes y t 是".split(), ["", *"false 0 0.0 no n f 否".split()]
_HOST_FIRST = re.compile(r"(?://)?(?:[\w-]+(?:[.:][\w-]+)+|localhost)(?:[/?#]|$)")
_T = TypeVar("_T")


class Record(NamedTuple):
    address: str
    page: Page | None  # None if it has been deleted
    audience: Audience


def _plain(name: str) -> str:
    """Normalise a column's name, dropping the asterisk that marks a required one."""
    return "".join(fold(name).split()).strip("*:")


def is_a_url_column(name: str) -> bool:
    return len(name) < 20 and _plain(name) in URL_COLUMNS


def is_a_title_column(name: str) -> bool:
    return len(name) < 20 and _plain(name) in _TITLE_COLUMNS


def decides_a_records_fate(name: str) -> bool:
    """Whether a column gives a record's address, its audience or its deletion."""
    return len(name) < 20 and _plain(name) in (*URL_COLUMNS, *_AUDIENCE_COLUMNS, *_DELETED_COLUMNS)


def _ours(row: Mapping[str, object]) -> dict[str, str]:
    """Map our name for each known column that the row fills to the row's own name for it."""
    return _named(tuple(name for name, value in row.items() if value not in ("", None)))


@lru_cache(maxsize=256)  # the rows of one file have much the same
def _named(names: tuple[str, ...]) -> dict[str, str]:
    given = {_plain(name): name for name in reversed(names)}
    ours = {each[0]: given[one] for each in _NAMES for one in reversed(each) if one in given}
    if "text" not in ours and (person := given.get("姓名") or given.get("name")):
        ours["title"] = person  # in a directory, `title` is the person's job
    return ours


def fragment_of(row: object) -> str:
    """What follows # in the address of a good row."""
    assert isinstance(row, Mapping)
    return str(row[_ours(row)["url"]]).partition("#")[2]


def record_of(row: object) -> Record:
    if not isinstance(row, Mapping) or not all(isinstance(name, str) for name in row):
        raise InputError('expected an object: {"url": …, "title": …, "text": …}')
    rest, ours = dict(row), _ours(row)
    if is_exported := rest.keys() >= {*_OF_AN_EXPORT}:
        rest = {name: unguarded(value) for name, value in rest.items()}
        for name in (*_OF_AN_EXPORT, "changed_at"):
            rest.pop(name, None)

    def take(name: str) -> str:
        value = rest.pop(ours.get(name, ""), None)
        if isinstance(value, Mapping | list | tuple) and name != "keywords":
            raise InputError(f'"{ours[name]}" must be a string')
        return " ".join(text for _, text in _flattened("", value))

    def choose(name: str, choices: Mapping[str, _T]) -> _T | None:
        """Take the column if its value is among `choices`. Any other value becomes a field."""
        choice = choices.get(fold(str(rest.get(ours.get(name, "")))).strip())
        if choice is not None:
            del rest[ours[name]]
        return choice

    address = _address(take("url"))
    if _is_true(take("deleted")):
        return Record(address, None, Audience.NOBODY)
    title, text = label(take("title")), take("text")
    if not (title or text.strip() or is_exported):
        raise InputError('it needs a "title" or a "text"')
    if len(text) > MAX_TEXT:
        raise InputError(f'"text" is longer than {MAX_TEXT:,} characters')
    usual = PageType.HOME if path_of(address) == "/" else PageType.CONTENT
    audience = _audience(take("audience"))
    page = Page(
        title=title,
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
    return Record(address, labelled(page), audience)


def _address(typed: str) -> str:
    if not typed.strip():
        raise InputError('it needs a "url"')
    # 暂无 and N/A could name hosts.
    if not (has_scheme(typed) or _HOST_FIRST.match(fold(typed).strip().replace("。", "."))):
        raise InputError(f"{typed[:50]!r} is not a web address")
    return typed_address(typed)


def _audience(typed: str) -> Audience:
    if (audience := _AUDIENCES.get(fold(typed).strip() or "public")) is None:
        raise InputError(f'"audience" must be public, internal or owner, not {typed[:50]!r}')
    return audience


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
