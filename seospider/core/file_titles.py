"""Choosing a file's title by a vote among its names, as each is often stale or a placeholder."""

import re
from itertools import islice

from seospider.core.page import Page, Source, label
from seospider.core.text import fold
from seospider.core.titles import has_in_order, letters
from seospider.core.vocabulary import expanded, pattern

LONGEST_TITLE = 80  # characters; a longer link or line holds a summary too
_SHORTEST_HEADING = 4  # letters; less is a sheet's name or a column's
_OPENING = 8  # lines, within which a document states its title

_EXTENSION = expanded(r"\.(?:$document|dotx?|rtf|et|dps|txt|csv|zip|html?|tmp|dvi|indd|cdr|s10|ps)")
_EXTENSION_AND_SIZE = re.compile(rf"{_EXTENSION}(?:\W*[\d.]+ ?[km]b?\W*)?$", re.IGNORECASE)
_PROSE = re.compile("[。；]|[:：,，.]$")
# Both are matched against folded text.
_FILE_NAME = re.compile(
    r"^microsoft (?:word|powerpoint|excel) - |^[a-z]:\\|^\(?[0-9a-f-]{16,}\)?$|\ufffd"
    rf"|{_EXTENSION}$"
)
_PLACEHOLDER = pattern("empty_file_title")


def useful(title: str) -> str:
    """`title`, or nothing if it is a file name or a placeholder."""
    title = label(title)
    folded = fold(title)
    return "" if _FILE_NAME.search(folded) or _PLACEHOLDER.fullmatch(folded) else title


def agreed_title(file: Page, link: str, name: str) -> tuple[str, Source]:
    """Choose a title from the link's text, the file's name, its heading and its title property.

    The one that most of the others confirm wins, and of those the fullest. If none is confirmed,
    they count in that order: a file saved from last year's keeps last year's properties.
    """
    opening = [block for block in islice(file.blocks, _OPENING) if _is_telling(block.text)]
    lines = [block.text for block in opening]
    is_row = bool(opening and opening[0].form and sum(map(bool, opening[0].form.cells)) > 1)
    titles = {
        Source.LINKS: useful(_EXTENSION_AND_SIZE.sub("", link)),
        Source.FILE_NAME: useful(_EXTENSION_AND_SIZE.sub("", name)),
        Source.HEADLINE: "" if is_row or file.filetype == "zip" else _heading(lines),
        Source.FILE: file.title,
    }
    said = {source: letters(fold(title)) for source, title in titles.items() if title}
    text = letters(fold("".join(line[: 2 * LONGEST_TITLE] for line in lines)))

    def support(source: Source) -> tuple[int, int]:
        confirming = {other for other in said if _agree(said[source], said[other])}
        if said[source] in text:
            confirming.add(Source.HEADLINE)
        votes = len(confirming - {source})
        return votes, len(said[source]) if votes else 0

    supports = {source: support(source) for source in said}
    # A name in ASCII that nothing confirms is one that a CMS gave to the upload.
    if name.isascii() and supports.get(Source.FILE_NAME) == (0, 0):
        del supports[Source.FILE_NAME]
    if not supports:
        return "", Source.NONE
    best = max(supports, key=supports.__getitem__)
    return link if best is Source.LINKS else titles[best], best


def _is_telling(line: str) -> bool:
    return not _PLACEHOLDER.fullmatch(fold(line))


def _heading(lines: list[str]) -> str:
    """The first line, unless that is already a sentence or the start of a letter. It runs on to the
    second if only that ends as a title does."""
    line, second, *_ = *lines, "", ""
    ends = pattern("document_kind").search
    if ends(second) and not (ends(line) or _PROSE.search(line) or "：" in line + second):
        line += second
    fits = len(letters(line)) >= _SHORTEST_HEADING and len(line) <= LONGEST_TITLE
    return useful(line) if fits and not _PROSE.search(line) else ""


def _agree(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return has_in_order(longer, shorter)
