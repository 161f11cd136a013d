"""What a page says, as digests: equal for copies, and unequal after the smallest correction.

No measure of similarity can tell a reprint from a correction: 不可以 for 可以 is one character.
So all that is known not to matter is normalised away, and what is left must be the same.
"""

import re
from collections.abc import Iterable

from seospider.core.page import Page
from seospider.core.text import fingerprint, fold, tokens
from seospider.core.urls import path_of
from seospider.indexer.furniture import without_furniture

SHORT = 80  # characters; two texts this short can agree by chance, as "no content yet" does

# `fold` would take the first for brackets, and the last for an equals sign.
_RELATIONS = {"<": "‹", "＜": "‹", ">": "›", "＞": "›", "≠": "¬="}
_RELATION = re.compile(f"[{''.join(_RELATIONS)}]")
# Where a mark stands counts, but not its kind. Signs and the marks inside a number are no marks.
_MARKS = (
    (re.compile(r"(?:[,、;。!?|]|(?<!\d)[.:]|[.:](?!\d))(?:[\s,、;。!?|]|[.:](?!\d))*+"), ","),
    (re.compile("[()']"), '"'),
    (re.compile("--+"), "-"),
)
_REPRINTED = re.compile(
    r"^(?:\(转[载发自]?\)|转[载发]? ?[:|]"
    r"|\w{0,10}(?:网|[日晚早晨时周]报|电讯|新华社|客户端|公众号|电视台|海外版):) ?| ?\(转[载发]?\)$"
)
_CORRECTED = re.compile("更正|修正|修订|勘误|补充|取消|延期|作废")
_SITE_NAME = re.compile(
    r" ?[-_|丨]{1,2} ?\w{0,20}"
    r"(?:[网站报社局厅部委院校馆会处]|[大中小]学|政府|公司|集团|中心|门户|频道|在线|\.(?:com|cn|net|org))$"
)
_INDEX_FILE = re.compile(r"^https?://(?:www\.)?|(?<=/)(?:index|default)\.\w+$")
_NUMBERED_FILE = re.compile(r"\d(?:/page)?\.s?html?$")
# Parameters that say how a visitor came, or which column to show around the page.
_INCIDENTAL = re.compile(r"(?:wbtreeid|from|ref|spm|utm_\w+)=")


def words_digest(url: str, page: Page) -> int:
    """Equal for a page and its reprints. A short page has only other addresses, not reprints."""
    words = wording(page)
    place = short_place(url) if len(words.replace(" ", "")) < SHORT else ""
    return fingerprint(place, _normalised(_SITE_NAME.sub("", _title(page))), words)


def digest_of(page: Page) -> int:
    """Equal for one page under two addresses of a site. It covers title, text and pictures."""
    pictures = (path_of(image.url) for image in page.images)
    return fingerprint(_normalised(_title(page)), wording(page), *pictures)


def variant_digest(page: Page, attachments: Iterable[str]) -> int:
    """`digest_of`, and the files that the page links to."""
    return fingerprint(str(digest_of(page)), *sorted(set(map(path_of, attachments))))


def wording(page: Page) -> str:
    """The tokens of its text, without furniture or differences of space, script and punctuation."""
    return _normalised(without_furniture(_folded(page.text), _folded(page.title)))


def overlap(one: Page, other: Page) -> float:
    """The share of the longer text that is in clauses which both pages have."""
    ours, theirs = (set(wording(page).split(",")) for page in (one, other))
    shared, *sizes = (sum(map(len, clauses)) for clauses in (ours & theirs, ours, theirs))
    return shared / max(sizes) if any(sizes) else 1.0


def place_of(url: str) -> str:
    """The same for the usual names of one page: with or without `www.`, `https` or `index.html`."""
    return _INDEX_FILE.sub("", url)


def short_place(url: str) -> str:
    """`place_of`, less the parameters that do not choose the page."""
    path, _, query = url.partition("?")
    parameters = [] if _NUMBERED_FILE.search(path) else query.split("&")
    return f"{place_of(path)}?{'&'.join(p for p in parameters if not _INCIDENTAL.match(p))}"


def _title(page: Page) -> str:
    """Its headline without a reprint's credit, after any correction that only <title> mentions."""
    headline = _REPRINTED.sub("", _folded(page.title))
    corrections = [
        word for word in _CORRECTED.findall(fold(page.html_title)) if word not in headline
    ]
    return "".join([*corrections, headline])


def _folded(text: str) -> str:
    return fold(_RELATION.sub(lambda sign: _RELATIONS[sign[0]], text))


def _normalised(folded: str) -> str:
    for marks, mark in _MARKS:
        folded = marks.sub(mark, folded)
    return " ".join(tokens(folded)).rstrip(" ,")
