"""A segment's terms in order, as lines of text, for looking up those with a prefix.

Whoosh's own dictionary has them too, but takes thirty times as long to walk.
"""

import re
from bisect import bisect_left, bisect_right
from itertools import islice
from mmap import mmap

from seospider.index.analysis.inversion import Postings


def lines_of(field: str, postings: Postings) -> bytes:
    """A line has the initial of a term's field, the term, a space and its number of pages.

    Each starts with a line break, and the file ends with one more.
    """
    counted, start = zip(postings.terms, postings.page_counts.tolist(), strict=True), field[0]
    return "".join([f"\n{start}{term} {n}" for term, n in counted if term.isprintable()]).encode()


def starting(content: mmap, field: str, prefix: str, limit: int, then: str) -> dict[str, int]:
    """The first terms that start with `prefix` and have the characters of `then` in order."""
    opening = f"\n{field[0]}{prefix}".encode(errors="surrogatepass")

    def next_line(at: int) -> bytes:
        start = content.find(b"\n", at)
        return content[start : start + len(opening)]

    places = range(content.rfind(b"\n", 0, -1) + 1)  # the last line starts at the last of them
    start, end = (find(places, opening, key=next_line) for find in (bisect_left, bisect_right))
    lines = content[content.find(b"\n", start) : content.find(b"\n", end)].decode()
    rest = "".join(f"[^ ]*?{re.escape(character)}" for character in then)
    found = islice(re.finditer(rf"\n.([^ ]{rest}[^ ]*) (\d+)", lines), limit)
    return {line[1]: int(line[2]) for line in found}
