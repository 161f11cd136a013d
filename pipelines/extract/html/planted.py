"""Boxes of links to other sites that a `<style>` hides for good, which are not indexed."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain, islice
from pathlib import Path

from seospider.core.page import MAX_LINKS
from seospider.core.urls import host_of, resolve, site_of
from seospider.pipelines.extract.html.parsing import Element, Tree, opening_text
from seospider.pipelines.extract.html.sheets import (
    hiding_selectors,
    rules_about,
    subjects_for,
)
from seospider.pipelines.extract.html.styles import Hiding
from seospider.pipelines.extract.html.visibility import Visibility, around
from seospider.pipelines.extract.html.widgets import is_named_as_a_widget

_LINKS_WEIGHED = 200  # of one box
_PROSE_PER_LINK = 150  # characters
_HOST = re.compile(r"\s*(?:https?:)?//(?:[^/?#\s]*@)?([^/?#\s]+)", re.IGNORECASE)
_KNOWN = tomllib.loads(Path(__file__).with_name("planted.toml").read_text("utf-8"))
_HARMLESS = tuple(f".{domain}" for domain in _KNOWN["harmless"])
_TRADES = re.compile("|".join(_KNOWN["trades"]), re.IGNORECASE)
_WARNS = re.compile("|".join(_KNOWN["warnings"]))
_LONGEST_KEYWORD = 16  # characters; a longer link about a trade is a headline


@lru_cache(maxsize=10_000)
def _is_foreign(site: str, ours: str) -> bool:
    from seospider.core.domains import domain_of  # slow to import, and seldom needed

    return domain_of(site) != domain_of(ours)


@lru_cache(maxsize=10_000)
def is_official(site: str) -> bool:
    """Or so well known that nobody pays for a link to it."""
    return f".{host_of(site)}".endswith(_HARMLESS)


def advertises(text: str) -> bool:
    return bool(_TRADES.search(text)) and not _WARNS.search(text)


def _linked_site(href: str) -> str:
    host = _HOST.match(href)
    return host[1].lower() if host else ""


def _outward_links(tree: Tree, site: str) -> Iterator[Element]:
    """The links to other hosts, except those that nobody would pay for."""
    for link in islice(tree.root.iter("a"), MAX_LINKS):
        other = "//" in (href := link.get("href", "")) and _linked_site(href)
        if other and other != site and not is_official(other):
            yield link


def hidden_by_own_sheets(tree: Tree, url: str) -> set[Element]:
    """The boxes of planted links that a `<style>` hides, which extraction must leave out.

    Working out styles is slow. So it is done only for a link to another host that has, on itself
    and the elements above it, all the names in a selector that may hide something.
    """
    sheets = {style: style.text for style in tree.all("style") if style.text}
    if not sheets or not (links := [*filter(opening_text, _outward_links(tree, site_of(url)))]):
        return set()
    subjects = cache(subjects_for)
    names = {link: set(chain(*map(subjects, around(link)))) for link in links}
    any_name = frozenset(chain(*names.values()))
    sheets = {style: rules_about(css, any_name) for style, css in sheets.items()}
    selectors = [one for css in sheets.values() for one in hiding_selectors(css) if one <= any_name]
    suspects = [link for link in links if any(map(names[link].issuperset, selectors))]
    return _hidden_for_good(Visibility(tree, sheets), suspects, url) if suspects else set()


def _hidden_for_good(seen: Visibility, links: Iterable[Element], url: str) -> set[Element]:
    boxes, may_hide = dict[Element, list[Element]](), cache(seen.cascade.may_hide)
    for link in links:
        box = next((one for one in around(link) if may_hide(one) and seen.hiding(one)), None)
        href = link.get("href", "")
        if box is not None and resolve(href, url) and _is_foreign(_linked_site(href), site_of(url)):
            boxes.setdefault(box, []).append(link)
    planted = (box for box, held in boxes.items() if _is_planted(seen, box, held))
    return {box for box in planted if box not in seen.widgets.hidden_by_script}


def _is_planted(seen: Visibility, box: Element, links: list[Element]) -> bool:
    """What a visitor can open has to stay searchable, so a doubtful box is kept."""
    others = (one for one in box.iter("a") if one.get("href", "#")[:1] != "#")
    if seen.is_shown_by_a_rule(box):
        return False
    texts = (text for text in map(opening_text, links) if len(text) <= _LONGEST_KEYWORD)
    if 2 * sum(map(advertises, texts)) > len(links):
        return True
    if all(link.find(".//img") is not None for link in links):  # as QR codes and banners are
        return False
    if 2 * len(links) <= len([*islice(others, _LINKS_WEIGHED)]):
        return False
    if seen.hiding(box) is Hiding.CLOSED:
        # A script that we have not read may be what shows an article with a few links in it.
        is_prose = len("".join(box.itertext())) > _PROSE_PER_LINK * len(links)
        return not (seen.widgets.can_open(box) or (is_prose and seen.widgets.has_scripts))
    return not (seen.may_show_after_all(box) or is_named_as_a_widget(box))
