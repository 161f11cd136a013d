"""Content digests: equal for duplicates, and unequal after the smallest correction.

No measure of similarity can tell a reprint from a correction: 不可以 for 可以 is one character.
So all that is known not to matter is normalised away, and what is left must be the same.

`words_digest` compares pages of different sites, and overlooks what a reprint changes.
`digest_of` compares pages of one site, and is strict: what may be content counts as content.
"""

import re
from functools import lru_cache

from seospider.core.labels import LONGEST, Position, folded, is_boilerplate, labelled, wording_of
from seospider.core.page import Page, Role
from seospider.core.text import fingerprint, fold, tokens
from seospider.core.urls import path_of
from seospider.core.vocabulary import pattern
from seospider.core.volatile import with_counts_zeroed

SHORT = 40  # characters; two texts this short can agree by chance, as "no content yet" does
CORRECTION = pattern("correction")

# The position of a punctuation mark counts, but not its kind. The . or : in a number is kept.
_MARKS = (
    (re.compile(r"[,、;。!?|.:](?:(?<!\d[.:])|(?!\d))(?>(?:[\s,、;。!?|]|[.:](?!\d))*)"), ","),
    (re.compile("[()']"), '"'),
    (re.compile("--+"), "-"),
)
_EMPTY_CELL = re.compile(" (?= )")  # in the row of a table, each one leaves an extra space
_INDEX_FILE = re.compile(r"^https?://(?:www\.)?|(?<=/)(?:index|default)\.\w+$")
_NUMBERED_FILE = re.compile(r"\d(?:/page)?\.s?html?$")
# Parameters that say how a visitor came, or which column to show around the page.
_INCIDENTAL = re.compile(r"(?:wbtreeid|from|ref|spm|utm_\w+)=")


def words_digest(url: str, page: Page) -> int:
    """A digest that a page shares with its reprints. A short page matches only its own aliases."""
    words = wording(page)
    place = short_place(url) if len(words.replace(" ", "")) < SHORT else ""
    title = pattern("site_suffix").sub("", _title(page, strict=False))
    return fingerprint(place, normalised(title), words)


def digest_of(page: Page) -> int:
    """A digest of title, text, pictures and fields, equal for one page at two URLs of a site."""
    return fingerprint(
        normalised(_title(page, strict=True)),
        wording(page, strict=True),
        *(path_of(image.url) for image in page.images),
        *map(repr, sorted(page.fields)),
    )


def wording(page: Page, *, strict: bool = False) -> str:
    """The page's tokens, less boilerplate and differences of space, script or punctuation."""
    text = "\n".join(_lines(page, strict=strict))
    return normalised(_EMPTY_CELL.sub("¦", text) if strict else text)


def overlap(one: Page, other: Page) -> float:
    """The share of the longer text that is in clauses which both pages have."""
    ours, theirs = (set(wording(page).split(",")) for page in (one, other))
    shared, *sizes = (sum(map(len, clauses)) for clauses in (ours & theirs, ours, theirs))
    return shared / max(sizes) if any(sizes) else 1.0


def place_of(url: str) -> str:
    """A key that a URL's usual aliases share: with or without `www.`, `https` or `index.html`."""
    return _INDEX_FILE.sub("", url)


def short_place(url: str) -> str:
    """`place_of`, less the parameters that do not choose the page."""
    path, _, query = url.partition("?")
    parameters = [] if _NUMBERED_FILE.search(path) else query.split("&")
    return f"{place_of(path)}?{'&'.join(p for p in parameters if not _INCIDENTAL.match(p))}"


@lru_cache(maxsize=2)  # most pages read the same whether strictly or not
def normalised(folded_text: str) -> str:
    """The text's tokens, with one spelling for all punctuation."""
    for marks, mark in _MARKS:
        folded_text = marks.sub(mark, folded_text)
    return " ".join(tokens(folded_text)).rstrip(" ,")


def _title(page: Page, *, strict: bool) -> str:
    """The headline without a reprint's credit, after any correction that only <title> mentions."""
    headline = pattern("sure_reprint" if strict else "likely_reprint").sub("", folded(page.title))
    corrections = CORRECTION.findall(fold(page.html_title))
    return "".join([*(word for word in corrections if word not in headline), headline])


def _lines(page: Page, *, strict: bool) -> list[str]:
    """The page's folded content, with any line amid it set aside only for resembling a byline."""
    texts: list[str] = []
    asides: list[str] = []
    for block in labelled(page).blocks:
        if is_boilerplate(block.label, strict=strict):
            continue
        if block.role is not Role.ASIDE:
            texts += (with_counts_zeroed(text) for text in asides if _resembles_a_byline(text))
            texts.append(block.text)
            asides.clear()
        elif texts:
            asides.append(block.text)
    lines = [*filter(None, map(str.strip, folded("\n".join(texts)).split("\n")))]
    if lines[:1] == [folded(page.title)]:
        del lines[0]
    if lines:
        credit = pattern("opening_credit").match(lines[0], endpos=LONGEST)
        lines[0] = lines[0][credit.end() if credit else 0 :]
        lines[-1] = _without_closing_credit(lines[-1], strict=strict)
    return lines


def _resembles_a_byline(text: str) -> bool:
    return len(text) < LONGEST and bool(pattern("field").search(folded(text)))


def _without_closing_credit(line: str, *, strict: bool) -> str:
    """A date stays, since it may belong to the sentence before: 成绩即将公布。发布时间：…"""
    text, stop, rest = line.rpartition("。")
    is_credit = stop and is_boilerplate(wording_of(rest).at(Position.FOOT), strict=strict)
    return text + stop if is_credit and not pattern("date").search(rest) else line
