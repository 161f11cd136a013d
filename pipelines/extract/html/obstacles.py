"""Redirects, logins, captchas and soft 404s. Only a page with next to no text can be one."""

import re
from dataclasses import replace
from itertools import accumulate

from seospider.core.labels import wording_of
from seospider.core.page import Label, LinkKind, Obstacle, Page, Role
from seospider.core.urls import resolve
from seospider.core.vocabulary import pattern
from seospider.pipelines.extract.html.parsing import Tree
from seospider.pipelines.extract.html.scripts import is_shell, script_redirect

SIGNPOST = 60  # characters: "this page has moved" and a link
WALL = 150  # characters: a form's labels and a line of instructions
FEW_WORDS = 6  # characters
LONGEST_COUNTDOWN = 10  # seconds; a later refresh ends a session or renews a page
_REFRESH = re.compile(
    r"""\s*+(\d{0,9})[\d.]*+\s*+(?:[;,]\s*(?:url\s*=\s*)?["']?([^"']+)|(?<=\d);?$)""", re.IGNORECASE
)
_VIEWER_TITLE = pattern("viewer_title", re.IGNORECASE)
_MOVING = pattern("moving", re.IGNORECASE)
_SENTENCE = re.compile(r"[^。！\n]{5,}[。！]")
_LOGIN_TITLE = pattern("login_title", re.IGNORECASE)
_LOGIN_DEMAND = pattern("login_demand", re.IGNORECASE)
_CAPTCHA_TITLE = pattern("captcha_title", re.IGNORECASE)
_CAPTCHA_DEMAND = pattern("captcha_demand", re.IGNORECASE | re.MULTILINE)
_GONE = pattern("gone", re.IGNORECASE)
_ABOUT_ERRORS = pattern("about_errors", re.IGNORECASE)
_PREAMBLE = pattern("before_gone", re.IGNORECASE)
_APOLOGETIC = pattern("apology", re.IGNORECASE)
DATELINE = 20  # characters
APOLOGY = 100  # characters besides the notice: advice to check the address, and a countdown


def _is_notice(line: str) -> bool:
    found = _GONE.search(line) if len(line) < WALL else None
    return bool(
        found and _PREAMBLE.fullmatch(line[: found.start()]) and not _ABOUT_ERRORS.search(line)
    )


def is_gone(title: str, content: list[str], beside: list[str], *, dated: bool) -> bool:
    """Whether a page says no more than that it does not exist.

    So short a notice can lose to any stray line, so the text `beside` the content counts too.
    """
    if sum(map(len, content)) > WALL + APOLOGY or _ABOUT_ERRORS.search(title):
        return False
    rest = "".join(line for line in content if not _is_notice(line))
    # An article has a date. An error page has one only from the site's header, and says no more.
    if len(rest) > (DATELINE if dated else APOLOGY) or _ABOUT_ERRORS.search(rest):
        return False
    # "This rule has lapsed; see the new one" is a notice, not an error.
    lapsed = re.search("参[照见阅]", "".join(content))
    notices = [line for line in (title, *content[:3], *beside) if _is_notice(line)]
    if rest and not _APOLOGETIC.search(rest):  # the 404 may be just an article's number
        notices = [line for line in notices if not line.isdecimal()]
    return any(not (lapsed and "失效" in line) for line in notices)


def _says_more_than(page: Page, characters: int) -> bool:
    """`len(page.text) > characters`, without reading a long page to its end."""
    aside = Role.ASIDE
    lengths = (len(block.text) + 1 for block in page.blocks if block.role is not aside)
    return any(length - 1 > characters for length in accumulate(lengths))


def _is_signpost(page: Page) -> bool:
    """Whether a page only says that it has moved, or next to nothing. One line may be content."""
    return len(page.text) <= FEW_WORDS or bool(_MOVING.search(page.text))


def _refreshed_to(refresh: re.Match[str], page: Page, base: str, encoding: str) -> str | None:
    delay = int(refresh[1] or 0)
    if refresh[2] is None:  # it reloads, having set a cookie
        return base if delay <= 1 and _is_signpost(page) else None
    prompt = delay <= 1 or (_is_signpost(page) and delay <= LONGEST_COUNTDOWN)
    return resolve(refresh[2], base, encoding) if prompt else None


def with_refresh_header(page: Page, header: str, url: str) -> Page:
    """Apply a Refresh header to the page, as if it were a meta refresh."""
    refresh = _REFRESH.match(header)
    if not refresh or page.filetype not in ("html", "txt") or page.obstacle is Obstacle.GONE:
        return page
    target = None if _says_more_than(page, SIGNPOST) else _refreshed_to(refresh, page, url, "utf-8")
    return replace(page, redirect=target) if target else page


def redirect_of(tree: Tree, page: Page, base: str, encoding: str) -> str | None:
    if _says_more_than(page, SIGNPOST):
        return None
    for meta in tree.all("meta"):
        refresh = _REFRESH.match(meta.get("content", ""))
        # A refresh in <noscript> is not for browsers, unless there is nothing else to see.
        fallback = page.blocks and next(meta.iterancestors("noscript"), None) is not None
        if meta.get("http-equiv", "").lower() == "refresh" and refresh and not fallback:
            return _refreshed_to(refresh, page, base, encoding)
    is_viewer = not page.blocks and _VIEWER_TITLE.fullmatch(page.title)
    if (
        is_viewer
        and len(targets := {link.url for link in page.links}) == 1
        and page.links[0].kind is LinkKind.EMBEDDED
    ):
        return targets.pop()  # it is only a frame around what it shows
    by_script = _is_signpost(page) and len(page.links) <= 1
    return script_redirect(tree, base, encoding) if by_script else None


def _guards_only_a_form(tree: Tree, page: Page) -> bool:
    """Whether a captcha stands under a signed notice, or beside a box for comments."""
    # Captcha scripts keep their answer in a <textarea> too, which they hide.
    areas = (" ".join(map(str, area.values())) for area in tree.root.iter("textarea"))
    return any(not re.search("captcha|none", markup) for markup in areas) or any(
        block.role is Role.ASIDE and block.label is Label.BYLINE and wording_of(block.text).weighs
        for block in page.blocks
    )


def obstacle_of(tree: Tree, page: Page) -> Obstacle | None:
    if _says_more_than(page, WALL):
        return None
    fields = {field.get("type", "text").lower() for field in tree.root.iter("input")}
    # A notice beside the site's login or search box has a sentence that is about something else.
    sentences = _SENTENCE.findall(page.text)

    def only_asks(demand: re.Pattern[str]) -> bool:
        return all(map(demand.search, sentences))

    if "password" in fields:
        titled, bare = (
            _LOGIN_TITLE.search(page.title),
            len(page.links) < 5 and len(page.text) < SIGNPOST,
        )
        wall = titled or (only_asks(_LOGIN_DEMAND) and (bare or _LOGIN_DEMAND.search(page.text)))
        return Obstacle.LOGIN if wall else None
    asks = fields and _CAPTCHA_DEMAND.search(page.text) and not _guards_only_a_form(tree, page)
    if _CAPTCHA_TITLE.fullmatch(page.title) or asks:
        return Obstacle.CAPTCHA
    return Obstacle.JAVASCRIPT if is_shell(tree, page) else None
