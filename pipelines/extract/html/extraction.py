"""From HTML to a `Page`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from seospider.core.decoding import decode
from seospider.core.directives import AGENT, directives
from seospider.core.labels import Position, kind_of_content, labels_in, wording_of
from seospider.core.page import (
    MAX_LINKS,
    MAX_SCANS,
    Label,
    Link,
    LinkKind,
    Obstacle,
    Origin,
    Page,
    PageType,
    Role,
    Source,
    Sources,
    TextBlock,
    label,
)
from seospider.core.site_config import DEFAULT_CONFIG, SiteConfig
from seospider.core.titles import PLACEHOLDER, site_name_in
from seospider.core.urls import absolute, without_route
from seospider.pipelines.extract.html.article import Article, Markup
from seospider.pipelines.extract.html.content import Content
from seospider.pipelines.extract.html.embedded import embedded_documents, past_viewers
from seospider.pipelines.extract.html.forms import forms_of
from seospider.pipelines.extract.html.headline import Headline
from seospider.pipelines.extract.html.hidden import read_hidden
from seospider.pipelines.extract.html.images import read_images, read_scans
from seospider.pipelines.extract.html.layout import HEADINGS, Layout
from seospider.pipelines.extract.html.links import (
    base_of,
    read_canonical,
    read_feeds,
    read_forms,
    read_links,
)
from seospider.pipelines.extract.html.menus import Menus
from seospider.pipelines.extract.html.obstacles import is_gone, obstacle_of, redirect_of
from seospider.pipelines.extract.html.paging import read_paging
from seospider.pipelines.extract.html.parsing import Tree, first, parse, read_meta
from seospider.pipelines.extract.html.planted import hidden_by_own_sheets
from seospider.pipelines.extract.html.rules import Selection
from seospider.pipelines.extract.html.scripts import scripted_links
from seospider.pipelines.extract.html.threads import is_forum
from seospider.pipelines.extract.html.walker import lay_out


def extract(html: str | bytes, url: str | None = None, *, content_type: str | None = None) -> Page:
    """Read a page. Bytes are decoded as a browser would, given the Content-Type header."""
    return extract_by(DEFAULT_CONFIG, html, url, content_type)


def extract_by(
    config: SiteConfig, html: str | bytes, url: str | None, content_type: str | None
) -> Page:
    encoding = "utf-8"
    if isinstance(html, bytes):
        encoding, html = decode(html, content_type, url)
    return extract_decoded(config, html, url, encoding)


def extract_decoded(config: SiteConfig, html: str, url: str | None, encoding: str) -> Page:
    """Read decoded HTML. `encoding` is its original one, which its links' queries are sent in."""
    root = parse(html)
    if root is None:
        return Page()
    tree = Tree(root)
    texts = (tag.text for tag in tree.all("title") if next(tag.iterancestors("svg"), None) is None)
    html_title = label(next(texts, None) or "").strip()
    url, selection = url and absolute(url, url), Selection(root, config)
    telling = "" if PLACEHOLDER.fullmatch(html_title) else html_title
    markup = Markup(tree, read_meta(tree), telling, url, selection, is_forum(url, html))

    selection.dropped |= hidden_by_own_sheets(tree, url) if url else set()
    titles = f"{selection.title} {first(markup.meta, 'articletitle', 'og:title')} {html_title}"
    article = Article(markup, lay_out(tree, selection, titles, menus=Menus()))
    hidden = read_hidden(tree, article.layout, article.prose)
    if hidden.article is not None:
        article = Article(markup, lay_out(tree, selection, titles, {hidden.article}, Menus()))
    page = _page_of(markup, article)
    tabs = (TextBlock(line, Role.ASIDE, label=Label.CONTENT) for line in hidden.one_click_away)
    page = replace(page, blocks=(*page.blocks, *tabs), html_title=html_title, encoding=encoding)
    if url:
        page = _with_addresses(page, markup, article, html)
    obstacle = page.obstacle or obstacle_of(tree, page)
    return page if obstacle is page.obstacle else replace(page, obstacle=obstacle)


def _page_of(markup: Markup, article: Article) -> Page:
    meta, headline = markup.meta, article.headline
    date, date_source, credit = article.find_date()
    gone = _says_gone(article.layout, article.content, headline, dated=date is not None)
    kind = article.classify()
    if kind is PageType.HOME and markup.html_title and headline.source is not Source.RULE:
        headline = Headline(markup.html_title, headline.line, Source.TITLE_TAG)
    if kind is not PageType.CONTENT and date_source is not Source.RULE:
        date, date_source = None, Source.NONE
    column, column_source = ("", Source.NONE) if kind is PageType.HOME else article.column()
    site_name = first(meta, "sitename", "og:site_name")
    return Page(
        title=headline.text,
        heading=article.heading,
        blocks=tuple(_blocks(article.layout, article.content, headline)),
        keywords=first(meta, "keywords"),
        description=first(meta, "description", "og:description"),
        published=date,
        source=credit if kind is PageType.CONTENT else "",
        page_type=kind,
        robots=directives(meta.get("robots", []) + meta.get(AGENT, [])),
        obstacle=Obstacle.GONE if gone else None,
        site_name=site_name or (site_name_in(markup.html_title) if kind is PageType.HOME else ""),
        column=column,
        fields=article.fields,
        matches=tuple(markup.selection.matches),
        sources=Sources(
            headline.source,
            date_source,
            article.text_source,
            column_source,
            Source.META if site_name else Source.NONE,
        ),
    )


def _with_addresses(page: Page, markup: Markup, article: Article, html: str) -> Page:
    """The page with the URLs that it links to, embeds or redirects to."""
    tree, url, layout, content = markup.tree, markup.url, article.layout, article.content
    assert url
    base, encoding = base_of(tree, url, page.encoding), page.encoding
    files = embedded_documents(tree, html, base, encoding)
    found = chain(
        (Link(file, page.title, kind=LinkKind.EMBEDDED) for file in files),
        past_viewers(read_links(layout.anchors, content, base, encoding)),
        scripted_links(tree, layout, url, base, encoding),
    )
    links, is_notice = tuple(islice(found, MAX_LINKS)), page.page_type is PageType.CONTENT
    scans = read_scans(layout, content, article.headline.line, base, encoding) if is_notice else ()
    cuts = {
        f"its links after the first {MAX_LINKS:,}": next(found, None),
        f"the text in its pictures after the first {MAX_SCANS}": scans[MAX_SCANS:],
    }
    page = replace(
        page,
        cut="; ".join(words for words, rest in cuts.items() if rest),
        links=links,
        paging=read_paging(tree, article, links, url, has_pictures=bool(scans)),
        images=read_images(layout, content, base, encoding),
        scans=scans[:MAX_SCANS],
        canonical=read_canonical(tree, base, encoding),
        feeds=read_feeds(tree, base, encoding),
        forms=read_forms(tree, base, encoding),
    )
    # An error page that sends its visitor home has not moved there.
    redirect = None if page.obstacle else redirect_of(tree, page, base, encoding)
    # Nor has an application that picks its first route, or a page that sets a cookie and reloads.
    stays = redirect == url and "document.cookie" in html
    if redirect and not (stays or redirect.startswith(f"{without_route(url)}#")):
        return replace(page, redirect=redirect)
    return page


def _says_gone(layout: Layout, content: Content, headline: Headline, *, dated: bool) -> bool:
    lines = layout.lines if headline.line is None else []
    beside = [line.text for line in lines if not (line.linked or content.parts[line.box])]
    return is_gone(
        headline.text, [layout.lines[n].text for n in content.lines], beside, dated=dated
    )


def _blocks(layout: Layout, content: Content, headline: Headline) -> Iterator[TextBlock]:
    lines, title = layout.lines, headline.text
    numbers = [n for n in content.lines if lines[n].text != title]
    main = dict(zip(numbers, labels_in([lines[n].text for n in numbers], title), strict=True))
    forms = forms_of(layout, content.lines, content.span)
    left_out, first = {headline.line, *content.lines}, min(numbers, default=len(lines))
    last = max(numbers, default=0)
    aside, snapshot, menu, parts = Role.ASIDE, Origin.SNAPSHOT, Label.MENU, content.parts
    for number, line in enumerate(lines):
        text, box = line.text, line.box
        if line.menu is not None:
            yield from line.menu
            continue
        if number in main:
            role, form = Role.HEADING if box.tag in HEADINGS else Role.CONTENT, forms.get(number)
            kind = main[number] or kind_of_content(role, form)
        elif text == title and number in left_out:
            continue
        else:
            role, form, kind = aside, None, line.label
            if not kind:
                kind = menu if line.is_link and parts[box] else kind
            elif not (line.is_certain or (line.is_link and parts[box])):
                position = Position.HEAD if number < first else Position.FOOT
                kind = wording_of(text).at(Position.MIDDLE if first < number < last else position)
        yield TextBlock(text, role, line.emphasis, None, snapshot, form, box.place, kind)
