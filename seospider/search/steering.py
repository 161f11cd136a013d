"""The words of a query that steer the search, and are not its subject."""

import re
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import NamedTuple

from seospider.core.text import Folded
from seospider.core.titles import letters


class Kind(StrEnum):
    """A kind of hit that a query can ask for."""

    SITE = "site"
    DOCUMENTS = "documents"
    NEWS = "news"
    PICTURES = "pictures"


def _either(chinese: str, english: str) -> re.Pattern[str]:
    return re.compile(f"{chinese}|(?<![a-z])(?:{english})(?![a-z])")


# Anywhere in a query these ask for their kind. They say nothing else at its end, or where
# `_STANDING_APART` finds them.
_ASKING_FOR = {
    Kind.SITE: _either("官方网站|官网|首页|主页", "homepage|official site"),
    Kind.DOCUMENTS: _either("下载|附件", "download|pdf|docx?|xlsx?|pptx?"),
    Kind.NEWS: _either("(?:最新|最近|近期)的?(?:消息|动态|新闻|资讯)?", "latest(?: news)?"),
    Kind.PICTURES: _either("图片|照片|截图", "(?:photo|picture|screenshot)s?"),
}
_STANDING_APART = re.compile(r"(?<!\S)(?:最新|最近|近期|latest|下载(?= ))|官[方网]\w{0,2} ")
# These suggest a kind, and remain part of the subject.
_SUGGESTING = {
    Kind.DOCUMENTS: re.compile("(?:申请|登记|报名|审批|汇总|申报)[表书]|表格|模板|范本|简章|课件"),
    Kind.NEWS: _either("今[天日]|新闻$", "news"),
    Kind.PICTURES: re.compile(r"\bimages?\b"),
}
_QUESTION = re.compile(
    r"^请问(?:一下)?|是?多少\??$|怎么办(?!\w)|怎么样?|怎样|如何|是什么|是谁|找谁|在哪[里儿]?|有哪些|有没有|能不能|可不可以"
    r"|(?<=..)[吗呢]\??$"
)
_ANY = re.compile(
    "|".join(words.pattern for words in (*_ASKING_FOR.values(), *_SUGGESTING.values(), _QUESTION))
)
_BROWSED = {Kind.NEWS, Kind.PICTURES}  # these can be asked for with no subject
_Word = tuple[Kind | None, re.Match[str]]  # a question word asks for no kind


class Steered(NamedTuple):
    subject: str  # as it was typed; empty if the query only asks for the latest, or for pictures
    asked: frozenset[Kind]  # by a word that is no part of the subject
    suggested: frozenset[Kind]  # in any way


def steer(text: str, is_in_a_title: Callable[[str], bool]) -> Steered:
    """Where a title has the whole query, as one may have 软件下载, its words are all its subject.
    The exception is 最新, since what a title calls the latest may be years old."""
    folded = Folded(text)
    if not _ANY.search(folded.text):
        return Steered(text, frozenset(), frozenset())
    tables = (*_ASKING_FOR.items(), *_SUGGESTING.items())
    suggested = frozenset(kind for kind, words in tables if words.search(folded.text))
    steering = [*_steering_words(folded.text)]
    rest, asked = _without(folded, text, steering)
    if not rest and asked and asked <= _BROWSED:
        return Steered("", asked, suggested)
    if steering and " " not in text and is_in_a_title(folded.text):
        rest, asked = _without(folded, text, [one for one in steering if "最新" in one[1][0]])
    return Steered(rest, asked, suggested) if rest[1:] else Steered(text, frozenset(), suggested)


def _without(folded: Folded, text: str, words: list[_Word]) -> tuple[str, frozenset[Kind]]:
    """What the words leave of the text, unless that is only punctuation, and what they ask for."""
    kept = list(text)
    for _, found in words:
        start, end = folded.original_span(*found.span())
        kept[start:end] = " " * (end - start)
    rest = " ".join("".join(kept).split())
    return rest if letters(rest) else "", frozenset(kind for kind, _ in words if kind)


def without_questions(folded: str) -> str:
    return _QUESTION.sub("", folded)


def _steering_words(folded: str) -> Iterator[_Word]:
    yield from ((None, found) for found in _QUESTION.finditer(folded))
    for kind, words in _ASKING_FOR.items():
        for found in words.finditer(folded):
            if found.end() == len(folded) or _STANDING_APART.match(folded, found.start()):
                yield kind, found
