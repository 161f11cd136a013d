"""The words of a query that steer the search, and are not its subject."""

import re
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import NamedTuple

from seospider.core.text import Folded
from seospider.core.titles import letters
from seospider.index.analysis.lexicon import Lexicon
from seospider.search.questions import Span, idle_words, is_question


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
_TABLES = (*_ASKING_FOR.items(), *_SUGGESTING.items())
_ANY = re.compile("|".join(words.pattern for _, words in _TABLES))
_BROWSED = {Kind.NEWS, Kind.PICTURES}  # these can be asked for with no subject
_Word = tuple[Kind | None, Span]  # the kind is None for a question word


class Steered(NamedTuple):
    subject: str  # as it was typed; empty if the query only asks for the latest, or for pictures
    asked: frozenset[Kind]  # the kinds asked for by a word that is no part of the subject
    suggested: frozenset[Kind]  # the kinds that any word suggests
    is_question: bool
    bare: str  # the subject, even if a title has the whole query


def steer(text: str, lexicon: Lexicon, is_in_a_title: Callable[[str], bool]) -> Steered:
    """Where a title has the whole query, as one may have 软件下载, its words are all its subject.
    The exception is 最新, since what a title calls the latest may be years old."""
    folded, steering, suggested = Folded(text), list[_Word](), frozenset[Kind]()
    if _ANY.search(folded.text):
        suggested = frozenset(kind for kind, words in _TABLES if words.search(folded.text))
        steering += _steering_words(folded.text)
    if asks := is_question(folded.text):
        steering += ((None, span) for span in idle_words(folded.text, lexicon))
    if not steering:
        return Steered(text, frozenset(), suggested, asks, text)
    bare, asked = _without(folded, text, steering)
    if not bare and asked and asked <= _BROWSED:
        return Steered("", asked, suggested, asks, "")
    rest = bare
    if " " not in text and is_in_a_title(folded.text.rstrip("?")):
        latest = [word for word in steering if "最新" in folded.text[slice(*word[1])]]
        rest, asked = _without(folded, text, latest)
    if not rest[1:]:
        return Steered(text, frozenset(), suggested, asks, text)
    return Steered(rest, asked, suggested, asks, bare if bare[1:] else text)


def _without(folded: Folded, text: str, words: list[_Word]) -> tuple[str, frozenset[Kind]]:
    """The text without the words, or "" if only punctuation is left, and the kinds they ask for."""
    kept = [*text, ""]
    for _, span in words:
        start, end = folded.original_span(*span)
        kept[start:end] = " " * (end - start)
        kept[start] = f" {kept[start]}"
    rest = " ".join("".join(kept).split())
    return rest if letters(rest) else "", frozenset(kind for kind, _ in words if kind)


def _steering_words(folded: str) -> Iterator[_Word]:
    for kind, words in _ASKING_FOR.items():
        for found in words.finditer(folded):
            if found.end() == len(folded) or _STANDING_APART.match(folded, found.start()):
                yield kind, found.span()
