"""Word 97, as [MS-DOC] describes it.

A file's text is one sequence of characters, divided into stories. anydoc reads the body and the
notes. The other stories are read here: headers and footers, comments and text boxes.
"""

import re
import struct
from collections.abc import Iterator
from io import BytesIO
from itertools import accumulate, pairwise

from olefile import OleFileIO

from seospider.core.page import TextBlock
from seospider.core.text import tidy
from seospider.pipelines.extract.files import office, ole
from seospider.pipelines.extract.files.page_numbers import margin_text
from seospider.pipelines.extract.files.word.doc_hidden import hidden_spans
from seospider.pipelines.extract.files.word.fields import shown_by
from seospider.pipelines.extract.unreadable import intact, skipped_on_error

# Offsets in the File Information Block, with which the WordDocument stream starts.
_FLAGS, _STORY_LENGTHS, _HEADER_INDEX, _PIECE_TABLE, _DRAWINGS = 0x0A, 0x4C, 0xF2, 0x1A2, 0x22A
_STYLESHEET, _RUN_FORMATS, _PARAGRAPH_FORMATS = 0xA2, 0xFA, 0x102
_USES_TABLE_1 = 0x200  # a flag
_HEADERS, _COMMENTS, _TEXT_BOXES, _HEADER_TEXT_BOXES = 2, 4, 6, 7  # indexes among the eight stories
_SEPARATORS = 6  # the header story starts with the rules above notes; then each section has six:
_HEADER_SLOTS, _FOOTER_SLOTS = (4, 1, 0), (5, 3, 2)  # of its first, odd and even pages
_ONE_BYTE = 1 << 30  # in a piece's offset: its text is Windows-1252, at half that offset
_NO_WIDTH = {1: b"\xad", 2: "\u200b".encode("utf-16-le")}  # by the bytes in a character
# The header of a record of [MS-ODRAW]: a count and a version, the type, and a small size.
_SHAPE_PROPERTIES = re.compile(rb"\x0b\xf0(?<=(..)..)..\0\0", re.DOTALL)
_WORDART_TEXT = 0xC0  # one of those properties

# A field is \x13, an instruction, \x14 and a result if it has one, and \x15.
_INNERMOST_FIELD = re.compile("\x13([^\x13-\x15]*)(?:\x14([^\x13-\x15]*))?\x15")
_EQ_FIELD_IN_UTF16 = re.compile(
    rb"\x13\0((?: \0)?[Ee]\0[Qq]\0 \0(?:(?![\x13-\x15]\0)..){1,500})(?:\x14\0)?\x15\0", re.DOTALL
)


def blocks(body: bytes, *, with_hidden: bool) -> Iterator[TextBlock]:
    above: list[TextBlock] = []
    below: list[TextBlock] = []
    with skipped_on_error():
        file = _File(body)
        if not with_hidden and (shown := file.blank_hidden_text()):
            body = ole.with_stream(body, "WordDocument", shown)
        above += margin_text(file.margins(_HEADER_SLOTS) + file.story(_HEADER_TEXT_BOXES))
        below += [*file.story(_TEXT_BOXES), *intact(file.wordart()), *file.story(_COMMENTS)]
        below += margin_text(file.margins(_FOOTER_SLOTS))
    yield from above
    yield from office.blocks(_EQ_FIELD_IN_UTF16.sub(_as_plain_text, body), "doc")
    yield from below


def _as_plain_text(field: re.Match[bytes]) -> bytes:
    """The text of an EQ field, which anydoc drops, padded to keep the file's offsets."""
    shown = shown_by(field[1].decode("utf-16-le", "replace")).encode("utf-16-le")
    return shown + "\u200b".encode("utf-16-le") * ((len(field[0]) - len(shown)) // 2)


class _File:
    def __init__(self, body: bytes) -> None:
        with OleFileIO(BytesIO(body)) as storage:
            self._document: bytes = storage.openstream("WordDocument").read()
            (flags,) = struct.unpack_from("<H", self._document, _FLAGS)
            self._table = storage.openstream("1Table" if flags & _USES_TABLE_1 else "0Table").read()
            self._data = storage.openstream("Data").read() if storage.exists("Data") else b""
        self._starts = [0, *accumulate(struct.unpack_from("<8I", self._document, _STORY_LENGTHS))]
        self._pieces = list(self._read_pieces())

    def blank_hidden_text(self) -> bytes | None:
        """Overwrite hidden text with zero-width characters. Return the main stream if changed."""
        blanked = bytearray(self._document)
        formatting = map(self._structure, (_STYLESHEET, _RUN_FORMATS, _PARAGRAPH_FORMATS))
        for start, end in intact(hidden_spans(self._document, *formatting)):
            for first, stop, offset in self._pieces:
                size, origin = _place(offset)
                high = min(end, origin + size * (stop - first), len(blanked) - size + 1)
                for at in range(max(start, origin), high, size):
                    # The control characters end paragraphs and cells, and delimit fields.
                    if int.from_bytes(blanked[at : at + size], "little") >= ord(" "):
                        blanked[at : at + size] = _NO_WIDTH[size]
        if blanked == self._document:
            return None
        self._document = bytes(blanked)
        return self._document

    def story(self, number: int) -> list[TextBlock]:
        return self._blocks(self._starts[number], self._starts[number + 1])

    def margins(self, slots: tuple[int, ...]) -> list[TextBlock]:
        index = struct.iter_unpack("<I", self._structure(_HEADER_INDEX))
        bounds = [self._starts[_HEADERS] + offset for (offset,) in index]
        spans = list(pairwise(bounds[_SEPARATORS:-1]))
        wanted = (span for slot in slots for span in spans[slot::6])
        return [block for span in wanted for block in self._blocks(*span)]

    def wordart(self) -> Iterator[TextBlock]:
        """The text of WordArt shapes: floating ones are in the Table stream, others in Data."""
        for records in (self._structure(_DRAWINGS), self._data):
            for text in _shape_texts(records):
                yield TextBlock(text)

    def _structure(self, pointer: int) -> bytes:
        start, length = struct.unpack_from("<II", self._document, pointer)
        return self._table[start : start + length]

    def _read_pieces(self) -> Iterator[tuple[int, int, int]]:
        """Each piece's first character, the one after its last, and where its text is."""
        table, start = self._structure(_PIECE_TABLE), 0
        while table[start] == 1:  # formatting comes first
            start += 3 + struct.unpack_from("<H", table, start + 1)[0]
        count = (struct.unpack_from("<I", table, start + 1)[0] - 4) // 12
        bounds = struct.unpack_from(f"<{count + 1}I", table, start + 5)
        places = struct.iter_unpack("<2xI2x", table[start + 9 + 4 * count :][: 8 * count])
        for (first, end), (offset,) in zip(pairwise(bounds), places, strict=True):
            yield first, end, offset

    def _characters(self, start: int, end: int) -> Iterator[str]:
        for first, stop, offset in self._pieces:
            if first < end and start < stop:
                size, origin = _place(offset)
                origin, encoding = origin - size * first, "cp1252" if size == 1 else "utf-16-le"
                low, high = origin + size * max(start, first), origin + size * min(end, stop)
                yield self._document[low:high].decode(encoding, "ignore")

    def _blocks(self, start: int, end: int) -> list[TextBlock]:
        text, fields = "".join(self._characters(start, end)), 1
        while fields:
            text, fields = _INNERMOST_FIELD.subn(lambda field: field[2] or shown_by(field[1]), text)
        # \x07 ends a cell, and a second one the row. \x1e is a hyphen that does not break.
        text = text.replace("\x07\x07", "\r").replace("\x07", " ").replace("\x1e", "-")
        return [TextBlock(line) for line in map(tidy, text.split("\r")) if line]


def _place(offset: int) -> tuple[int, int]:
    """The bytes per character of a piece, and the offset of its first character."""
    return (1, (offset - _ONE_BYTE) // 2) if offset & _ONE_BYTE else (2, offset)


def _shape_texts(records: bytes) -> Iterator[str]:
    """A record has six bytes for each property, and then the values that did not fit in those."""
    for record in _SHAPE_PROPERTIES.finditer(records):
        count, version = divmod(int.from_bytes(record[1], "little"), 16)
        values = record.end() + 6 * count
        if version != 3 or values > len(records):  # the bytes of a picture, matched by chance
            continue
        for key, size in struct.iter_unpack("<HI", records[record.end() : values]):
            if key & 0x8000:  # its value follows the list
                value, values = records[values : values + size], values + size
                if key & 0x3FFF == _WORDART_TEXT and (text := tidy(value.decode("utf-16-le"))):
                    yield text
