"""From HTML to a `Page`."""

from dataclasses import replace
from itertools import chain, islice

from lxml import etree
from w3lib.encoding import html_to_unicode

from seospider.index.document import PageType
from seospider.index.text import tidy
from seospider.pipelines.directives import AGENT, directives
from seospider.pipelines.markup.content import main_lines
from seospider.pipelines.markup.layout import Element, is_heading, lay_out
from seospider.pipelines.markup.links import base_of, read_feeds, read_forms, read_links
from seospider.pipelines.markup.obstacles import obstacle_of, redirect_of
from seospider.pipelines.markup.scripts import scripted_links
from seospider.pipelines.page import MAX_LABEL, MAX_LINKS, Block, Page, Role
from seospider.pipelines.urls import absolute, path_of


def extract(html: str | bytes, url: str | None = None, *, content_type: str | None = None) -> Page:
    """Read a page. Bytes are decoded as a browser would, given the Content-Type header."""
    encoding = "utf-8"
    if isinstance(html, bytes):
        encoding, html = html_to_unicode(content_type, html, url=url)
    # As bytes, because lxml refuses a string that opens with an XML declaration.
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(html.encode("utf-8", "ignore") or b" ", parser)
    if root is None:
        return Page()
    url = url and absolute(url, url)
    layout = lay_out(root)
    main = main_lines(layout)
    title = tidy(root.findtext(".//title") or "")[:MAX_LABEL]
    blocks = []
    for number, line in enumerate(layout.lines):
        role = Role.HEADING if is_heading(line) else Role.CONTENT
        if line.text != title:
            blocks.append(Block(line.text, role if number in main else Role.ASIDE, line.emphasis))
    page = Page(
        title=title,
        blocks=tuple(blocks),
        keywords=next(iter(_meta(root, "keywords")), ""),
        description=next(iter(_meta(root, "description")), ""),
        page_type=PageType.HOME if url and path_of(url) == "/" else PageType.CONTENT,
        robots=directives(_meta(root, "robots") + _meta(root, AGENT)),
    )
    if url:
        base = base_of(root, url, encoding)
        links = chain(
            read_links(layout.anchors, main, base, encoding), scripted_links(root, base, encoding)
        )
        page = replace(
            page,
            links=tuple(islice(links, MAX_LINKS)),
            feeds=read_feeds(root, base, encoding),
            forms=read_forms(root, base, encoding),
        )
        page = replace(page, redirect=redirect_of(root, page, base, encoding))
    return replace(page, obstacle=obstacle_of(root, page))


def _meta(root: Element, name: str) -> list[str]:
    tags = (tag for tag in root.iter("meta") if tag.get("name", "").strip().lower() == name)
    return [tidy(tag.get("content", ""))[:MAX_LABEL] for tag in tags]
