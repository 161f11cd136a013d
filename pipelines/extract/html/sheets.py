"""Style sheets, as far as they decide whether an element can be seen."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import cssselect
import tinycss2
from lxml import etree

from seospider.pipelines.extract.html.parsing import Element
from seospider.pipelines.extract.html.styles import style_of

LONGEST_SHEET = 2 * 2**20  # characters that are read
_MOST_SELECTORS = 500  # tried on one page, since each searches all of it
# The properties that can hide an element, or show it again.
_PLACING = frozenset(
    "display visibility opacity text-indent left top margin-left margin-top overflow height "
    "max-height width max-width font-size position right clip padding-top padding-bottom "
    "animation animation-name transition transition-property".split()
)
_COLOURING = frozenset("color background background-color background-image".split())
_ON_EVERY_SCREEN = frozenset({"", "all", "screen"})
_STATE = re.compile(r":(?:hover|focus(?:-within|-visible)?|active|checked|target)\b")
_SECOND_CLASS = re.compile(r"([#.][\w-]+)\.[\w-]+")  # as the .on of .tab.on, which a script adds
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\]]*\]")
_LAST_COMPOUND = re.compile(r"[^\s>+~]*\Z")
_NAME = re.compile(r"[#.][\w-]+")


class Rule(NamedTuple):
    selector: str
    declarations: tuple[tuple[str, str, bool], ...]  # name, value, and whether it is important
    is_conditional: bool  # on the kind or the size of the screen
    order: int


class Sheet(NamedTuple):
    rules: dict[str, list[Rule]]  # by each `#id` or `.class` of their subject, or else by its tag
    has_backgrounds: bool


@lru_cache(maxsize=200)
def read_sheet(css: str, media: str = "") -> Sheet:
    nodes = tinycss2.parse_stylesheet(css[:LONGEST_SHEET], skip_comments=True)
    rules, has_backgrounds = defaultdict(list), False
    for order, (node, is_conditional) in enumerate(_style_rules(nodes, _is_conditional(media))):
        declarations = tuple(
            (one.lower_name, tinycss2.serialize(one.value).strip().lower()[:100], one.important)
            for one in tinycss2.parse_blocks_contents(node.content, skip_comments=True)
            if one.type == "declaration" and one.lower_name in _PLACING | _COLOURING
        )
        has_backgrounds |= any(name.startswith("background") for name, *_ in declarations)
        for selector in _selectors(node.prelude) if declarations else ():
            is_cloak = "-cloak" in selector  # Vue and its like lift it as they start
            for name in _subject_of(selector):
                rules[name].append(Rule(selector, declarations, is_conditional or is_cloak, order))
    return Sheet(dict(rules), has_backgrounds)


def _is_conditional(media: str) -> bool:
    return _ON_EVERY_SCREEN.isdisjoint(map(str.strip, media.lower().split(",")))


def _style_rules(nodes: Iterable[Any], is_conditional: bool) -> Iterator[tuple[Any, bool]]:
    for node in nodes:
        if node.type == "qualified-rule":
            yield node, is_conditional
        elif node.type == "at-rule" and node.lower_at_keyword == "media" and node.content:
            narrower = is_conditional or _is_conditional(tinycss2.serialize(node.prelude))
            inner = tinycss2.parse_rule_list(node.content, skip_comments=True)
            yield from ((rule, narrower) for rule in inner if rule.type == "qualified-rule")


def _selectors(prelude: list[Any]) -> Iterator[str]:
    commas = [place for place, token in enumerate(prelude) if token == ","]
    for after, before in zip([-1, *commas], [*commas, len(prelude)], strict=True):
        yield tinycss2.serialize(prelude[after + 1 : before]).strip()[:500]


def _subject_of(selector: str) -> list[str]:
    last = _LAST_COMPOUND.findall(_BRACKETED.sub("", selector))[0]
    return _NAME.findall(last) or [last.partition(":")[0].lower() or "*"]


def _names_of(element: Element) -> list[str]:
    return [f"#{element.get('id')}", *(f".{name}" for name in element.get("class", "").split())]


def _inline(element: Element) -> dict[str, str]:
    pieces = (piece.partition(":") for piece in style_of(element).split(";"))
    return {name.strip(): value for name, _, value in pieces if value}


@lru_cache(maxsize=5_000)
def _compiled(selector: str) -> tuple[etree.XPath, tuple[int, int, int]] | None:
    """With its specificity. None if it is for a pseudo-element, or is not understood."""
    try:
        [parsed] = cssselect.parse(selector)
        xpath = cssselect.HTMLTranslator().selector_to_xpath(parsed)
        return None if parsed.pseudo_element else (etree.XPath(xpath), parsed.specificity())
    except (cssselect.SelectorError, etree.XPathError, ValueError):
        return None


class Cascade:
    """The style that some sheets, in their order, give each element of one page."""

    def __init__(self, root: Element, sheets: Iterable[Sheet], *, lacks_some: bool) -> None:
        self._root, self._sheets = root, list(sheets)
        self.lacks_some = lacks_some
        # Whether something that is not followed here may decide an element's background.
        self.is_uncertain = lacks_some or any(sheet.has_backgrounds for sheet in self._sheets)
        self._selected: dict[str, set[Element]] = {}
        self._styles: dict[Element, str] = {}

    def style_of(self, element: Element) -> str:
        """As it is before a visitor does anything, written as an inline style."""
        if element not in self._styles:
            self._styles[element] = self._cascaded(element)
        return self._styles[element]

    def _cascaded(self, element: Element) -> str:
        declared = sorted(
            (important, compiled[1], place, rule.order, name, value)
            for place, rule in self._rules([*_names_of(element), str(element.tag), "*"])
            if not rule.is_conditional
            and self._selects(rule.selector, element)
            and (compiled := _compiled(rule.selector))
            for name, value, important in rule.declarations
        )
        style = {name: value for important, *_, name, value in declared if not important}
        style |= _inline(element)
        style |= {name: value for important, *_, name, value in declared if important}
        return ";".join(f"{name}:{value}" for name, value in style.items())

    def other_styles_of(self, element: Element) -> Iterator[str]:
        """How it may be placed on another screen, under the pointer, or with another class."""
        names, inline = _names_of(element), _inline(element)
        for by_name, subjects in ((True, names), (False, [str(element.tag)])):
            for _, rule in self._rules(subjects):
                if self._selects(rule.selector, element):
                    applies = rule.is_conditional
                else:
                    at_rest = _SECOND_CLASS.sub(r"\1", _STATE.sub("", rule.selector))
                    applies = by_name or self._selects(at_rest, element)
                if applies:
                    yield ";".join(
                        f"{name}:{value}"
                        for name, value, important in rule.declarations
                        if name in _PLACING and (important or name not in inline)
                    )

    def _rules(self, subjects: list[str]) -> Iterator[tuple[int, Rule]]:
        for place, sheet in enumerate(self._sheets):
            for rule in chain.from_iterable(sheet.rules.get(name, ()) for name in subjects):
                yield place, rule

    def _selects(self, selector: str, element: Element) -> bool:
        if selector not in self._selected and len(self._selected) < _MOST_SELECTORS:
            compiled = _compiled(selector)
            self._selected[selector] = set(compiled[0](self._root) if compiled else ())
        return element in self._selected.get(selector, ())
