"""The title in a file's properties, which as often as not was put there by a program."""

import re

from seospider.core.page import label
from seospider.core.text import fold

# Both are matched against folded text.
_FILE_NAME = re.compile(
    r"^microsoft (?:word|powerpoint|excel) - |^[a-z]:\\|^\(?[0-9a-f-]{16,}\)?$|\ufffd"
    r"|\.(?:docx?|dotx?|wps|rtf|xlsx?|et|pptx?|dps|pdf|ofd|txt|html?|tmp|dvi|indd|cdr|s10|ps)$"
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
