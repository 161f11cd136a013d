"""Columns with nothing in them, and articles with next to nothing."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from seospider.audit.findings import Finding, FindingKind, Verdict, Well, fact
from seospider.audit.reading import Outline, Subject
from seospider.audit.survey import Survey
from seospider.audit.tags import Use
from seospider.core.page import LinkKind, PageType, Region, Role, Scripted, Shape
from seospider.core.text import fold, tokens
from seospider.core.titles import letters
from seospider.core.urls import site_of
from seospider.pipelines.extract.html.dates import date_in

THIN = 80  # Chinese characters: two or three sentences
WORD_WORTH = 1.7  # Chinese characters to an English word, as translators reckon
LONGEST_LABEL = 10  # Chinese characters' worth; a longer link is an item, and no part of a menu
IN_A_TEMPLATE = 3  # pages that show one picture
_KINDS = (FindingKind.EMPTY_COLUMN, FindingKind.THIN_CONTENT)
_LEADS_TO_MORE = (LinkKind.EMBEDDED, LinkKind.PAGER)
_HEADS_A_LIST = re.compile(r"(?:标题|序号|名称|日期|时间|title|date)(?: |$)", re.IGNORECASE)
_SAYS_NOTHING = re.compile(
    r"\W*(?:.{0,10}(?:暂无|没有|尚无|未找到).{0,10}|.{0,10}(?:建设|更新|完善|整理)中.{0,8}|敬请期待"
    r"|no (?:data|content|items?|records?).{0,12})?\W*",
    re.IGNORECASE,
)


def substance(text: str) -> int:
    """Its length in Chinese characters' worth."""
    found = [token for token in tokens(fold(text[: 10 * THIN])) if token.isalnum()]
    return round(sum(WORD_WORTH if token[1:] else 1 for token in found))


def lack_of_text(survey: Survey, subject: Subject) -> Iterator[Verdict]:
    """Text that other pages have too still counts, and so does the page's own side text."""
    url, page, whole, *_ = subject
    if not subject.is_html or page.paging.scripted is Scripted.CONTENT:
        return
    size = substance(whole.text)
    has_more = page.images or page.scans or size >= THIN or substance(page.aside) >= 2 * THIN
    edges = () if has_more else survey.store.links.out_of(url.id)
    if has_more or any(edge.kind in _LEADS_TO_MORE and edge.target != url.id for edge in edges):
        yield from (Well(kind, url.url) for kind in _KINDS)
        return
    if not (is_blank := _is_blank(survey, subject)):
        yield Well(FindingKind.EMPTY_COLUMN, url.url)
    if is_blank and _is_a_column(survey, subject):
        names_its_site = page.site_name and page.site_name in page.title
        evidence = fact("blank", page.column if names_its_site and page.column else page.title)
        yield Finding(FindingKind.EMPTY_COLUMN, url.url, (evidence,), survey.linking(url))
    elif page.page_type is PageType.CONTENT and survey.original_of(url) == url:
        yield Finding(FindingKind.THIN_CONTENT, url.url, (fact("size", size),))


def _is_blank(survey: Survey, subject: Subject) -> bool:
    url, page, whole, *_ = subject
    content = (block for block in whole.blocks if block.role is Role.CONTENT)
    said = [block for block in content if block.text not in (page.title, page.column, page.heading)]
    is_one_row = len(said) == 1 and said[0].form and said[0].form.shape is Shape.ROW
    is_a_bare_table = is_one_row and _HEADS_A_LIST.search(said[0].text)
    text = "" if is_a_bare_table else " ".join(block.text for block in said)
    if page.paging.items or not _SAYS_NOTHING.fullmatch(text):
        return False
    template = "\n".join(block.text for block in {*whole.blocks} - {*page.blocks})
    links = (e for e in survey.store.links.out_of(url.id) if not e.kind and e.target != url.id)
    has_items = any(
        edge.region is Region.CONTENT
        or (edge.region is Region.ASIDE and substance(edge.anchor) > LONGEST_LABEL)
        for edge in links
        if not edge.anchor or edge.anchor not in template
    )
    return not (has_items or any(map(date_in, page.aside.split("\n"))))


def _is_a_column(survey: Survey, subject: Subject) -> bool:
    """It is a list, or the menus of other pages name it."""
    url, page, *_ = subject
    if page.page_type is not PageType.CONTENT:
        return page.page_type is not PageType.HOME
    headings = (block.text for block in page.blocks if block.role is Role.HEADING)
    names = {*map(letters, (page.title, page.column, page.heading, *headings))} - {""}
    links = survey.store.links.into(url.id, 50)
    menus = (link for link in links if link.region is not Region.CONTENT)
    return not page.published and any(letters(link.anchor) in names for link in menus)


def with_nothing_to_show(verdicts: list[Verdict], pages: Sequence[Outline]) -> Iterator[Verdict]:
    """A page may say it all in a gallery, a frame or a video that is its own."""
    shown = {page.url.url: _shown_by(page) for page in pages}
    uses = Counter((site_of(url), one) for url, each in shown.items() for one in each)
    for one in verdicts:
        is_bare = all(uses[site_of(one.url), each] >= IN_A_TEMPLATE for each in shown[one.url])
        yield one if is_bare else Well(one.kind, one.url)


def _shown_by(page: Outline) -> list[str]:
    """A picture with a query is taken for a visit counter."""
    resources = page.tags.resources.items() if page.tags else ()
    loaded = (
        address
        for address, use in resources
        if use in (Use.FRAME, Use.MEDIA) or (use is Use.PICTURE and "?" not in address)
    )
    # Pages at different depths spell a template's pictures differently.
    named = (one.lstrip("./") for one in page.tags.media) if page.tags else ()
    return [*{*loaded, *named}]
