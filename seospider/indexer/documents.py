"""What the index is given for a stored page."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import msgspec

from seospider.core.audience import Audience
from seospider.core.fetching import OTHER_ARCHIVE
from seospider.core.number_labels import labelled_numbers, labelled_on
from seospider.core.page import Form, Label, Page, Role, Shape, TextBlock
from seospider.core.personal_data import WITHHELD, find_numbers
from seospider.core.text import fingerprint, fold
from seospider.core.urls import readable, site_of
from seospider.core.vocabulary import pattern
from seospider.index.document import Document, Line, apart
from seospider.indexer.audiences import FILE_EXTENSION
from seospider.indexer.context import Context
from seospider.indexer.genres import genre_of
from seospider.store.changes import Version
from seospider.store.states import ADDRESS_ONLY, Reason
from seospider.store.urls import Url

MOST_EMPHASIS = 0.3  # a page that stresses more than this share of its text stresses nothing
LONGEST_QUESTION = 100  # characters
CAPTIONS = 3  # rows of a table that may stand above its header
_FIGURE = re.compile(r"(?<!\d)(?!(?:19|20)\d\d年)\d{3}|\d:\d\d|^\d+ ")
_COLUMN_NAME = pattern("column_name")
_ROWS = Shape.ROW, Shape.MORE_OF_ROW
_NO_FORM = Form(Shape.PARAGRAPH)
_NAVIGATION = frozenset({Label.BREADCRUMB, Label.MENU, Label.PAGER, Label.NEIGHBOUR})


class Indexable(NamedTuple):
    document: Document | None  # None for a page that nobody may see
    version: Version
    narrowed_to: Audience | None  # the audience of a file, if it is less than the file's own


def document_for(context: Context, url: Url, edition: int) -> Indexable | None:
    store, pages = context.store, context.pages
    page = pages.for_index(url)
    if page is None and (url.reason not in ADDRESS_ONLY or url.is_history):
        return None
    read, (audience, *_), anchors, lenders = context.of(url, page, partial(_unread_page, url))
    kept = store.templates.kept_on(site_of(url.url), url.id)
    version = page and _version_of(url, pages.own(url, read) if kept else read, audience)
    document = None
    if audience is not Audience.NOBODY:
        document = to_document(url.id, url.url, read, anchors, edition)
        document = replace(
            document,
            genre=context.labels.for_url(url.url).category or document.genre,
            audience=int(audience),
            lenders=lenders,
            address_only=page is None,
            forbidden=page is None and url.reason is Reason.ROBOTS,
        )
    is_narrowed = audience < context.audiences.linker(url.id)[1]
    return Indexable(document, version or Version(url.id), audience if is_narrowed else None)


def _unread_page(url: Url, anchors: Sequence[str]) -> Page:
    """A stand-in for a page that could not be read, made from its address and its links."""
    extension = next(filter(None, map(FILE_EXTENSION.search, (url.url, *anchors))), None)
    unnamed = "archive" if url.detail == OTHER_ARCHIVE else "html"
    filetype = extension[1].lower() if extension else unnamed
    return Page(blocks=(TextBlock(readable(url.url)),), filetype=filetype)


def to_document(
    id_: int, url: str, page: Page, anchors: Sequence[str], edition: int = 0
) -> Document:
    """The blocks' words are reused if they were cut with this `edition` of the dictionary."""
    content, aside = page.content, [block for block in page.blocks if block.role is Role.ASIDE]
    words = [block.words for block in content if block.words is not None]
    text = "\n".join(block.text for block in content)
    emphasis = [run for block in content for run in block.emphasis]
    document = Document(
        id=id_,
        url=url,
        title=page.title,
        text=text,
        headings=_distinct(
            block.text
            for block in content
            if block.role is Role.HEADING or _is_a_question(block.text)
        ),
        emphasis=_distinct(emphasis)
        if sum(map(len, emphasis)) <= MOST_EMPHASIS * len(text)
        else "",
        keywords=page.keywords,
        description=page.description,
        anchors=_distinct(anchors),
        aside="\n".join(block.text for block in aside),
        outline=_outline(content),
        cells=tuple(
            tuple(len(cell.split()) for cell in block.form.cells)
            for block in content
            if block.form and block.form.shape in _ROWS
        ),
        navigation=tuple(n for n, block in enumerate(aside) if block.label in _NAVIGATION),
        published=page.published,
        filetype=page.filetype,
        page_type=page.page_type.value,
        genre=page.category or genre_of(page, text).value,
        archivable="noarchive" not in page.robots,
        images=tuple((image.url, image.label) for image in page.images if image.label),
        site_name=page.site_name,
        column=page.column,
        fields=page.fields,
        lists=page.lists,
        words=page.words,
        precut=" ".join(words) if len(words) == len(content) and page.edition == edition else None,
    )
    labelled = labelled_on(page) | labelled_numbers(document.anchors)
    if labelled or any(any(find_numbers(one, WITHHELD, {})) for one in document.texts() if one):
        return replace(document, has_personal_data=True, labelled=tuple(labelled.items()))
    return document


def _outline(blocks: Sequence[TextBlock]) -> str:
    lines = [Line.HEADING if block.role is Role.HEADING else Line.PARAGRAPH for block in blocks]
    tables = defaultdict[int | None, list[list[int]]](list)  # the lines of each row
    for number, form in enumerate(block.form for block in blocks):
        if form and form.shape in _ROWS:
            rows = tables[form.number]
            if form.shape is Shape.ROW or not rows:
                rows.append([])
            lines[number] = (
                Line.MORE_OF_ROW if rows[-1] else Line.ROW if rows[1:] else Line.FIRST_ROW
            )
            rows[-1].append(number)
    for rows in tables.values():
        for row in rows[:-1][: CAPTIONS + 1]:
            cells = [cell for n in row for cell in (blocks[n].form or _NO_FORM).cells if cell]
            if cells[1:]:  # a caption has a row to itself
                lines[row[0]] = Line.HEADER if _is_a_header(cells) else lines[row[0]]
                break
    return "".join(lines).rstrip(Line.PARAGRAPH)


def _is_a_header(cells: list[str]) -> bool:
    """A row of data has figures, or few cells that sound like the name of a column."""
    names = sum(bool(_COLUMN_NAME.search(fold(cell))) for cell in cells)
    return 2 * names >= len(cells) and not _FIGURE.search(" ".join(cells))


def _version_of(url: Url, page: Page, audience: Audience) -> Version:
    """Side text and the links to a page are not exported, so they make no new version."""
    labels = (page.title, page.keywords, page.description, page.site_name, page.column)
    forms = [(block.role, block.form) for block in page.content]
    rest = msgspec.json.encode((page.page_type, page.fields, page.published, forms)).decode()
    rest += page.category + "".join(page.lists)
    if audience is not Audience.PUBLIC:
        rest += str(audience)
    digest = fingerprint(page.text, *labels, rest)
    return Version(url.id, url.url, digest, audience is Audience.PUBLIC)


def _distinct(texts: Iterable[str]) -> str:
    return apart(*dict.fromkeys(texts))


def _is_a_question(line: str) -> bool:
    """Whether the line is a question, as in an FAQ, where it serves as its answer's heading."""
    return (line.endswith(("？", "?")) and len(line) <= LONGEST_QUESTION) or line.startswith(
        ("问：", "问:")
    )
