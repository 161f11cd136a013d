"""RTF. anydoc skips its headers and WordArt, and lets a text box split the sentence around it.

So those groups are cut out, and given to anydoc as documents of their own.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from seospider.core.page import TextBlock
from seospider.pipelines.extract.files import office
from seospider.pipelines.extract.files.page_numbers import margin_text
from seospider.pipelines.extract.files.word.fields import shown_by
from seospider.pipelines.extract.unreadable import intact

_START = re.compile(
    rb"\{\s*(?:\\(?P<header>header)[lrf]?\b|\\(?P<footer>footer)[lrf]?\b|\\(?P<box>shptxt|dptxbxtext)\b"
    rb"|\\sp\s*\{\\sn (?P<wordart>gtextUNICODE)\}"
    rb"|\\(?P<fallback>shprslt)\b"  # a shape again, for older programs
    rb"|\\field\b[^{}]*(?=\{\\\*\\fldinst\b(?>(?:[\s{}]|\\[a-z]+-?\d*)*)(?P<equation>EQ|eq)\b))"
)
_FONT_TABLE = re.compile(rb"\{\s*\\fonttbl")
_CONTROLS = re.compile(rb"\{(?:\s*\\[a-z]+-?\d*)*")
_BRACE = re.compile(rb"\\[\\{}]|\\bin(\d+) ?|[{}]")
_DEPTHS = {b"{": 1, b"}": -1}
_MAY_HIDE = re.compile(rb"\\(?:v|deleted)(?![a-z])")
_TOKEN = re.compile(
    rb"(?P<text>[^\\{}]+|\\'..|\\u-?\d+ ?|\\[\\{}])"
    rb"|\\(?P<word>[a-zA-Z]+)(?P<value>-?\d{1,9})? ?|\\?.",
    re.DOTALL,
)


def blocks(body: bytes, *, with_hidden: bool) -> Iterator[TextBlock]:
    if not with_hidden and _MAY_HIDE.search(body):
        body = b"".join(_shown(body))
    document = _Document(_prologue(body))
    main = document.without_floating_text(body)
    yield from margin_text(document.floating["header"])
    yield from office.blocks(main, "rtf")
    yield from document.floating["box"]
    yield from margin_text(document.floating["footer"])


def _shown(rtf: bytes) -> Iterator[bytes]:
    """An RTF's tokens, less hidden text and tracked deletions. Formatting ends with its group."""
    groups, position = [frozenset[bytes]()], 0  # the words that hide text in each open group
    while token := _TOKEN.match(rtf, position):
        word, position = token["word"], token.end()
        if token[0] == b"{":
            groups.append(groups[-1])
        elif token[0] == b"}" and groups[1:]:
            groups.pop()
        elif word == b"plain":
            groups[-1] = frozenset()
        elif word in (b"v", b"deleted"):
            groups[-1] = groups[-1] - {word} if token["value"] == b"0" else groups[-1] | {word}
        elif word == b"bin":
            position += abs(int(token["value"] or 0))
        elif word == b"stylesheet":  # where a style that hides text does not hide its own name
            position = max(position, _group_end(rtf, position) - 1)
        if not (token["text"] and groups[-1]):
            yield rtf[token.start() : position]


class _Document:
    def __init__(self, prologue: bytes) -> None:
        self._prologue = prologue
        self.floating: dict[str, list[TextBlock]] = defaultdict(list)

    def without_floating_text(self, rtf: bytes, margin: str = "") -> bytes:
        """Move floating text to `floating`. A box in a header or footer stays with that."""
        kept, done = [], 0
        while start := _START.search(rtf, done):
            kept.append(rtf[done : start.start()])
            done = _group_end(rtf, start.end())
            kind, inner = start.lastgroup, rtf[start.end() : done - 1]
            if kind == "equation":
                instruction = self._read(inner.replace(rb"\*\fldinst", b"", 1))
                kept.append(_escaped(shown_by(" ".join(block.text for block in instruction))))
            elif kind != "fallback":
                inner_margin = kind if kind in ("header", "footer") else margin
                if kind == "wordart":
                    inner = inner.replace(rb"\sv", b"", 1)
                found = self.floating[inner_margin or "box"]
                place = len(found)  # before the text boxes that are within it
                found[place:place] = self._read(self.without_floating_text(inner, inner_margin))
        return b"".join([*kept, rtf[done:]])

    def _read(self, fragment: bytes) -> list[TextBlock]:
        return intact(office.blocks(self._prologue + b"{" + fragment + b"}}", "rtf"))


def _prologue(rtf: bytes) -> bytes:
    """The start of an RTF, where the code page and the fonts say how its text is encoded."""
    if fonts := _FONT_TABLE.search(rtf):
        return rtf[: _group_end(rtf, fonts.end())]
    controls = _CONTROLS.match(rtf)
    return controls[0] if controls else b""


def _group_end(rtf: bytes, position: int) -> int:
    """Just past the brace that closes the group which `position` is in."""
    depth = 1
    while depth and (token := _BRACE.search(rtf, position)):
        depth += _DEPTHS.get(token[0], 0)
        position = token.end() + int(token[1] or 0)
    return len(rtf) if depth else position


def _escaped(text: str) -> bytes:
    units = memoryview(text.encode("utf-16")).cast("h")[1:]  # after the byte order mark
    return rb"{\uc0" + b"".join(rb"\u%d " % unit for unit in units) + b"}"
