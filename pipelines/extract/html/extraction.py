"""From HTML to a `Page`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from seospider.core.decoding import decode
from seospider.core.directives import AGENT, directives
from seospider.core.page import (
    MAX_LINKS,
    Link,
    LinkKind,
    Obstacle,
    Page,
    PageType,
    Role,
    TextBlock,
    label,
)
from seospider.core.urls import absolute, without_route
from seospider.pipelines.extract.html.byline import bylines, published, source
from seospider.pipelines.extract.html.content import Content, find_content
from seospider.pipelines.extract.html.embedded import embedded_documents, past_viewers
from seospider.pipelines.extract.html.headline import Headline, find_headline, heading_over
from seospider.pipelines.extract.html.hidden import hidden_outlinks, read_hidden
from seospider.pipelines.extract.html.images import read_images, read_scans
from seospider.pipelines.extract.html.layout import HEADINGS, Layout, lay_out
from seospider.pipelines.extract.html.links import (
    base_of,
    read_canonical,
    read_feeds,
    read_forms,
    read_links,
)
from seospider.pipelines.extract.html.obstacles import is_gone, obstacle_of, redirect_of
from seospider.pipelines.extract.html.page_types import is_home, main_list, page_type
from seospider.pipelines.extract.html.paging import read_paging
from seospider.pipelines.extract.html.parsing import Tree, first, parse, read_meta
from seospider.pipelines.extract.html.scripts import scripted_links
from seospider.pipelines.extract.html.threads import is_forum


def extract(html: str | bytes, url: str | None = None, *, content_type: str | None = None) -> Page:
    """Read a page. Bytes are decoded as a browser would, given the Content-Type header."""
    encoding = "utf-8"
    if isinstance(html, bytes):
        encoding, html = decode(html, content_type, url)
    root = parse(html)
    if root is None:
        return Page()
    tree = Tree(root)
    url = url and absolute(url, url)
    meta = read_meta(tree)
    titles = (tag.text for tag in tree.all("title") if next(tag.iterancestors("svg"), None) is None)
    html_title = label(next(titles, None) or "").strip()

    layout = lay_out(tree)
    headline, content = _read(layout, html_title, meta, url)
    article, hidden_text = read_hidden(
        root, layout, sum(layout.lines[n].prose for n in content.lines)
    )
    if article is not None:
        layout = lay_out(tree, shown={article})
        headline, content = _read(layout, html_title, meta, url)
    near = bylines(layout, content, headline.line)
    date = published(tree, meta, near, content, url)
    gone = _says_gone(layout, content, headline, dated=date is not None)
    if listed := main_list(layout, content, headline.line):
        content = Content(listed, range(listed[0], listed[-1] + 1), [], content.parts)
    kind = page_type(url, html_title, bool(listed))
    title = html_title if is_home(url) and html_title else headline.text

    page = Page(
        title=title,
        html_title=html_title,
        blocks=tuple(_blocks(layout, content, headline, title)),
        keywords=first(meta, "keywords"),
        description=first(meta, "description", "og:description"),
        published=date if kind is PageType.CONTENT else None,
        source=source(meta, near) if kind is PageType.CONTENT else "",
        page_type=kind,
        robots=directives(meta.get("robots", []) + meta.get(AGENT, [])),
        encoding=encoding,
        hidden_text=hidden_text or (hidden_outlinks(layout, url) if url else ""),
    )
    if url:
        base = base_of(tree, url, encoding)
        links = chain(
            (
                Link(file, title, kind=LinkKind.EMBEDDED)
                for file in embedded_documents(tree, html, base, encoding)
            ),
            past_viewers(read_links(layout.anchors, content, base, encoding)),
            scripted_links(tree, layout, url, base, encoding),
        )
        kept = tuple(islice(links, MAX_LINKS))
        is_notice = kind is PageType.CONTENT
        scans = read_scans(layout, content, headline.line, base, encoding) if is_notice else ()
        page = replace(
            page,
            links=kept,
            paging=read_paging(
                tree, layout, content, kept, url, is_list=bool(listed), has_pictures=bool(scans)
            ),
            images=read_images(layout, content, base, encoding),
            scans=scans,
            canonical=read_canonical(tree, base, encoding),
            feeds=read_feeds(tree, base, encoding),
            forms=read_forms(tree, base, encoding),
        )
        # An error page that sends its visitor home has not moved there.
        redirect = None if gone else redirect_of(tree, page, base, encoding)
        # Nor has an application that picks its first route.
        # One that sets a cookie and reloads is left to the browser.
        reloads = redirect == url and "document.cookie" in html
        if redirect and not (reloads or redirect.startswith(f"{without_route(url)}#")):
            page = replace(page, redirect=redirect)
    obstacle = Obstacle.GONE if gone else obstacle_of(tree, page)
    return page if obstacle is None else replace(page, obstacle=obstacle)


def _read(
    layout: Layout, html_title: str, meta: dict[str, list[str]], url: str | None
) -> tuple[Headline, Content]:
    headline = find_headline(layout, html_title, meta)
    content = find_content(layout, headline.line, is_forum(url))
    if headline.line is None and content.lines:
        headline = heading_over(layout, content.lines[0], html_title) or headline
    return headline, content


def _says_gone(layout: Layout, content: Content, headline: Headline, *, dated: bool) -> bool:
    lines = layout.lines if headline.line is None else []
    beside = [line.text for line in lines if not (line.linked or content.parts[line.box])]
    return is_gone(
        headline.text, [layout.lines[n].text for n in content.lines], beside, dated=dated
    )


def _blocks(
    layout: Layout, content: Content, headline: Headline, title: str
) -> Iterator[TextBlock]:
    main, aside, body = set(content.lines), Role.ASIDE, Role.CONTENT
    for number, line in enumerate(layout.lines):
        if line.text == title and (number == headline.line or number in main):
            continue
        role = aside
        if number in main:
            role = Role.HEADING if line.box.tag in HEADINGS else body
        yield TextBlock(line.text, role, line.emphasis)
