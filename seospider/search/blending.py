"""Blended results (整合搜索): the few queries whose first page gains a block of one kind of hit."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from seospider.core.arrays import Ints
from seospider.core.text import fold
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.schema import UNDATED, seconds
from seospider.index.whoosh.scoring import Floats

BLOCK_HITS = 3
STRONG = 0.5  # of the best score: the hits that are really about the query
BURST_DAYS, BURST_HITS, BURST_SHARE = 7, 3, 1 / 3  # of the strong hits that have a date
PICTURE_PAGES = 20  # the best hits, searched for pictures


class BlockKind(StrEnum):
    SITE = "site"
    DOCUMENTS = "documents"
    NEWS = "news"
    PICTURES = "pictures"


# Words that ask for a kind of hit, and are no part of the subject.
_ASKS = {
    BlockKind.SITE: re.compile(r"官方网站|官网|首页|主页|\b(?:homepage|official site)\b"),
    BlockKind.DOCUMENTS: re.compile(
        r"下载|附件|(?<![a-z])(?:download|pdf|docx?|xlsx?|pptx?)(?![a-z])"
    ),
    BlockKind.NEWS: re.compile(
        r"最新(?:消息|动态|新闻)?|最近|近期|今[天日]|新闻$|\b(?:latest|news)\b"
    ),
    BlockKind.PICTURES: re.compile(r"图片|照片|截图|\b(?:photo|picture|image|screenshot)s?\b"),
}
# Subjects that usually come as a file.
_PAPERWORK = re.compile(r"(?:申请|登记|报名|审批|汇总|申报)[表书]|表格|模板|范本|简章|课件")


class Ranked(NamedTuple):
    """All the hits of a query, in no order."""

    pages: Ints
    scores: Floats


def subject_of(text: str) -> tuple[str, set[BlockKind]]:
    """The query less the words that ask for a kind, and the kinds that it asks for."""
    subject = fold(text)
    asked = {kind for kind, words in _ASKS.items() if words.search(subject)}
    asked |= {BlockKind.DOCUMENTS} if _PAPERWORK.search(subject) else set()
    for words in _ASKS.values():
        subject = words.sub(" ", subject)
    return subject.strip() or text, asked


def choose_blocks(
    reader: MultiReader, subject: str, asked: set[BlockKind], ranked: Ranked, today: datetime
) -> Iterator[tuple[BlockKind, Ints]]:
    """Each block's pages, given the hits for the subject."""
    if not len(ranked.pages):
        return
    strong = ranked.scores >= STRONG * ranked.scores.max()

    def best(keep: Callable[[Ints], np.ndarray], count: int, *, any_hit: bool = False) -> Ints:
        chosen = np.flatnonzero(keep(ranked.pages) & (strong | any_hit))
        return ranked.pages[chosen[np.argsort(-ranked.scores[chosen], kind="stable")[:count]]]

    doc_values = reader.doc_values
    homes = best(lambda pages: doc_values["home"][pages], 5, any_hit=True).tolist()
    if named := [page for page in homes if _names(subject, reader.document(page).title)]:
        yield BlockKind.SITE, np.array(named[:1])
    if BlockKind.DOCUMENTS in asked:
        yield (
            BlockKind.DOCUMENTS,
            best(lambda pages: doc_values["filetype"][pages] != b"html", BLOCK_HITS),
        )
    dated = ranked.pages[strong]
    dates = doc_values["published"][dated]
    dated, dates = (
        column[(dates != UNDATED) & (dates <= seconds(today))] for column in (dated, dates)
    )
    recent = int((dates > seconds(today) - BURST_DAYS * 86400).sum())
    if BlockKind.NEWS in asked or recent >= max(BURST_HITS, BURST_SHARE * len(dated)):
        yield BlockKind.NEWS, dated[np.argsort(-dates, kind="stable")[:BLOCK_HITS]]
    if BlockKind.PICTURES in asked:
        yield (
            BlockKind.PICTURES,
            best(lambda pages: doc_values["pictured"][pages], PICTURE_PAGES, any_hit=True),
        )


def _names(subject: str, title: str) -> bool:
    """Whether the query is a part of the title, or all of it but a word such as 网."""
    name = "".join(subject.split())
    parts = re.split(r"[-_|:·]", subject_of(title)[0].replace("欢迎访问", ""))
    return any(
        name in part and len(name) >= 0.6 * len(part)
        for part in ("".join(p.split()) for p in parts)
    )
