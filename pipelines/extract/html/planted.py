"""Hidden links to other sites (暗链), the usual trace of a break-in."""

import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path

from seospider.core.page import MAX_LINKS
from seospider.core.urls import host_of, resolve, site_of
from seospider.pipelines.extract.html.parsing import Element, Tree, opening_text
from seospider.pipelines.extract.html.sheets import (
    Cascade,
    hiding_selectors,
    read_sheet,
    rules_about,
    subjects_for,
)
from seospider.pipelines.extract.html.styles import Hiding, hiding_of, may_hide, style_of, undoes
from seospider.pipelines.extract.html.widgets import Widgets, is_named_as_a_widget

_DEEPEST = 40  # ancestors of a link that are looked at
_LINKS_WEIGHED = 200  # of one box
_PROSE_PER_LINK = 150  # characters
_HOST = re.compile(r"\s*(?:https?:)?//(?:[^/?#\s]*@)?([^/?#\s]+)", re.IGNORECASE)
_KNOWN = tomllib.loads(Path(__file__).with_name("planted.toml").read_text("utf-8"))
_HARMLESS = tuple(f".{domain}" for domain in _KNOWN["harmless"])
_TRADES = re.compile("|".join(_KNOWN["trades"]), re.IGNORECASE)
_LONGEST_KEYWORD = 16  # characters; a longer link about a trade is a headline


def is_style_sheet(link: Element) -> bool:
    relations = link.get("rel", "").lower().split()
    return "stylesheet" in relations and "alternate" not in relations


@lru_cache(maxsize=10_000)
def _is_foreign(site: str, ours: str) -> bool:
    from seospider.core.domains import domain_of  # slow to import, and seldom needed

    return domain_of(site) != domain_of(ours)


@lru_cache(maxsize=10_000)
def _is_harmless(site: str) -> bool:
    return f".{host_of(site)}".endswith(_HARMLESS)


def _linked_site(href: str) -> str:
    host = _HOST.match(href)
    return host[1].lower() if host else ""


def _outward_links(tree: Tree, site: str) -> Iterator[Element]:
    """The links to other hosts, except those that nobody would pay for."""
    for link in islice(tree.root.iter("a"), MAX_LINKS):
        other = "//" in (href := link.get("href", "")) and _linked_site(href)
        if other and other != site and not _is_harmless(other):
            yield link


def _around(link: Element) -> Iterator[Element]:
    """The elements whose style can hide the link's text, the innermost first."""
    wrappers = [] if (link.text or "").strip() or len(link) != 1 else [link[0]]  # such as <font>
    return chain(wrappers, [link], islice(link.iterancestors(), _DEEPEST))


def hidden_by_own_sheets(tree: Tree, url: str) -> set[Element]:
    """The boxes of planted links that a `<style>` hides, which extraction must leave out.

    Working out styles is slow. So it is done only for a link to another host that has, on itself
    and the elements above it, all the names in a selector that may hide something.
    """
    sheets = {style: style.text for style in tree.all("style") if style.text}
    if not sheets or not (links := [*filter(opening_text, _outward_links(tree, site_of(url)))]):
        return set()
    subjects = cache(subjects_for)
    names = {link: set(chain(*map(subjects, _around(link)))) for link in links}
    any_name = frozenset(chain(*names.values()))
    sheets = {style: rules_about(css, any_name) for style, css in sheets.items()}
    selectors = [one for css in sheets.values() for one in hiding_selectors(css) if one <= any_name]
    suspects = [link for link in links if any(map(names[link].issuperset, selectors))]
    return PlantedLinks(tree, url, sheets).hidden_by_sheets(suspects) if suspects else set()


class PlantedLinks:
    def __init__(self, tree: Tree, url: str, sheets: Mapping[Element, str]) -> None:
        """`sheets` has the text to use for a `<link>` that is known, or in place of a `<style>`."""
        self._tree, self._url, self._sheets = tree, url, sheets
        self._widgets, self._site = Widgets(tree), site_of(url)

    def hidden_by_sheets(self, links: Iterable[Element]) -> set[Element]:
        """The boxes around these links that a sheet hides, and no visitor can open."""
        boxes = self._planted(links, lambda one: self._cascade.may_hide(one) and self._hiding(one))
        return {box for box in boxes if box not in self._widgets.hidden_by_script}

    def find(self) -> dict[Element, list[Element]]:
        """Each box that no visitor can see or open, with its links to other domains."""
        return self._planted(_outward_links(self._tree, self._site), self._hiding)

    def _planted(
        self, links: Iterable[Element], is_hidden: Callable[[Element], object]
    ) -> dict[Element, list[Element]]:
        boxes, is_hidden = dict[Element, list[Element]](), cache(is_hidden)
        for link in links:
            box = next(filter(is_hidden, _around(link)), None)
            # A link with no text, such as a counter or a QR code, is no use to a link seller.
            if box is not None and opening_text(link) and self._leads_away(link.get("href", "")):
                boxes.setdefault(box, []).append(link)
        return {box: links for box, links in boxes.items() if self._is_planted(box, links)}

    def _leads_away(self, href: str) -> bool:
        return bool(resolve(href, self._url)) and _is_foreign(_linked_site(href), self._site)

    @cached_property
    def _cascade(self) -> Cascade:
        sheets = (read_sheet(css, element.get("media", "")) for element, css in self._sheet_texts())
        return Cascade(self._tree.root, sheets)

    @cached_property
    def _lacks_sheets(self) -> bool:
        links = (link for link in self._tree.all("link") if is_style_sheet(link))
        return any(link not in self._sheets for link in links) or "@import" in self._all_css

    @cached_property
    def _may_have_backgrounds(self) -> bool:
        """Whether something that is not followed here may decide an element's background."""
        return self._lacks_sheets or "background" in self._all_css

    @cached_property
    def _all_css(self) -> str:
        return "".join(element.text or css for element, css in self._sheet_texts()).lower()

    def _sheet_texts(self) -> Iterator[tuple[Element, str]]:
        for element in self._tree.root.iter("link", "style"):
            css = self._sheets.get(element, element.text)
            if (
                css is not None
                and next(element.iterancestors("noscript", "template"), None) is None
            ):
                yield element, css

    def _hiding(self, element: Element) -> Hiding | None:
        if element.tag in ("html", "body"):
            return None
        if "hidden" in element.attrib or element in self._widgets.hidden_by_script:
            return Hiding.CLOSED
        sizes = [element.get(name, "").strip().removesuffix("px") for name in ("height", "width")]
        if element.tag == "marquee" and not set("012345").isdisjoint(sizes):
            return Hiding.CONCEALED
        cascade = self._cascade
        inline = style_of(element)
        if not ("color" in inline or may_hide(inline) or cascade.may_hide(element)):
            return None
        style = cascade.style_of(element)
        return hiding_of(element, style, self._may_have_backgrounds, cascade.style_of)

    def _is_planted(self, box: Element, links: list[Element]) -> bool:
        style = self._cascade.style_of(box)
        others = (one for one in box.iter("a") if one.get("href", "#")[:1] != "#")
        if any(undoes(other, style) for other in self._cascade.other_styles_of(box)):
            return False
        texts = (text for text in map(opening_text, links) if len(text) <= _LONGEST_KEYWORD)
        if 2 * sum(bool(_TRADES.search(text)) for text in texts) > len(links):
            return True
        if all(link.find(".//img") is not None for link in links):  # as QR codes and banners are
            return False
        if 2 * len(links) <= len([*islice(others, _LINKS_WEIGHED)]):
            return False
        if self._hiding(box) is Hiding.CLOSED:
            # A script that we have not read may be what shows an article with a few links in it.
            is_prose = len("".join(box.itertext())) > _PROSE_PER_LINK * len(links)
            return not (self._widgets.can_open(box) or (is_prose and self._widgets.has_scripts))
        return not (self._may_show_after_all(box, style) or is_named_as_a_widget(box))

    def _may_show_after_all(self, box: Element, style: str) -> bool:
        """An icon's text has made way for a picture, and a row with no type closes up its gaps."""
        is_named = bool(box.get("class") or box.get("id"))
        if box.tag == "a" or next(box.iterancestors("a"), None) is not None:
            return "url(" in style or len(box) > 0 or (is_named and "indent" in style)
        is_a_logo = "url(" in style and "indent" in style
        return is_a_logo or (is_named and self._lacks_sheets and "font-size" in style)
