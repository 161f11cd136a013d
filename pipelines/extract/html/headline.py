"""The headline: the line on the page that the <title> repeats, without the site's name."""

import re
from typing import NamedTuple

from seospider.core.page import MAX_LABEL
from seospider.pipelines.extract.html.layout import HEADINGS, Layout, Line
from seospider.pipelines.extract.html.parsing import first
from seospider.pipelines.extract.html.vocabulary import Part

# A bare hyphen separates only beside Chinese: not in "COVID-19" or "2023-2024".
_SEPARATOR = re.compile(
    r"(\s*[|｜丨]\s*|\s+(?:[-–—·»>/]+|::)\s+|-{2,}|(?<![a-z\d])_+|_+(?![a-z\d])|_(?=[^\0-\x7f])"
    r"|(?<=[^\0-\x7f])[-－–](?!\d)|[-－–](?=[^\0-\x7f]))",
    re.IGNORECASE,
)
_SITE = re.compile(
    r"(?:[网網站报報局厅部委院校馆会]|大[学學]|政府|公司|集团|中心|门户|[频頻]道|在线|论坛|\.(?:com|cn|net|org))$"
)
_PUNCTUATION = re.compile(r"[\W_]+")
_TRAIL = re.compile(r"\s[>〉›»→＞]")
_SITE_NAME = 14  # characters at most
_RANK = {"h1": 2.0, **dict.fromkeys(HEADINGS - {"h1"}, 1.5)}


class Headline(NamedTuple):
    text: str
    line: int | None  # where it stands, if it is on the page


def _letters(text: str) -> str:
    return _PUNCTUATION.sub("", text).lower()


def _is_site(text: str) -> bool:
    return len(text) <= _SITE_NAME and bool(_SITE.search(text))


def without_site(title: str, site: str = "") -> str:
    """The longest part of a <title> that does not look like a site's name, and all before it."""
    pieces = _SEPARATOR.split(title)
    parts = [n for n in range(0, len(pieces), 2) if pieces[n].strip()]
    if len(parts) < 2:
        return title

    def is_site(n: int) -> bool:
        part = pieces[n].strip()
        return part == site or _is_site(part)

    opening, ending = (len(pieces[n]) for n in (parts[0], parts[-1]))
    dwarfed = len(parts) == 2 and ending > 2 * max(opening, _SITE_NAME / 2) and not title.isascii()
    leads = (is_site(parts[0]) or dwarfed) and not _SITE.search(pieces[parts[-1]])
    rest = parts[1:] if leads else parts[:-1]
    longest = max(rest, key=lambda n: (not is_site(n), len(pieces[n])))
    return "".join(pieces[rest[0] : longest + 1]).strip()


def _opening(title: str) -> str:
    """The first part, where keywords or a long column name follow the headline."""
    part = _SEPARATOR.split(title, maxsplit=1)[0]
    return part if len(part) > _SITE_NAME / 2 and not _SITE.search(part) else title


def find_headline(layout: Layout, html_title: str, meta: dict[str, list[str]]) -> Headline:
    site = first(meta, "og:site_name", "sitename")
    declared = first(meta, "articletitle") or without_site(first(meta, "og:title"), site)
    plain = without_site(html_title, site)
    titles = {_letters(title) for title in (declared, plain, _opening(plain))} - {""}
    whole = _letters(html_title)
    longest = max(len(html_title), len(declared)) + _SITE_NAME
    shortest = min(map(len, titles), default=0) * 0.4
    # A line that repeats more than half of a title has the letter in its middle.
    middles = {title[len(title) // 2] for title in titles}
    best, found = 0.0, None
    for number, line in enumerate(layout.lines):
        if not shortest <= len(line.text) <= longest or line.is_alt:
            continue
        if line.linked and line.box.tag not in HEADINGS:
            continue
        if not any(map(line.text.lower().__contains__, middles)):
            continue
        if line.text.endswith("。") and line.text not in html_title:
            continue
        if _is_site(line.text) and (line.linked or line.box.part or line.box.tag not in HEADINGS):
            continue
        if len(_TRAIL.findall(line.text)) > 1 and line.text not in html_title:
            continue  # breadcrumbs, which end with the headline
        letters = _letters(line.text)
        if (
            line.box.tag not in HEADINGS
            and line.prose
            and letters not in whole + _letters(declared)
        ):
            continue
        match = max((_likeness(letters, title, whole) for title in titles), default=0)
        if match > 0.5 and (score := match * _prominence(line)) > best:
            best, found = score, number
    if found is not None and layout.lines[found].text != html_title:
        return Headline(layout.lines[found].text[:MAX_LABEL], found)
    if found is not None and (best >= _RANK["h2"] or plain == html_title):
        return Headline(html_title, found)
    return Headline(declared or plain, None)


def _likeness(letters: str, title: str, whole: str) -> float:
    if letters in title:
        return len(letters) / len(title)
    if title in letters:
        return 1 if letters in whole else len(title) / len(letters)
    return 0


def _prominence(line: Line) -> float:
    if line.box.part is Part.NAVIGATION:
        return 0.5
    styled = line.emphasis or "tit" in line.box.classes.lower()
    return _RANK.get(line.box.tag, 1.3 if styled else 1.0)


def heading_over(layout: Layout, start: int, html_title: str) -> Headline | None:
    """The heading just over the content, for sites that give every page the same <title>."""
    generic = not html_title or _is_site(without_site(html_title))
    for number in range(min(start + 1, len(layout.lines) - 1), max(start - 8, -1), -1):
        line = layout.lines[number]
        if line.is_link or line.box.part or line.is_alt or line.text in html_title:
            continue
        bold = line.emphasis == (line.text,) and number < start
        titled = bold or line.box.tag in HEADINGS or "tit" in line.box.classes.lower()
        if (titled and generic and (len(line.text) > 5 or not html_title)) or (
            line.box.tag == "h1" and len(line.text) > _SITE_NAME
        ):
            return Headline(line.text[:MAX_LABEL], number)
    return None
