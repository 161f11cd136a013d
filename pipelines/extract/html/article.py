"""What a page says: its title, its content and its date, and where each came from.

A rule in `sites.toml` outranks the metas of the standard for government sites and the markup of a
known CMS, and those outrank a guess.
"""

from dataclasses import dataclass, replace
from datetime import datetime

from seospider.core.page import Label, PageType, Source
from seospider.core.titles import (
    HOME,
    SITE_NAME,
    is_name_of_a_body,
    letters,
    looks_like_a_site,
    parts_of,
)
from seospider.pipelines.extract.html import byline
from seospider.pipelines.extract.html.boilerplate import byline_under, label_lines
from seospider.pipelines.extract.html.breadcrumbs import COLUMN_NAME, find_trail
from seospider.pipelines.extract.html.content import (
    Content,
    find_content,
    in_bodies,
    with_attachments,
)
from seospider.pipelines.extract.html.fields import read_head
from seospider.pipelines.extract.html.headline import (
    Headline,
    find_headline,
    given_headline,
    heading_with_byline,
    headings_over,
    without_site,
)
from seospider.pipelines.extract.html.layout import NEAR, Layout
from seospider.pipelines.extract.html.page_types import is_home, main_list, page_type
from seospider.pipelines.extract.html.parsing import Tree, first
from seospider.pipelines.extract.html.rules import Selection

# A CMS's box is only a widget if the prose outside it exceeds ELSEWHERE bytes and DWARFS times
# the prose inside.
ELSEWHERE, DWARFS = 600, 3
KIND = 4  # characters in a title so short that it only names a kind of page
ABOVE = 150  # bytes between the headline and a CMS's box: a subtitle, and buttons


@dataclass(frozen=True, slots=True)
class Markup:
    tree: Tree
    meta: dict[str, list[str]]
    html_title: str
    url: str | None
    selection: Selection
    is_forum: bool


class Article:
    headline: Headline
    content: Content

    def __init__(self, markup: Markup, layout: Layout) -> None:
        self.layout, self._markup = layout, markup
        self._trail = find_trail(layout, markup.html_title)
        self._frame = label_lines(layout, self._trail, markup.html_title)
        self._head = read_head(layout.lines)
        self._outside = self._frame.union(self._head.lines)
        self.heading = ""  # a headline to fall back on
        self._read_under(self._first_headline())
        if not (markup.selection.title or "articletitle" in markup.meta) or self._is_generic():
            self._reconsider_headline()
        self.prose = sum(layout.lines[n].prose for n in self.content.lines)
        self.is_list = False
        self.is_signed = byline_under(layout.lines, self.headline.line) is not None

    def _first_headline(self) -> Headline:
        markup = self._markup
        if markup.selection.title:
            return given_headline(self.layout, markup.selection.title, Source.RULE)
        if title := first(markup.meta, "articletitle"):
            return given_headline(self.layout, title, Source.META)
        return find_headline(self.layout, markup.html_title, markup.meta)

    def _read_under(self, headline: Headline) -> None:
        layout, markup = self.layout, self._markup
        self.headline, self.text_source = headline, Source.PROSE
        self.content = find_content(layout, headline.line, self._outside, markup.is_forum)
        if markup.selection.content and layout.bodies:
            self.text_source = Source.RULE
        elif layout.bodies and self._trusts_cms():
            self.text_source = Source.CMS
        if self.text_source is not Source.PROSE:
            whole = self.text_source is Source.RULE
            self.content = in_bodies(layout, self.content, headline.line, whole=whole)
        if self.text_source is not Source.RULE:
            own = [n for n in self.content.lines if layout.lines[n].label is not Label.PAGER]
            is_stamp = len(own) == 1 and byline.is_bare_date(layout.lines[own[0]])
            self.content = replace(self.content, lines=[] if is_stamp else own)

    def _trusts_cms(self) -> bool:
        lines, (box, *others) = self.layout.lines, self.layout.bodies
        inside = sum(line.prose for line in lines[box.start : box.stop])
        outside = sum(lines[n].prose for n in self.content.lines if not box.start <= n < box.stop)
        # On a teacher's page, say, the CMS's box is one field below many others.
        above = range(0) if self.headline.line is None else range(self.headline.line + 1, box.start)
        said_above = sum(
            lines[n].size - lines[n].linked
            for n in above
            if n not in self._outside and not byline.is_byline(lines[n])
        )
        is_field = said_above > max(ABOVE, sum(line.size for line in lines[box.start : box.stop]))
        is_footer = (
            box.start < box.stop
            and self._frame.issuperset(range(box.start, box.stop))
            and lines[box.start].label is Label.LEGAL
        )
        is_widget = (
            is_field
            or is_footer
            or outside > max(ELSEWHERE, DWARFS * inside)
            or is_home(self._markup.url)
        )
        return not is_widget and all(other.stop <= box.stop for other in others)

    def _is_generic(self) -> bool:
        """Whether the title is only the name of the site or of a column."""
        names = (
            first(self._markup.meta, name) for name in ("sitename", "og:site_name", "columnname")
        )
        columns = (step for step in self._trail.steps if len(step) <= COLUMN_NAME)
        is_name = letters(self.headline.text) in map(letters, (*names, *columns))
        return is_name and self.headline.source is not Source.RULE

    def _reconsider_headline(self) -> None:
        layout, headline, title = self.layout, self.headline, self._markup.html_title
        start = next(iter(self.content.lines), max(self.content.span.start, self._trail.lines.stop))
        above = range(max(start - NEAR, 0), min(start + NEAR // 2, len(layout.lines)))
        signed = heading_with_byline(layout, above, self._outside)
        if signed and headline.line is not None and byline_under(layout.lines, signed.line) is None:
            signed = None  # under a heading that is on the page, a bare date may open the text
        styled = list(headings_over(layout, start, title)) if self.content.lines else []
        is_site = headline.line is None and (not title or looks_like_a_site(without_site(title)))
        is_body = (
            headline.line is None
            and len(headline.text) <= SITE_NAME
            and is_name_of_a_body(headline.text)
        )
        if is_site or is_body or self._is_generic():
            stated = dict(self._head.fields).get("标题")
            in_head = given_headline(layout, stated, Source.HEADLINE) if stated else None
            better = [in_head, signed, *styled * is_site]
        else:  # a <title> that is nowhere on the page gives way to a longer heading
            better = [h for h in styled if headline.line is None and self._is_main_heading(h)]
        if found := next(filter(None, better), None):
            self._read_under(found)
        elif spare := next(filter(None, (signed, *styled)), None):
            self.heading = spare.text if spare.line != headline.line else ""

    def _is_main_heading(self, heading: Headline) -> bool:
        line = self.layout.lines[heading.line or 0]
        if line.box.tag == "h1" and len(line.text) > SITE_NAME:
            return True
        # So short a title names a kind of page, such as 企业主页, and not this one.
        is_a_kind = len(self.headline.text) <= KIND and len(parts_of(self._markup.html_title)) > 1
        is_styled = line.box.tag == "h1" or "tit" in line.box.classes.lower()
        return (
            is_a_kind
            and is_styled
            and len(line.text) > 2 * len(self.headline.text)
            and "。" not in line.text
        )

    def find_date(self) -> tuple[datetime | None, Source, str]:
        """The date of publication, where that came from, and the source that is credited."""
        markup = self._markup
        read = byline.date_reader(markup.tree, markup.html_title, markup.url)
        near = byline.bylines(self.layout, self.content, self.headline.line, self._head.lines)
        credit = byline.source(markup.meta, near)
        selected = (read(text, labelled=True) for text in markup.selection.dates)
        if date := next(filter(None, selected), None):
            return date, Source.RULE, credit
        return *byline.published(
            markup.tree, markup.meta, near, self.content, markup.url, read
        ), credit

    def classify(self) -> PageType:
        """The page's type. A list's content becomes its rows; a notice's gains attachments."""
        layout, content, line = self.layout, self.content, self.headline.line
        is_guess = self.text_source is Source.PROSE
        rows = None if content.is_thread else main_list(layout, content, line, self._frame)
        self.is_list = rows is not None and (
            is_guess or (self.text_source is Source.RULE and bool(set(rows) & set(content.lines)))
        )
        if rows is not None and is_guess:
            span = range(rows[0], rows[-1] + 1) if rows else range(0)
            self.content, self.text_source = Content(rows, span, [], content.parts), Source.ROWS
        elif self.text_source is not Source.RULE:
            after = content.span.start - 1 if line is None else line
            self.content = with_attachments(layout, content, after, self._outside)
        return page_type(self._markup.url, self._markup.html_title, self.is_list)

    @property
    def fields(self) -> tuple[tuple[str, str], ...]:
        found = {} if self.is_list else dict(self._head.fields)
        return tuple((found | self._markup.selection.fields).items())

    def column(self) -> tuple[str, Source]:
        named = first(self._markup.meta, "columnname", "article:section")
        if named and not HOME.fullmatch(named):
            return named, Source.META
        step = self._trail.column("" if self.is_list else self.headline.text)
        return step, Source.BREADCRUMB if step else Source.NONE
