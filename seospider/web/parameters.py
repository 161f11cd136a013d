"""A request's parameters, in whichever encoding the page with the search box sent them.

A form is sent in the encoding of its page, and many older pages are in GBK.
"""

import re
from urllib.parse import unquote_to_bytes

from flask import request
from werkzeug.datastructures import MultiDict

# Pairs of bytes for the 3,755 commonest Chinese characters. Some, such as those of 通知, are also
# UTF-8, for characters that nobody types.
_COMMON_IN_GBK = re.compile(rb"(?:[\xb0-\xd7][\xa1-\xfe]|[^A-Za-z\x80-\xff])+")
# Russian, Greek, and a sign on its usual side of a number: ¥100 is no 楼100, but 3楼 is no 3¥.
_TYPED_IN_UTF_8 = re.compile(
    r"(?:[\0-\x7f\u0401-\u0451\u0391-\u03c9]|[¥£±§](?= ?\d)|(?<=\d)(?:[°²³]|·(?=\d)))+"
)


def parameters() -> MultiDict[str, str]:
    pairs = (pair.partition(b"=") for pair in request.query_string.replace(b"+", b" ").split(b"&"))
    return MultiDict([(_decoded(name), _decoded(value)) for name, _, value in pairs if name])


def _decoded(quoted: bytes) -> str:
    raw = unquote_to_bytes(quoted)
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        return raw.decode("gb18030", "replace")
    is_gbk = _COMMON_IN_GBK.fullmatch(raw) and not _TYPED_IN_UTF_8.fullmatch(text)
    return raw.decode("gb18030") if is_gbk else text
