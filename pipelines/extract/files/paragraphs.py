"""Joining printed lines into paragraphs, so that a sentence is whole across lines and pages."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from seospider.core.page import TextBlock
from seospider.core.text import tidy
from seospider.pipelines.extract.files.page_numbers import without_page_number

# A line has wrapped if it is about as long as the long lines of its page. The share allows for
# an indent and for proportional type, and the least width keeps a list of names apart.
_FULL_SHARE = 0.75
_LEAST_WIDTH = 24  # columns, a Chinese character taking two
_LONGEST_PARAGRAPH = 5_000  # characters: a table without full stops must end somewhere
_MARGIN = 3  # lines at either end of a page: room for a header of two and a page number

WIDE = re.compile("[\u2014-\u2026\u2e80-\ud7af\uf900-\uffef\U00020000-\U0003ffff]")
# Type that is spread out to fill a line or a heading comes with a space after each character.
_SPREAD = re.compile("(?:[\\u4e00-\\u9fff][，、]? ){3,}[\\u4e00-\\u9fff]")
_SENTENCE_END = re.compile(r"[。！？.!?][”’」』）)]?$")
_ITEM_START = re.compile(
    r"[•●■◆]|[一二三四五六七八九十]+、|[（(][一二三四五六七八九十\d]{1,3}[）)]|\d{1,2}[.、．](?!\d)"
    r"|第[一二三四五六七八九十百\d]+[章节条] "
)


def paragraphs(pages: Iterable[list[str]]) -> Iterator[TextBlock]:
    """The paragraphs of some pages, less page numbers. A running header or footer comes once.

    It reads one page ahead, to tell which lines the next page repeats.
    """
    paragraph = ""
    running: set[str] = set()
    for lines, following in pairwise(chain(filter(None, map(_tidied, pages)), [[]])):
        full = max(_FULL_SHARE * sorted(map(_width, lines))[len(lines) * 4 // 5], _LEAST_WIDTH)
        repeated = running | _like_running_lines(following, full)
        header = _running_lines(lines, repeated)
        footer = _running_lines(lines[len(header) :][::-1], repeated)[::-1]
        yield from _unseen(header, running)
        for line in lines[len(header) : len(lines) - len(footer)]:
            if paragraph and _ITEM_START.match(line):
                yield TextBlock(paragraph)
                paragraph = ""
            paragraph = _joined(paragraph, line)
            if _ends_paragraph(line, full) or len(paragraph) > _LONGEST_PARAGRAPH:
                yield TextBlock(paragraph)
                paragraph = ""
        yield from _unseen(footer, running)
    if paragraph:
        yield TextBlock(paragraph)


def _tidied(lines: list[str]) -> list[str]:
    closed_up = (_SPREAD.sub(lambda run: run[0].replace(" ", ""), line) for line in lines)
    return list(filter(None, map(tidy, closed_up)))


def _width(line: str) -> int:
    return len(line) + len(WIDE.findall(line))


def _like_running_lines(lines: list[str], full: float) -> set[str]:
    """Possible header or footer lines: at either end of a page, short, and ending no sentence."""
    texts = map(without_page_number, lines[:_MARGIN] + lines[-_MARGIN:])
    return {text for text in texts if _width(text) < full and not _SENTENCE_END.search(text)}


def _running_lines(inwards: list[str], repeated: set[str]) -> list[str]:
    """What the lines of a header or a footer say, from the edge of the page inwards."""
    found: list[str] = []
    for line in inwards[:_MARGIN]:
        text = without_page_number(line)
        if not (text in repeated if text else "" not in found):  # a second number is a table's
            break
        found.append(text)
    return found


def _unseen(lines: list[str], seen: set[str]) -> Iterator[TextBlock]:
    for line in lines:
        if line and line not in seen:
            seen.add(line)
            yield TextBlock(line)


def _ends_paragraph(line: str, full: float) -> bool:
    return _width(line) < full or bool(_SENTENCE_END.search(line))


def _joined(start: str, line: str) -> str:
    unspaced = not start or WIDE.match(start[-1]) or WIDE.match(line)
    return start + line if unspaced else f"{start} {line}"
