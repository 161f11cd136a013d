"""The title in a file's properties, which as often as not was put there by a program."""

import re
from contextlib import suppress
from io import BytesIO
from zipfile import ZipFile

from lxml import etree

from seospider.core.page import label
from seospider.core.text import fold
from seospider.pipelines.extract.filetype import OLE, ZIP

_PROPERTIES = 2**16  # bytes read of them; they take about a thousand
_CODE_PAGE, _TITLE = 1, 2  # property ids in an OLE summary
# Both are matched against folded text.
_FILE_NAME = re.compile(
    r"^microsoft (?:word|powerpoint|excel) - |^[a-z]:\\|^\(?[0-9a-f-]{16,}\)?$|\ufffd"
    r"|\.(?:docx?|dotx?|wps|rtf|xlsx?|et|pptx?|dps|pdf|txt|html?|tmp|dvi|indd|cdr|s10|ps)$"
)
_PLACEHOLDER = re.compile(
    r"(?:[\W\d_]|microsoft|office|wps|word|excel|powerpoint|ppt|pdf|untitled|unknown|no|title|new"
    r"|document|doc|presentation|slide|sheet|workbook|book|normal|template|print|scan"
    r"|新建|[无未]?(?:标题|命名)|文[档件稿字]|演示|简报|幻灯片|投影片|工作[表簿]|活页簿|表格"
    r"|附[件表录]|模[板版]|正文|封面|目录|扫描件?|[一二三四五六七八九十])*+"
)


def useful(title: str) -> str:
    """`title`, or nothing if it is a file name or a placeholder."""
    title = label(title)
    folded = fold(title)
    return "" if _FILE_NAME.search(folded) or _PLACEHOLDER.fullmatch(folded) else title


def office_title(body: bytes) -> str:
    with suppress(Exception):  # missing or broken properties leave the text readable
        if body.startswith(ZIP):
            return _zip_title(body)
        if body.startswith(OLE):
            return _ole_title(body)
    return ""


def _zip_title(body: bytes) -> str:
    with ZipFile(BytesIO(body)).open("docProps/core.xml") as part:
        root = etree.fromstring(part.read(_PROPERTIES), etree.XMLParser(resolve_entities=False))
    return root.findtext("{*}title") or ""


def _ole_title(body: bytes) -> str:
    from olefile import OleFileIO

    with OleFileIO(BytesIO(body)) as storage:
        summary = storage.getproperties("\x05SummaryInformation")
    title, code_page = summary[_TITLE], summary.get(_CODE_PAGE)
    if isinstance(title, bytes) and isinstance(code_page, int):
        return title.decode(f"cp{code_page & 0xFFFF}")  # stored signed: UTF-8 is -535
    return title if isinstance(title, str) else ""
