"""Content digests: equal for duplicates, and unequal after the smallest correction.

No measure of similarity can tell a reprint from a correction: 不可以 for 可以 is one character.
So all that is known not to matter is normalised away, and what is left must be the same.

`words_digest` compares pages of different sites, and overlooks what a reprint changes.
`digest_of` compares pages of one site, and is strict: what may be content counts as content.
"""

import re
from functools import lru_cache

from seospider.core.page import Page, Role
from seospider.core.text import fingerprint, fold, tokens
from seospider.core.urls import path_of
from seospider.core.volatile import with_counts_zeroed
from seospider.indexer.furniture import has_credit_label, without_furniture

SHORT = 80  # characters; two texts this short can agree by chance, as "no content yet" does
CORRECTION = re.compile("更正|修正|修订|勘误|补充|取消|延期|作废|废止|失效|撤销|撤回")

# `fold` would turn < and > into brackets, and ≠ into =.
_RELATIONS = {"<": "‹", "＜": "‹", ">": "›", "＞": "›", "≠": "¬="}
_RELATION = re.compile(f"[{''.join(_RELATIONS)}]")
# The position of a punctuation mark counts, but not its kind. The . or : in a number is kept.
_MARKS = (
    (re.compile(r"(?:[,、;。!?|]|(?<!\d)[.:]|[.:](?!\d))(?:[\s,、;。!?|]|[.:](?!\d))*+"), ","),
    (re.compile("[()']"), '"'),
    (re.compile("--+"), "-"),
)
_EMPTY_CELL = re.compile(" (?= )")  # in the row of a table, each one leaves an extra space
_PRESS = (
    r"\w{1,10}(?:[日晚早晨时]报|新闻网?|电讯|客户端|公众号|电视台|海外版)"
    "|新华社|(?:人民|新华|央视|央广|光明|中新)网"
)
_PERHAPS_PRESS = r"\w{1,10}[网报]"  # 校园网：暂停服务 names its subject, not its source
_REPRINT_CREDIT = {
    strict: re.compile(
        rf"^(?:\((?:转[载发自]?|{press})\)|转[载发]? ?[:|]|(?:{press}) ?[:|丨]) ?| ?\(转[载发]?\)$"
    )
    for strict, press in ((True, _PRESS), (False, f"{_PRESS}|{_PERHAPS_PRESS}"))
}
_SITE_NAME = re.compile(
    r" ?[-_|丨]{1,2} ?\w{0,20}"
    r"(?:[网站报社局厅部委院校馆会处]|[大中小]学|政府|公司|集团|中心|门户|频道|在线|\.(?:com|cn|net|org))$"
)
_INDEX_FILE = re.compile(r"^https?://(?:www\.)?|(?<=/)(?:index|default)\.\w+$")
_NUMBERED_FILE = re.compile(r"\d(?:/page)?\.s?html?$")
# Parameters that say how a visitor came, or which column to show around the page.
_INCIDENTAL = re.compile(r"(?:wbtreeid|from|ref|spm|utm_\w+)=")


def words_digest(url: str, page: Page) -> int:
    """Equal for a page and its reprints. A short page equals only itself at another address."""
    words = wording(page)
    place = short_place(url) if len(words.replace(" ", "")) < SHORT else ""
    return fingerprint(place, normalised(_SITE_NAME.sub("", _title(page, strict=False))), words)


def digest_of(page: Page) -> int:
    """Equal for one page at two addresses of a site. It covers title, text, pictures and fields."""
    return fingerprint(
        normalised(_title(page, strict=True)),
        wording(page, strict=True),
        *(path_of(image.url) for image in page.images),
        *map(repr, sorted(page.fields)),
    )


def wording(page: Page, *, strict: bool = False) -> str:
    """The tokens of its text, without furniture or differences of space, script and punctuation."""
    text = "\n".join(without_furniture(_lines(page), folded(page.title), strict=strict))
    return normalised(_EMPTY_CELL.sub("¦", text) if strict else text)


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


def folded(text: str) -> str:
    """`fold`, but keeping the comparison signs <, > and ≠."""
    return fold(_RELATION.sub(lambda sign: _RELATIONS[sign[0]], text))


@lru_cache(maxsize=2)  # most pages read the same whether strictly or not
def normalised(folded_text: str) -> str:
    """Its tokens, with one spelling for all punctuation."""
    for marks, mark in _MARKS:
        folded_text = marks.sub(mark, folded_text)
    return " ".join(tokens(folded_text)).rstrip(" ,")


def _title(page: Page, *, strict: bool) -> str:
    """Its headline without a reprint's credit, after any correction that only <title> mentions."""
    headline = _REPRINT_CREDIT[strict].sub("", folded(page.title))
    corrections = CORRECTION.findall(fold(page.html_title))
    return "".join([*(word for word in corrections if word not in headline), headline])


def _lines(page: Page) -> list[str]:
    """Its content, folded, with any line amid it that the extractor set aside as a credit."""
    lines: list[str] = []
    asides: list[str] = []
    for block in page.blocks:
        if block.role is not Role.ASIDE:
            lines += (with_counts_zeroed(text) for text in asides if has_credit_label(folded(text)))
            lines.append(block.text)
            asides.clear()
        elif lines:
            asides.append(block.text)
    return [*filter(None, map(str.strip, folded("\n".join(lines)).split("\n")))]
