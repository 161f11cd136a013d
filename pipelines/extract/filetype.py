"""What kind of file some bytes are.

Servers mislabel, so the bytes decide. The Content-Type is used only where they cannot: a fragment
of a page, a note and a style sheet are all just text.
"""

import re
from enum import Enum, auto
from io import BytesIO

import msgspec

from seospider.core.fetching import OTHER_ARCHIVE
from seospider.pipelines.extract.files.package import Package
from seospider.pipelines.extract.unreadable import (
    NotADocumentError,
    UnreadableError,
    damaged_on_error,
    encrypted,
)

ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_HEAD = 8192  # bytes looked at: room for the blank lines and comments that open a page
_PDF_SLACK = 1024  # bytes of rubbish that PDF viewers allow at either end
_CONTROL_SHARE = 0.02  # the most control characters in text; compressed data has 5 times more


class Format(Enum):
    HTML = auto()
    MHT = auto()
    TXT = auto()
    PDF = auto()
    RTF = auto()
    DOC = auto()
    DOCX = auto()
    XLS = auto()
    XLSX = auto()
    PPT = auto()
    PPTX = auto()
    WORD_XML = auto()
    EXCEL_XML = auto()
    FLAT_OPC = auto()
    ODT = auto()
    ODS = auto()
    ODP = auto()
    OFD = auto()
    ZIP = auto()

    @property
    def filetype(self) -> str:
        """The extension that such a file goes by, and that `filetype:` finds it by."""
        return _GOES_BY.get(self, self).name.lower()


_GOES_BY = {Format.RTF: Format.DOC, Format.WORD_XML: Format.DOC, Format.EXCEL_XML: Format.XLS}
_OLE_STREAMS = {
    "WordDocument": Format.DOC,
    "Workbook": Format.XLS,
    "Book": Format.XLS,
    "PowerPoint Document": Format.PPT,
}
_OFFICE_FOLDERS = {"word": Format.DOCX, "xl": Format.XLSX, "ppt": Format.PPTX}
_OPENDOCUMENT = {
    b"application/vnd.oasis.opendocument.text": Format.ODT,
    b"application/vnd.oasis.opendocument.spreadsheet": Format.ODS,
    b"application/vnd.oasis.opendocument.presentation": Format.ODP,
}
_PROGRAM_MANIFESTS = ("META-INF/MANIFEST.MF", "AndroidManifest.xml", "WEB-INF/web.xml")
_XML_ROOTS = {
    "wordDocument": ("schemas.microsoft.com/office/word/2003/wordml", Format.WORD_XML),
    "Workbook": ("urn:schemas-microsoft-com:office:spreadsheet", Format.EXCEL_XML),
    "package": ("schemas.microsoft.com/office/2006/xmlPackage", Format.FLAT_OPC),
}
_XML_ROOT = re.compile(r"(?>(?:\s|\ufeff|<\?.*?>|<!--.*?-->)*)<(?:\w+:)?(\w+)", re.DOTALL)
# RAR, 7-Zip, gzip, bzip2, xz and tar.
_OTHER_ARCHIVE = re.compile(
    rb"Rar!\x1a|7z\xbc\xaf|\x1f\x8b|BZh\d1AY|\xfd7zXZ|.{257}ustar[\0 ]", re.DOTALL
)
_PADDING = re.compile(rb"(?>(?:\s+|\xef\xbb\xbf)*)")
_PAGE_START = re.compile(
    r"(?>(?:\s|\ufeff|<\?.*?>|<!--.*?-->)*)<(?:!doctype\s+html|html|head|body|title|meta|link|base"
    r"|script|style|i?frame|frameset|div|span|table|form|center|font|h[1-6]|ul|img|br|[abp])[\s/>]",
    re.IGNORECASE | re.DOTALL,
)
_MHT_START = re.compile(r"(?im)^content-type:\s*multipart/related")
_HEADER = re.compile(r"[\w-]+:")
_CONTROL = re.compile("[\x01-\x08\x0e-\x1a\x1c-\x1f]")
_VAGUE_LABEL = re.compile(
    r"^$|^text/(?:plain|csv|markdown)|octet-stream|download|unknown|pdf|word|excel|officedocument"
)


def unpadded(body: bytes) -> bytes:
    """A file without the blank lines that a download script printed before it."""
    padding = _PADDING.match(body)
    return body[padding.end() :] if padding else body


def format_of(body: bytes, content_type: str) -> Format:
    """The format of a body. Raises `NotADocumentError` for anything that we do not read."""
    file = unpadded(body)
    label = content_type.partition(";")[0].strip().lower()
    if not file:
        return Format.HTML
    if _OTHER_ARCHIVE.match(file):
        raise UnreadableError(OTHER_ARCHIVE)
    found = _by_signature(file) if _has_signature(file) else _of_text(file, label)
    if found is None:
        raise NotADocumentError(f"not a document (labelled {label or 'nothing'})")
    return found


def _has_signature(file: bytes) -> bool:
    return file.startswith((ZIP, OLE, b"%PDF-", b"{\\rtf")) or (
        b"%PDF-" in file[:_PDF_SLACK] and file[-_PDF_SLACK:].rstrip().endswith(b"%%EOF")
    )


def _by_signature(file: bytes) -> Format | None:
    if file.startswith(ZIP):
        return _of_zip(file)
    if file.startswith(OLE):
        return _of_ole(file)
    return Format.RTF if file.startswith(b"{\\rtf") else Format.PDF


def _of_zip(file: bytes) -> Format | None:
    """Many formats are zips, and each has a part that gives it away."""
    with damaged_on_error():
        package = Package(file)
        if "OFD.xml" in package or "Encryptions.xml" in package:
            return Format.OFD
        if "[Content_Types].xml" in package:
            folders = (member.name.partition("/")[0].lower() for member in package.members())
            return next(filter(None, map(_OFFICE_FOLDERS.get, folders)), None)
        if "mimetype" in package:  # OpenDocument or EPUB
            return _OPENDOCUMENT.get(package.read("mimetype").strip())
        return None if any(path in package for path in _PROGRAM_MANIFESTS) else Format.ZIP


def _of_ole(file: bytes) -> Format | None:
    from olefile import OleFileIO

    with damaged_on_error(), OleFileIO(BytesIO(file)) as storage:
        if storage.exists("EncryptedPackage"):  # a .docx, an .xlsx or a .pptx
            raise encrypted()
        return next((kind for name, kind in _OLE_STREAMS.items() if storage.exists(name)), None)


def _of_text(file: bytes, label: str) -> Format | None:
    wide = file.startswith((b"\xff\xfe", b"\xfe\xff"))
    head = file[:_HEAD].decode("utf-16" if wide else "latin-1", "replace")
    if _PAGE_START.match(head):
        return Format.HTML
    if (root := _XML_ROOT.match(head)) and root[1] in _XML_ROOTS:
        namespace, kind = _XML_ROOTS[root[1]]
        if namespace in head:
            return kind
    if "\0" in head or len(_CONTROL.findall(head)) > 1 + _CONTROL_SHARE * len(head):
        return None
    if _opens_as_mht(head):
        return Format.MHT
    if head.startswith("<svg") or _is_json(file):
        return None
    if "html" in label:
        return Format.HTML
    return Format.TXT if _VAGUE_LABEL.search(label) and not head.startswith("<?xml") else None


def is_mht(body: bytes) -> bool:
    return _opens_as_mht(unpadded(body)[:_HEAD].decode("latin-1"))


def _opens_as_mht(head: str) -> bool:
    return bool(_HEADER.match(head) and _MHT_START.search(head))


def _is_json(file: bytes) -> bool:
    try:
        return file.startswith((b"{", b"[")) and bool(msgspec.json.decode(file, type=msgspec.Raw))
    except (msgspec.DecodeError, RecursionError):
        return False
