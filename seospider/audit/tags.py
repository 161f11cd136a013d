"""What a snapshot's markup says beyond its text. It is untrusted, so this runs in the sandbox."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from enum import StrEnum
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from seospider.core.decoding import decode
from seospider.core.domains import domain_of
from seospider.core.page import MAX_LINKS, label
from seospider.core.personal_data import NumberKind, find_numbers
from seospider.core.site_config import DEFAULT_CONFIG
from seospider.core.urls import key, site_of
from seospider.pipelines.extract.html.hidden import unseen_prose
from seospider.pipelines.extract.html.layout import Layout
from seospider.pipelines.extract.html.links import Resolver, anchor_text, base_of
from seospider.pipelines.extract.html.parsing import Element, Tree, parse
from seospider.pipelines.extract.html.rules import Selection
from seospider.pipelines.extract.html.styles import Hiding
from seospider.pipelines.extract.html.visibility import Visibility, around, is_style_sheet
from seospider.pipelines.extract.html.walker import lay_out
from seospider.store.checks import Checks
from seospider.store.pages import Snapshot

_LAZY_SOURCES = ("data-src", "data-original", "src")
_NEVER_SHOWN = ("noscript", "template", "textarea")
# What scripts use for a link that leads nowhere, and what browsers or applications read.
_NO_PLACE = re.compile(r"(?:\W*|top|none|null|void.*|javascript.*|0|[!/?:].*|.*=.*)", re.IGNORECASE)
_COMMENT = re.compile(r"<!--(.*?)(?:-->|\Z)", re.DOTALL)
_MEDIA = re.compile(
    r"""["'=]([^"'=\s<>]{1,300}\.(?:jpe?g|png|gif|webp|mp[34]|flv|swf|pdf))\b""", re.I
)
_STRING = re.compile(r""""((?>(?:[^"\\]|\\.)*))"|'((?>(?:[^'\\]|\\.)*))'""")
_WRITES = re.compile(  # a script that does nothing but write strings into the page
    rf"<script[^<>]*+>(?>(?:\s|<!--)*)(?P<calls>(?>(?:document\.write(?:ln)?\s*\("
    rf"(?>(?:[\s+]|{_STRING.pattern})*)\)[\s;]*+)+))(?>(?:[\s/]|-->)*)</script>",
    re.IGNORECASE,
)
_PLACES = etree.XPath("//@id | //a/@name")
_FILLED_IN = etree.XPath("//textarea/text() | //input[not(@type = 'hidden')]/@value | //@title")


class Use(StrEnum):
    """What a page loads a file as."""

    PICTURE = "picture"
    SCRIPT = "script"
    SHEET = "sheet"
    MEDIA = "media"
    FRAME = "frame"


_USES = {
    "img": Use.PICTURE,
    "script": Use.SCRIPT,
    "link": Use.SHEET,
    **dict.fromkeys(("video", "audio", "source"), Use.MEDIA),
    **dict.fromkeys(("iframe", "frame", "embed"), Use.FRAME),
}


class HiddenLink(NamedTuple):
    text: str
    url: str
    domain: str
    block: int  # the same for the links that are hidden together
    is_concealed: bool  # off the screen, unreadable or hidden by a script of its own
    can_be_opened: bool  # by a rule in the page's styles, as a menu is on hover


class Tags(NamedTuple):
    h1s: int
    has_viewport: bool
    upgrades_requests: bool  # its policy has browsers ask for everything over https
    resources: dict[str, Use]
    without_alt: list[str]  # the addresses of pictures
    canonicals: list[str]
    alternates: list[tuple[str, str]]  # each hreflang, with its page's key
    json_ld_faults: list[str]  # "" for bad syntax, or else the keyword that is missing
    places: str  # what a fragment can name, each on a line of its own
    fragments: list[tuple[str, str]]  # the key of each link's page, and the place that it names
    hidden_links: list[HiddenLink]  # to other domains
    shown_domains: frozenset[str]  # of its other links to those
    lacks_sheets: bool  # which may hide more
    prose: list[tuple[str, bool]]  # see `unseen_prose`
    has_scripts: bool
    media: frozenset[str]  # the pictures, videos and documents that it names, also in scripts
    ids_in_markup: list[str]  # resident ID numbers that are published, though not as text


@lru_cache(maxsize=100)
def _checked_sheet(checks_file: Path, url: str) -> str | None:
    with closing(Checks(checks_file)) as checks:
        return checks.sheet(url)


def read_tags(url: str, snapshot: Snapshot, checks_file: Path) -> Tags | None:
    encoding, html = decode(snapshot.body, snapshot.content_type, url)
    if (root := parse(_as_shown(html))) is None:
        return None
    tree = Tree(root)
    resolve = Resolver(base_of(tree, url, encoding), encoding).resolve
    loaded = {
        element: address
        for element in islice(root.iter(*_USES), MAX_LINKS)
        if (source := _source_of(element)) and (address := resolve(source))
    }
    # A sheet that is gone stays unknown: it may have put a dark background behind white links.
    sheets = {
        link: css
        for link in tree.all("link")
        if link in loaded and (css := _checked_sheet(checks_file, key(loaded[link])))
    }
    relations = [
        (link, link.get("rel", "").lower().split(), key(address))
        for link in tree.all("link")
        if (href := link.get("href")) and (address := resolve(href))
    ]
    metas, layout = list(tree.all("meta")), lay_out(tree, Selection(root, DEFAULT_CONFIG))
    hidden_links, shown = _outside_links(root, seen := Visibility(tree, sheets), resolve, url)
    return Tags(
        h1s=sum(map(_is_a_heading, root.iter("h1"))),
        has_viewport=any(meta.get("name", "").strip().lower() == "viewport" for meta in metas),
        upgrades_requests=any("upgrade-insecure" in meta.get("content", "") for meta in metas),
        resources={key(address): _USES[str(one.tag)] for one, address in loaded.items()}
        | {key(one): Use.PICTURE for one in map(resolve, _other_pictures(root)) if one},
        without_alt=[address for one, address in loaded.items() if _lacks_alt(one)],
        canonicals=[*dict.fromkeys(page for _, rel, page in relations if "canonical" in rel)],
        alternates=[
            (label(link.attrib["hreflang"]), page)
            for link, rel, page in relations
            if "alternate" in rel and "hreflang" in link.attrib and not link.get("type")
        ],
        json_ld_faults=[*dict.fromkeys(_json_ld_faults(tree))],
        places="\n".join(["", *_PLACES(root), ""]),
        fragments=[
            (key(page), place)
            for href, place in dict.fromkeys(_fragments(root))
            if (page := resolve(href) if href else url)
        ],
        hidden_links=hidden_links,
        shown_domains=frozenset(shown),
        lacks_sheets=seen.lacks_sheets,
        prose=list(unseen_prose(layout)),
        has_scripts=seen.widgets.has_scripts,
        media=frozenset(_MEDIA.findall(html)),
        ids_in_markup=_ids_in_markup(root, layout, html),
    )


def _as_shown(html: str) -> str:
    """With what its scripts plainly write, and with <noframes>, which lxml leaves unparsed."""

    def with_output(script: re.Match[str]) -> str:
        written = "".join(map("".join, _STRING.findall(script["calls"])))
        return script[0] + re.sub(r"\\(\W)", r"\1", written)

    return re.sub(r"(?i)(</?)noframes\b", r"\1noscript", _WRITES.sub(with_output, html))


def _outside_links(
    root: Element, seen: Visibility, resolve: Callable[[str], str | None], url: str
) -> tuple[list[HiddenLink], set[str]]:
    """Those that are hidden, and the domains of the others."""
    hidden, shown, blocks = list[HiddenLink](), set[str](), dict[Element, int]()
    for link in islice(root.iter("a"), MAX_LINKS):
        is_a_pattern = next(link.iterancestors("template", "textarea"), None) is not None
        address = "//" in (href := link.get("href", "")) and not is_a_pattern and resolve(href)
        if not address or (domain := domain_of(site_of(address))) == domain_of(site_of(url)):
            continue
        if not (boxes := [one for one in around(link) if seen.hiding(one) or _shows_nothing(one)]):
            shown.add(domain)
            continue
        text = anchor_text(link)
        is_text = bool(text) and link.find(".//img") is None
        is_concealed = is_text and any(_conceals(seen, box) for box in boxes)
        # Links that are hidden one by one still stand together.
        outward = (boxes[0], *boxes[0].iterancestors())
        block = next((one for one in outward if [*islice(one.iter("a"), 1, 2)]), link)
        number, opens = blocks.setdefault(block, len(blocks)), map(seen.is_shown_by_a_rule, boxes)
        hidden.append(HiddenLink(text, address, domain, number, is_concealed, all(opens)))
    return hidden, shown


def _shows_nothing(element: Element) -> bool:
    """An empty link that has a class or a style may well be drawn as an icon."""
    is_empty = element.tag == "a" and not (len(element) or (element.text or "").strip())
    is_bare = is_empty and {"class", "id", "style"}.isdisjoint(element.attrib)
    return element.tag == "noscript" or (is_bare and bool(element.get("title")))


def _conceals(seen: Visibility, box: Element) -> bool:
    if seen.hiding(box) is not Hiding.CONCEALED:
        return box in seen.widgets.hidden_by_script
    return not (seen.is_shown_by_a_rule(box) or seen.may_show_after_all(box))


def _ids_in_markup(root: Element, layout: Layout, html: str) -> list[str]:
    """Only these are looked for there, as programs' own long numbers often pass for cards."""
    hidden = (text for box in layout.hidden for text in box.itertext())
    text = "|".join([*_FILLED_IN(root), *hidden, *_COMMENT.findall(html)])
    return [number.digits for number in find_numbers(text, [NumberKind.ID])]


def _is_inert(element: Element) -> bool:
    return next(element.iterancestors(*_NEVER_SHOWN), None) is not None


def _source_of(element: Element) -> str | None:
    """None for what no browser asks for, such as a placeholder that a script fills in."""
    if element.tag == "link":
        source = element.get("href") if is_style_sheet(element) else None
    else:
        source = next(filter(None, map(element.get, _LAZY_SOURCES)), None)
    is_real = source and source.strip()[:1] not in ("", "#") and "{" not in source
    return source if is_real and not _is_inert(element) else None


def _other_pictures(root: Element) -> Iterator[str]:
    """Those for other screens, and for a video that has yet to play."""
    for element in islice(root.iter("img", "source", "video"), MAX_LINKS):
        choices = (
            one.split()[0] for one in re.split(r",\s", element.get("srcset", "")) if one.strip()
        )
        sources = [*choices, element.get("poster", "")]
        yield from (one for one in sources if one and "{" not in one and not _is_inert(element))


def _is_a_heading(h1: Element) -> bool:
    has_content = "".join(h1.itertext()).strip() or h1.find(".//img") is not None
    return bool(has_content) and not _is_inert(h1)


def _lacks_alt(element: Element) -> bool:
    is_counter = not {"0", "1"}.isdisjoint(map(element.get, ("width", "height")))
    is_ornament = element.get("role") in ("presentation", "none") or element.get("aria-hidden")
    is_labelled = "alt" in element.attrib or "aria-label" in element.attrib
    return element.tag == "img" and not (is_labelled or is_counter or is_ornament)


def _json_ld_faults(tree: Tree) -> Iterator[str]:
    for script in tree.all("script"):
        if script.get("type", "").strip().lower().startswith("application/ld+json"):
            try:
                data = json.loads(script.text or "")
            except (ValueError, RecursionError):
                yield ""
                continue
            for item in data if isinstance(data, list) else [data]:
                names = item.keys() if isinstance(item, dict) else set()
                if "@context" not in names:
                    yield "@context"
                elif names.isdisjoint(("@type", "@graph", "@id")):
                    yield "@type"


def _fragments(root: Element) -> Iterator[tuple[str, str]]:
    for link in islice(root.iter("a"), MAX_LINKS):
        page, _, place = link.get("href", "").strip().partition("#")
        if place and not _NO_PLACE.fullmatch(place):
            is_scripted = any(name.startswith(("on", "data-", "role")) for name in link.attrib)
            if not (is_scripted or _is_inert(link)):
                yield page, place


def has_place(tags: Tags, place: str) -> bool:
    return any(f"\n{spelling}\n" in tags.places for spelling in (place, unquote(place)))
