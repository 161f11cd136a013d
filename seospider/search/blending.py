"""Blended results (整合搜索): the few queries whose first page gains a block of one kind of hit."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from enum import StrEnum

from seospider.core.page import PageType
from seospider.core.text import fold
from seospider.index.backend import Candidate, IndexReader, Matches
from seospider.index.query.conditions import Between, Equals, Not

BLOCK_HITS = 3
STRONG = 0.5  # a hit with this share of the best score is really about the query
# A subject is in the news if this many of its strong hits, and this share of the dated ones,
# are from the last few days.
BURST_HITS, BURST_SHARE, BURST_DAYS = 3, 1 / 3, 7
HOME_PAGES = 5  # how many of the best home pages are checked for the query's name
PICTURE_PAGES = 20  # how many of the best hits with pictures are searched for a matching one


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


def subject_of(text: str) -> tuple[str, set[BlockKind]]:
    """The query less the words that ask for a kind, and the kinds that it asks for."""
    subject = fold(text)
    asked = {kind for kind, words in _ASKS.items() if words.search(subject)}
    asked |= {BlockKind.DOCUMENTS} if _PAPERWORK.search(subject) else set()
    for words in _ASKS.values():
        subject = words.sub(" ", subject)
    return subject.strip() or text, asked


def choose_blocks(
    reader: IndexReader, subject: str, asked: set[BlockKind], matches: Matches, today: date
) -> Iterator[tuple[BlockKind, list[Candidate]]]:
    """Each block's pages, given the matches for the subject."""
    if not (best := matches.top(1)):
        return
    strong = STRONG * best[0].score
    homes = matches.narrowed(Equals("page_type", PageType.HOME)).top(HOME_PAGES)
    for home, document in zip(homes, reader.documents(home.key for home in homes), strict=True):
        if _names(subject, document.title):
            yield BlockKind.SITE, [home]
            break
    if BlockKind.DOCUMENTS in asked:
        files = matches.narrowed(Not(Equals("filetype", "html")), strong)
        yield BlockKind.DOCUMENTS, files.top(BLOCK_HITS)
    dated = matches.narrowed(Between("published", last=datetime.combine(today, time.max)), strong)
    if BlockKind.NEWS in asked or _is_burst(dated, today):
        yield BlockKind.NEWS, dated.top(BLOCK_HITS, "date")
    if BlockKind.PICTURES in asked:
        yield BlockKind.PICTURES, matches.narrowed(Equals("has_images", True)).top(PICTURE_PAGES)


def _is_burst(dated: Matches, today: date) -> bool:
    since = datetime.combine(today - timedelta(BURST_DAYS - 1), time.min)
    recent = dated.narrowed(Between("published", since))
    return recent.total >= max(BURST_HITS, BURST_SHARE * dated.total)


def _names(subject: str, title: str) -> bool:
    """Whether the subject makes up most of one part of the title, as 招生 does of 招生网."""
    name = "".join(subject.split())
    parts = re.split(r"[-_|:·]", subject_of(title)[0].replace("欢迎访问", ""))
    return any(
        name in part and len(name) >= 0.6 * len(part)
        for part in ("".join(p.split()) for p in parts)
    )
