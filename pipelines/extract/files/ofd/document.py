"""The parts of an OFD: its documents, and their pages, templates, annotations and attachments."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain

from seospider.core.page import TextBlock
from seospider.core.text import tidy
from seospider.pipelines.extract.files import layout
from seospider.pipelines.extract.files.layout import Run
from seospider.pipelines.extract.files.ofd.graphics import Resources, Transform, drawn, is_visible
from seospider.pipelines.extract.files.package import Member, Package
from seospider.pipelines.extract.files.page_numbers import margin_text
from seospider.pipelines.extract.files.paragraphs import paragraphs
from seospider.pipelines.extract.files.xml import Element
from seospider.pipelines.extract.unreadable import (
    encrypted,
    intact,
    skipped_on_error,
    undamaged,
)

_ROOT = "OFD.xml"
_ENCRYPTIONS = "Encryptions.xml"  # GM/T 0099


def title(package: Package) -> str:
    with skipped_on_error():
        for element in package.xml(_ROOT).iterfind("{*}DocBody/{*}DocInfo/{*}Title"):
            if text := tidy(element.text or ""):
                return text
    return ""


def content(package: Package, note_scan: Callable[[], None]) -> Iterator[TextBlock | Member]:
    """The pages, then the annotations, then the attached files.

    `note_scan` is called for each page that has pictures and no text.
    """
    try:
        documents = _documents(package)
        pages = undamaged(page for document in documents for page in document.pages(note_scan))
        first = next(pages, [])
    except Exception as error:
        if _ENCRYPTIONS in package:
            raise encrypted() from error
        raise
    if not first and any(path for document in documents for path in document.scans()):
        return  # it is a scan, even if it bears a watermark or a stamp
    yield from paragraphs(chain([first], pages))
    for document in documents:
        yield from margin_text(map(TextBlock, intact(document.annotations())))
        yield from intact(document.attachments())


def pictures(body: bytes) -> Iterator[bytes]:
    """The picture files on the pages that have no text, in the order of the pages."""
    package = Package(body)
    for document in _documents(package):
        for path in document.scans():
            yield from intact(map(package.read, [path]))


def _documents(package: Package) -> list["_Document"]:
    roots = package.xml(_ROOT).iterfind("{*}DocBody/{*}DocRoot")
    return [_Document(package, package.locate(root.text or "", _ROOT)) for root in roots]


def _lines(marks: Iterable[Run | str]) -> list[str]:
    return list(filter(str.strip, layout.lines(mark for mark in marks if isinstance(mark, Run))))


class _Document:
    def __init__(self, package: Package, path: str) -> None:
        self._package, self._path = package, path
        self._templates: dict[str, list[Run | str]] = {}  # a cache, by template id

    def pages(self, note_scan: Callable[[], None]) -> Iterator[Iterator[str]]:
        """For each page, a lazy reader of its lines."""
        return (self._page(path, note_scan) for path in self._page_paths())

    def scans(self) -> Iterator[str]:
        """The paths of the pictures on pages that have no text but their template's."""
        for path in self._page_paths():
            marks = []
            with skipped_on_error():
                marks = self._drawn(self._package.xml(path), path)
            if not _lines(marks):
                yield from dict.fromkeys(mark for mark in marks if isinstance(mark, str))

    def annotations(self) -> Iterator[str]:
        for _, path in self._listed("Annotations"):
            for annotation in self._package.xml(path).iterfind("{*}Annot"):
                if is_visible(annotation):
                    lines = _lines(drawn(annotation, self._resources, Transform()))
                    yield from (block.text for block in paragraphs([lines]))
                    yield annotation.findtext("{*}Remark") or ""

    def attachments(self) -> Iterator[Member]:
        for attachment, path in self._listed("Attachments"):
            if is_visible(attachment):
                name, extension = attachment.get("Name") or "", posixpath.splitext(path)[1]
                name = name.removesuffix(extension) + extension
                yield Member(name, partial(self._package.read, path))

    @cached_property
    def _root(self) -> Element:
        return self._package.xml(self._path)

    @cached_property
    def _resources(self) -> Resources:
        listings = self._root.iter("{*}PublicRes", "{*}DocumentRes")
        return self._declared([self._locate(each.text) for each in listings], Resources({}, {}))

    def _locate(self, reference: str | None, base: str = "") -> str:
        return self._package.locate(reference or "", base or self._path)

    def _page_paths(self) -> Iterator[str]:
        for page in self._root.iterfind("{*}Pages/{*}Page"):
            yield self._locate(page.get("BaseLoc"))

    def _page(self, path: str, note_scan: Callable[[], None]) -> Iterator[str]:
        page = self._package.xml(path)
        templates = (
            self._template(use.get("TemplateID", "")) for use in page.iterfind("{*}Template")
        )
        marks = self._drawn(page, path)
        if any(isinstance(mark, str) for mark in marks) and not _lines(marks):
            note_scan()
        yield from _lines(chain(*templates, marks))

    def _template(self, template_id: str) -> list[Run | str]:
        if template_id not in self._templates:
            self._templates[template_id] = []
            for template in self._root.iterfind("{*}CommonData/{*}TemplatePage"):
                if template.get("ID") == template_id:
                    path = self._locate(template.get("BaseLoc"))
                    with skipped_on_error():
                        self._templates[template_id] = self._drawn(self._package.xml(path), path)
        return self._templates[template_id]

    def _drawn(self, page: Element, path: str) -> list[Run | str]:
        listings = [self._locate(each.text, path) for each in page.iterfind("{*}PageRes")]
        return list(drawn(page, self._declared(listings, self._resources), Transform()))

    def _listed(self, index: str) -> Iterator[tuple[Element, str]]:
        """The entries of one of the document's indexes, each with the file that it names."""
        if reference := self._root.findtext(f"{{*}}{index}"):
            path = self._locate(reference)
            for entry in self._package.xml(path):
                yield entry, self._locate(entry.findtext("{*}FileLoc"), path)

    def _declared(self, listings: list[str], outer: Resources) -> Resources:
        pictures: dict[str, str] = {}
        composites: dict[str, Element] = {}
        for path in listings:
            with skipped_on_error():
                listing = self._package.xml(path)
                for media in listing.iter("{*}MultiMedia"):
                    name = (media.findtext("{*}MediaFile") or "").strip()
                    in_folder = self._locate(posixpath.join(listing.get("BaseLoc", ""), name), path)
                    found = in_folder if in_folder in self._package else self._locate(name, path)
                    pictures[media.get("ID", "")] = found
                for unit in listing.iter("{*}CompositeGraphicUnit"):
                    composites[unit.get("ID", "")] = unit
        if not (pictures or composites):
            return outer
        return Resources({**outer.pictures, **pictures}, {**outer.composites, **composites})
