"""A segment's terms in order, as lines of text, for looking up those with a prefix.

Whoosh's own dictionary has them too, but takes thirty times as long to walk.
"""

from mmap import mmap

from seospider.core.titles import has_in_order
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
    start, end = (_first_line_from(content, key) for key in (opening, opening + b"\xff"))
    lines = content[start:end].decode().split("\n")[1:]
    if then:
        lines = [line for line in lines if then[-1] in line and has_in_order(line[2:], then)]
    return {
        term[1:]: int(pages) for term, _, pages in (one.rpartition(" ") for one in lines[:limit])
    }


def _first_line_from(content: mmap, key: bytes) -> int:
    """The place of the first line that is not below the key, or else of the last line break."""
    low, high = 0, len(content) - 1
    while low < high:
        start = content.rfind(b"\n", 0, (low + high) // 2 + 1)
        if content[start : start + len(key)] < key:
            low = content.find(b"\n", start + 1)
        else:
            high = start
    return low
