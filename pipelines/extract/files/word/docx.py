"""Word's XML: a .docx, which is read a paragraph at a time, and the single file of Word 2003."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from seospider.core.page import TextBlock
from seospider.pipelines.extract.files.markup import Markup
from seospider.pipelines.extract.files.package import Member, Package
from seospider.pipelines.extract.files.page_numbers import margin_text
from seospider.pipelines.extract.files.word.numbering import Numbering
from seospider.pipelines.extract.files.word.styles import Styles
from seospider.pipelines.extract.files.xml import Element
from seospider.pipelines.extract.unreadable import intact, skipped_on_error


def content(package: Package, *, with_hidden: bool) -> Iterator[TextBlock | Member]:
    main = package.main_part()
    styles, numbering = Styles(), Numbering()
    with skipped_on_error():
        for path in package.related(main, "styles"):
            styles = Styles(package.xml(path))
        for path in package.related(main, "numbering"):
            numbering = Numbering(package.xml(path))
    markup = Markup(styles, numbering, with_hidden)

    def margins(kind: str) -> Iterator[TextBlock]:
        parts = (intact(markup.part(package, path)) for path in package.related(main, kind))
        return margin_text(chain.from_iterable(parts))

    yield from margins("header")
    yield from markup.part(package, main)
    for path in package.related(main, "aFChunk"):  # HTML or another file, which Word shows inline
        yield Member("", partial(package.read, path))
    yield from intact(markup.attached(package, main))
    yield from margins("footer")


def blocks_2003(root: Element, *, with_hidden: bool) -> Iterator[TextBlock]:
    markup = Markup(Styles(root.find("{*}styles")), with_hidden=with_hidden)

    def margins(tag: str) -> Iterator[TextBlock]:
        return margin_text(chain.from_iterable(map(markup.blocks, root.iter(tag))))

    yield from margins("{*}hdr")
    for body in root.iterfind("{*}body"):
        yield from markup.blocks(body)
    yield from margins("{*}ftr")
