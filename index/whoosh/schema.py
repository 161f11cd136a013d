"""How a document maps to Whoosh's fields.

The schema names only Whoosh's own classes, so `whoosh.index.open_dir` needs no seospider. We never
run its analyzers: they are there to cut the queries of someone who uses Whoosh directly.
"""

import re
from functools import cache

from whoosh import analysis, columns, fields

from seospider.core.text import TOKEN, fold, fold_characters
from seospider.index.document import STORED, TermField
from seospider.index.whoosh.doc_values import ROW, TITLE

_PUNCTUATION = "，：；！？（）［］＜＞－／％＋＝～[]{}<>〔〕【】〖〗〈〉《》「」『』“”‘’–—"


def make_schema() -> fields.Schema:
    tokenizer = analysis.RegexTokenizer(re.compile(TOKEN.pattern, re.IGNORECASE))
    by_token = tokenizer | analysis.LowercaseFilter() | analysis.CharsetFilter(_everyday_folds())
    return fields.Schema(
        **dict.fromkeys(STORED, fields.STORED)
        | {
            # A Chinese word is several tokens, which have to stand in a row.
            TermField.CHARS.value: fields.TEXT(by_token, multitoken_query="phrase"),
            TITLE: fields.TEXT(by_token, multitoken_query="phrase", stored=True),
            TermField.WORDS.value: fields.TEXT(analysis.SpaceSeparatedTokenizer()),
            "doc_values": fields.COLUMN(columns.FixedBytesColumn(ROW.itemsize)),
        }
    )


@cache
def _everyday_folds() -> dict[int, str]:
    """As much of folding as a query in simplified Chinese needs: punctuation, and the few
    characters of GB 2312 that folding changes, such as the 著 of 著名."""
    codes = bytes(byte for row in range(176, 248) for n in range(161, 255) for byte in (row, n))
    chinese = codes.decode("gb18030")
    folded = [*map(fold, _PUNCTUATION), *fold_characters(chinese)]
    return {ord(a): b for a, b in zip(_PUNCTUATION + chinese, folded, strict=True) if a != b}
