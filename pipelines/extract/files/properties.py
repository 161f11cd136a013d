"""A file's properties: its title, which is indexed, and the rest, which only the audit reads."""

import struct
from collections.abc import Iterator
from io import BytesIO
from itertools import pairwise

from seospider.pipelines.extract.files.package import Package
from seospider.pipelines.extract.files.xml import Element
from seospider.pipelines.extract.unreadable import intact, skipped_on_error

_PARTS = ("docProps/core.xml", "meta.xml", "docProps/app.xml", "docProps/custom.xml")
# [MS-OLEPS] describes the properties of Office 97.
_SUMMARY, _FURTHER_SUMMARY = "\x05SummaryInformation", "\x05DocumentSummaryInformation"
_FIRST_SET = 44  # where a stream gives the offset of its first set of properties
_CODE_PAGE, _TITLE = 1, 2  # ids
_STRING, _WIDE_STRING = 0x1E, 0x1F  # types
_UTF16 = 1200  # a code page


def title_of_package(package: Package) -> str:
    return next((root.findtext(".//{*}title") or "" for root in _roots(package)), "")


def of_package(package: Package) -> Iterator[str]:
    return (str(text) for root in _roots(package) for text in root.itertext())


def _roots(package: Package) -> Iterator[Element]:
    for path in _PARTS:
        yield from intact(map(package.xml, [path]))


def title_of_ole(body: bytes) -> str:
    return dict(intact(_strings(body, _SUMMARY))).get(_TITLE, "")


def of_ole(body: bytes) -> Iterator[str]:
    for stream in (_SUMMARY, _FURTHER_SUMMARY):
        yield from (text for _, text in intact(_strings(body, stream)))


def _strings(body: bytes, name: str) -> Iterator[tuple[int, str]]:
    """The id and the text of each property that is a string.

    A string ends at its first null character, and never runs into the next property. Its stated
    length is not used, as olefile would use it, because some programs overstate it.
    """
    from olefile import OleFileIO

    with OleFileIO(BytesIO(body)) as storage:
        stream = storage.openstream(name).read()
    section = stream[struct.unpack_from("<I", stream, _FIRST_SET)[0] :]
    (count,) = struct.unpack_from("<I", section, 4)
    places = sorted((at, id_) for id_, at in struct.iter_unpack("<II", section[8:][: 8 * count]))
    values = {id_: section[at:end] for (at, id_), (end, _) in pairwise([*places, (None, 0)])}
    code_page = int.from_bytes(values.get(_CODE_PAGE, b"")[4:6], "little")
    for id_, value in values.items():
        if (kind := int.from_bytes(value[:2], "little")) in (_STRING, _WIDE_STRING):
            is_wide = kind == _WIDE_STRING or code_page == _UTF16
            with skipped_on_error():
                text = value[8:].decode("utf-16-le" if is_wide else f"cp{code_page}", "replace")
                yield id_, text.partition("\0")[0]
