"""PowerPoint files without their hidden slides, which anydoc would read like the others."""

import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from seospider.pipelines.extract.files import ole
from seospider.pipelines.extract.files.package import Package
from seospider.pipelines.extract.files.xml import attribute, is_true, parse, remove
from seospider.pipelines.extract.unreadable import skipped_on_error

_MAY_HIDE = re.compile(rb"(?:show|hidden)\s*=")  # spares most slides a parse

# The records of [MS-PPT].
_STREAM = "PowerPoint Document"
_HEADER = struct.Struct("<HHI")  # a record's version, type and size
_SLIDE, _NOTES, _NOTES_INFO, _LIST_ENTRY, _SHOW_INFO = 0x3EE, 0x3F0, 0x3F1, 0x3F3, 0x3F9
_SLIDE_LIST, _DIRECTORY = 0xFF0, 0x1772
_BLANKS = {0xFA0: " ".encode("utf-16-le"), 0xFA8: b" "}  # for the two types of record with text
_IS_HIDDEN = 0x4  # a flag


def shown_pptx(package: Package, body: bytes) -> bytes:
    """The file less hidden slides and shapes. Notes are reached by their slide, so go too."""
    main, changed = package.main_part(), dict[str, bytes]()
    root = package.xml(main)
    paths = {link.id: link.target for link in package.relationships(main)}
    for entry in root.findall("{*}sldIdLst/{*}sldId"):
        # An entry has two ids. The one with a namespace is the relationship's.
        link = next((value for name, value in entry.items() if name.endswith("}id")), "")
        with skipped_on_error():
            if _MAY_HIDE.search(xml := package.read(paths[link])):
                slide = parse(xml.lstrip())
                if not is_true(attribute(slide, "show", "1")):
                    remove(entry)
                for names in slide.findall(".//{*}cNvPr[@hidden]"):
                    if is_true(names.get("hidden")):
                        remove([*names.iterancestors()][1])
                changed |= {paths[link]: etree.tostring(slide), main: etree.tostring(root)}
    return package.repacked(changed) if changed else body


class _Record(NamedTuple):
    type: int
    is_container: bool
    start: int  # the offset of its data
    end: int


def shown_ppt(body: bytes) -> bytes:
    """The file with the text of hidden slides overwritten by spaces, so no offset changes."""
    stream = ole.stream_of(body, _STREAM)
    blanked = bytearray(stream)
    for record in _of_hidden_slides(stream):
        if blank := _BLANKS.get(record.type):
            size = record.end - record.start
            blanked[record.start : record.end] = (blank * size)[:size]
    return body if blanked == stream else ole.with_stream(body, _STREAM, bytes(blanked))


def _of_hidden_slides(stream: bytes) -> Iterator[_Record]:
    """The records of hidden slides: in the slide, the presentation's outline and the notes."""
    top = [*_records(stream, 0, len(stream))]
    hidden = {one.start: one for one in top if one.type == _SLIDE and _is_hidden(stream, one)}
    if not hidden:
        return
    for slide in hidden.values():
        yield from _within(stream, slide)
    starts, slide_ids = dict(_directory(stream, top)), set[int]()
    lists = (one for each in top for one in _within(stream, each) if one.type == _SLIDE_LIST)
    for outline in lists:
        is_hidden = False
        for record in _within(stream, outline):
            if record.type == _LIST_ENTRY:
                key, slide_id = struct.unpack_from("<I8xI", stream, record.start)
                if is_hidden := starts.get(key) in hidden:
                    slide_ids.add(slide_id)
            elif is_hidden:
                yield record
    for notes in ([*_within(stream, one)] for one in top if one.type == _NOTES):
        of_slides = (_number(stream, one.start) for one in notes if one.type == _NOTES_INFO)
        if slide_ids.intersection(of_slides):
            yield from notes


def _is_hidden(stream: bytes, slide: _Record) -> bool:
    settings = (one for one in _records(stream, slide.start, slide.end) if one.type == _SHOW_INFO)
    return any(_number(stream, one.start + 10) & _IS_HIDDEN for one in settings)


def _directory(stream: bytes, top: list[_Record]) -> Iterator[tuple[int, int]]:
    """The key of each object, with where its data starts. Later entries replace earlier ones."""
    for record in (one for one in top if one.type == _DIRECTORY):
        numbers = (_number(stream, at) for at in range(record.start, record.end, 4))
        for run in numbers:
            count, first = divmod(run, 2**20)
            for key, offset in zip(range(first, first + count), numbers, strict=False):
                yield key, offset + _HEADER.size


def _number(stream: bytes, start: int) -> int:
    return int.from_bytes(stream[start : start + 4], "little")


def _records(stream: bytes, position: int, end: int) -> Iterator[_Record]:
    while position + _HEADER.size <= end:
        version, kind, size = _HEADER.unpack_from(stream, position)
        start = position + _HEADER.size
        position = min(start + size, end)
        yield _Record(kind, version & 0xF == 0xF, start, position)


def _within(stream: bytes, parent: _Record) -> Iterator[_Record]:
    for record in _records(stream, parent.start, parent.end) if parent.is_container else ():
        yield record
        yield from _within(stream, record)
