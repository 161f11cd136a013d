"""Whether two pages are one text.

A reprint differs from its original by whole clauses: a header, a sentence added or rewritten. Two
notices from one form differ *inside* clauses, where a name, a date or an amount is filled in.
So pages are copies if they share most of their clauses and no difference looks like a blank.

To avoid comparing all pairs, MinHash (Broder, 1997) gives each page a few numbers, its *bands*,
and only pages that share one are compared.
"""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile

import numpy as np

from seospider.index.text import fingerprint, fold
from seospider.pipelines.page import Page
from seospider.pipelines.urls import site_of
from seospider.pipelines.volatile import without_dates

SHORT = 80  # characters; two texts this short can agree by chance, as "no content yet" does
SHINGLE = 5  # characters
BANDS, ROWS = 14, 3  # pages that share 60% of their shingles meet in a band 97 times in 100
SHARED_OF_LONGER, SHARED_OF_SHORTER = 0.6, 0.7
SHARED_IF_RETITLED = 0.85  # manuals build different pages from the same passages
BLANK = 15  # characters: the longest name, date or amount
COMPARED = 2_000  # clauses aligned, at most
ARTICLE = 800  # characters, from which one changed word is an edit, and not a name

_SEEDS = np.random.default_rng(0).integers(1, 2**63, (BANDS * ROWS, 1), np.uint64) | np.uint64(1)
_CLAUSE_END = re.compile(r"[\n。;!?|]|[,:](?!\d)|\.(?:\s|$)")
_CREDIT = re.compile(
    r"(?m)^(?=[^。\n]{0,80}$).*"
    r"(?:来源|作者|编辑|责编|发布(?:时间|日期)|浏览量?|点击量?|source) ?:.*$"
)
_INDEX_FILE = re.compile(r"^https?://(?:www\.)?|(?<=/)(?:index|default)\.\w+$")


@dataclass(frozen=True, slots=True)
class Text:
    site: str
    title: str
    clauses: tuple[str, ...]

    @property
    def length(self) -> int:
        return sum(map(len, self.clauses))


def text_of(url: str, page: Page) -> Text:
    body = _CREDIT.sub("", fold(page.text)) or fold(page.text)
    clauses = [*filter(None, ("".join(clause.split()) for clause in _CLAUSE_END.split(body)))]
    while len(clauses) > 1 and not without_dates(clauses[0]).strip(
        " 年月日"
    ):  # a reprint's own date
        del clauses[0]
    return Text(site_of(url), fold(page.title), tuple(clauses))


def place_of(url: str) -> str:
    """The same for the usual names of one page: with or without `www.`, `https` or `index.html`."""
    return _INDEX_FILE.sub("", url)


def exact_band(url: str, text: Text) -> int:
    """A short page is a copy only under another name for the same place, such as `index.html`."""
    place = place_of(url) if text.length < SHORT else ""
    return fingerprint(place, text.title, *text.clauses)


def near_bands(text: Text) -> list[int]:
    if text.length < SHORT:
        return []
    codes = np.frombuffer("".join(text.clauses).encode("utf-32-le"), "<u4").astype(np.uint64)
    shingles = np.zeros(len(codes) - SHINGLE + 1, np.uint64)
    for offset in range(SHINGLE):
        shingles = (shingles ^ codes[offset : offset + len(shingles)]) * _SEEDS[offset]
    shingles ^= shingles >> np.uint64(29)
    pieces = np.array_split(shingles, len(shingles) // 20_000 + 1)  # to bound the memory
    minima = np.min([(piece * _SEEDS).min(axis=1) for piece in pieces], axis=0)
    bands: list[int] = minima.reshape(BANDS, ROWS).sum(axis=1).view(np.int64).tolist()
    return bands


def are_copies(one: Text, other: Text) -> bool:
    if (one.title, one.clauses) == (other.title, other.clauses):
        return True
    # Between sites, the short end of a title is the site's name. On one site it tells pages apart.
    titles = [
        t.title if one.site == other.site else max(re.split(" ?[-_|] ?", t.title), key=len)
        for t in (one, other)
    ]
    sizes = sorted(sum(map(len, set(text.clauses))) for text in (one, other))
    shared = sum(map(len, set(one.clauses) & set(other.clauses)))
    retitled = titles[0] not in titles[1] and titles[1] not in titles[0]
    if shared < max(
        SHARED_OF_SHORTER * sizes[0],
        (SHARED_IF_RETITLED if retitled else SHARED_OF_LONGER) * sizes[1],
    ):
        return False
    if _blank(*titles):
        return False
    first, second = one.clauses[:COMPARED], other.clauses[:COMPARED]
    blanks = {
        blank
        for kind, i, j, k, m in SequenceMatcher(None, first, second).get_opcodes()
        if kind == "replace"
        for blank in _blanks(first[i:j], second[k:m])
    }
    return not blanks or (sizes[0] >= ARTICLE and len(blanks) == 1 and _is_an_edit(*blanks))


def _blanks(ours: tuple[str, ...], theirs: tuple[str, ...]) -> list[tuple[str, str]]:
    if len(ours) != len(theirs):
        return [*filter(None, (_blank(ours[0], theirs[0]), _blank(ours[-1], theirs[-1])))]
    cells = max(map(len, ours + theirs)) <= 4  # a name by itself, as in a table
    pairs = zip(ours, theirs, strict=True)
    return [*pairs] if cells else [*filter(None, (_blank(*pair) for pair in pairs))]


def _blank(one: str, other: str) -> tuple[str, str] | None:
    """What stands in each, if they are one clause filled in two ways."""
    if one == other:
        return None
    if re.sub(r"\d+", "0", one) == re.sub(r"\d+", "0", other):
        return one, other
    start = _agreeing(one, other)
    end = _agreeing(one[start:][::-1], other[start:][::-1])
    fillings = one[start : len(one) - end], other[start : len(other) - end]
    if not all(fillings):  # words were added, which a reprint does
        return None
    longest = max(map(len, fillings))
    framed = longest <= min(BLANK, 3 * (start + end))
    return fillings if framed or SequenceMatcher(None, one[:99], other[:99]).ratio() > 0.6 else None


def _agreeing(one: str, other: str) -> int:
    """How many characters they start with in common."""
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _is_an_edit(fillings: tuple[str, str]) -> bool:
    import rjieba

    names = ("nr", "ns", "nt", "nz", "m", "t", "x")  # people, places, bodies, numbers, times
    return not any(tag.startswith(names) for text in fillings for _, tag in rjieba.tag(text))
