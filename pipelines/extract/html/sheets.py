"""Style sheets, as far as they decide whether an element can be seen."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import cssselect
import tinycss2
from lxml import etree

from seospider.pipelines.extract.html.parsing import Element
from seospider.pipelines.extract.html.styles import may_hide, style_of, tidied

LONGEST_SHEET = 2 * 2**20  # characters that are read
_MOST_SELECTORS = 500  # tried on one page, since each searches all of it
_MOST_RULES = 1_000  # for one class, id or tag
# The properties that can hide an element, or show it again.
_PLACING = frozenset(
    "display visibility opacity text-indent left top margin-left margin-top overflow height "
    "max-height width max-width font-size position right clip padding-top padding-bottom "
    "overflow-x overflow-y bottom font flex flex-grow "
    "animation animation-name transition transition-property".split()
)
_COLOURING = frozenset("color background background-color background-image".split())
_ON_EVERY_SCREEN = frozenset({"", "all", "screen"})
_COMMENT_OR_STRING = re.compile(r"""/\*.*?(?:\*/|\Z)|<!--|-->|"[^"\n]*+"|'[^'\n]*+'""", re.DOTALL)
_SIGNS = re.compile("[{};]")
# What stands before a brace, the brace, and the block that it opens if that holds no other.
_BLOCK_EDGE = re.compile(r"([^{}]*+)(\{(?:([^{}]*+)\})?|\}|\Z)")
_SELECTOR = re.compile(r"(?>(?:[^,(\[]++|\([^()]*+\)|\[[^\[\]]*+\]|[(\[])+)")
_STATE = re.compile(r":(?:hover|focus(?:-within|-visible)?|active|checked|target)\b")
_SECOND_CLASS = re.compile(r"([#.][\w-]+)\.[\w-]+")  # as the .on of .tab.on, which a script adds
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\]]*\]")
_COMBINATOR = re.compile(r"[\s>+~]")
_SIBLING = re.compile("[+~]")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_NAME = re.compile(r"[#.][\w-]+")
_CLASSES, _IDS = (etree.XPath(f"//@{name}", smart_strings=False) for name in ("class", "id"))


class Rule(NamedTuple):
    selector: str
    block: str  # its declarations, which are parsed only if they are needed
    is_conditional: bool  # depends on the kind or the size of the screen
    order: int


Sheet = dict[str, list[Rule]]  # by each `#id` or `.class` of their subject, or else by its tag


@lru_cache(maxsize=200)
def read_sheet(css: str, media: str = "") -> Sheet:
    css = _COMMENT_OR_STRING.sub(_defused, css[:LONGEST_SHEET])
    rules = defaultdict(list)
    for order, (prelude, block, is_conditional) in enumerate(_style_rules(css, media)):
        for selector in map(str.strip, _SELECTOR.findall(prelude)):
            is_cloak = "-cloak" in selector  # Vue and its like lift it as they start
            rule = Rule(selector[:500], block, is_conditional or is_cloak, order)
            for name in _subject_of(rule.selector):
                rules[name].append(rule)
    return dict(rules)


@lru_cache(maxsize=200)
def rules_about(css: str, names: frozenset[str]) -> str:
    """The sheet less the rules that name only classes and ids outside `names`, to parse faster."""
    kept = []
    for piece in _COMMENT.sub("", css[:LONGEST_SHEET]).split("}"):
        at_rule, brace, prelude = piece.rpartition("{")[0].rpartition("{")
        named = _NAME.findall(prelude)
        is_kept = not (named and names.isdisjoint(named)) or "\\" in prelude
        kept.append(f"{piece}}}" if is_kept else at_rule + brace)
    return "".join(kept)


def hiding_selectors(css: str) -> set[frozenset[str]]:
    """For each selector that may hide an element, the names needed on it or its ancestors."""
    rules = ((name, rule) for name, each in read_sheet(css).items() for rule in each)
    return {
        # What stands before + or ~ is a sibling, and so is not above the element.
        _names_needed_by(_SIBLING.split(_BRACKETED.sub("", rule.selector))[-1]) | {name}
        for name, rule in rules
        if not rule.is_conditional and may_hide(rule.block)
    }


def _defused(found: re.Match[str]) -> str:
    """Nothing for a comment, and a string without the signs that would end a rule."""
    return _SIGNS.sub("", found[0]) if found[0][0] in "\"'" else ""


def _style_rules(css: str, media: str) -> Iterator[tuple[str, str, bool]]:
    """Each rule's selectors, block and `is_conditional`, by braces alone: full parsing is slow."""
    conditions: list[bool | None] = [_is_conditional(media)]  # None within a block that is not read
    for found in _BLOCK_EDGE.finditer(css):
        prelude, block, around = found[1].rpartition(";")[2].strip(), found[3], conditions[-1]
        if found[2] == "}":
            del conditions[max(len(conditions) - 1, 1) :]
        elif block is None:
            is_media = prelude[:6].lower() == "@media" and around is not None
            conditions.append((around or _is_conditional(prelude[6:])) if is_media else None)
        elif around is not None and not prelude.startswith("@"):
            yield prelude, tidied(block), around


def _is_conditional(media: str) -> bool:
    return _ON_EVERY_SCREEN.isdisjoint(map(str.strip, media.lower().split(",")))


@lru_cache(maxsize=5_000)
def _declarations(block: str) -> tuple[tuple[str, str, bool], ...]:
    """The name and value of each relevant declaration, and whether it is !important."""
    last = {
        (one.lower_name, one.important): tinycss2.serialize(one.value).strip()[:100]
        for one in tinycss2.parse_blocks_contents(block)
        if one.type == "declaration" and one.lower_name in _PLACING | _COLOURING
    }
    return tuple((name, value, important) for (name, important), value in last.items())


def _subject_of(selector: str) -> list[str]:
    last = _COMBINATOR.split(_BRACKETED.sub("", selector))[-1]
    return _NAME.findall(last) or [last.partition(":")[0].lower() or "*"]


@lru_cache(maxsize=5_000)
def _names_needed_by(selector: str) -> frozenset[str]:
    """The classes and ids that a page must have for the selector to match anything."""
    return frozenset(() if "\\" in selector else _NAME.findall(_BRACKETED.sub("", selector)))


def _names_of(element: Element) -> list[str]:
    return [f"#{element.get('id')}", *(f".{name}" for name in element.get("class", "").split())]


def subjects_for(element: Element) -> list[str]:
    """The id, classes, tag and `*` by which a selector can match the element."""
    return [*_names_of(element), str(element.tag), "*"]


def _inline(element: Element) -> dict[str, str]:
    pieces = (piece.partition(":") for piece in style_of(element).split(";"))
    return {name.strip(): value for name, _, value in pieces if value}


@lru_cache(maxsize=5_000)
def _compiled(selector: str) -> tuple[etree.XPath, tuple[int, int, int]] | None:
    """A selector's XPath and specificity. None for a pseudo-element, or if not understood."""
    try:
        [parsed] = cssselect.parse(selector)
        xpath = cssselect.HTMLTranslator().selector_to_xpath(parsed)
        return None if parsed.pseudo_element else (etree.XPath(xpath), parsed.specificity())
    except (cssselect.SelectorError, etree.XPathError, ValueError):
        return None


class Cascade:
    """The style that some sheets, in their order, give each element of one page."""

    def __init__(self, root: Element, sheets: Iterable[Sheet]) -> None:
        self._root, self._sheets = root, list(sheets)
        self._selected: dict[str, set[Element]] = {}
        self._by_subject: dict[str, list[tuple[int, Rule]]] = {}
        self._names_above: dict[Element, set[str]] = {}
        self._names_of = cache(_names_of)
        self._hiding: dict[str, set[str]] = {}
        self._styles: dict[Element, str] = {}

    def may_hide(self, element: Element) -> bool:
        """Whether any rule might hide the element: a quick test, which most elements fail."""
        selectors = chain.from_iterable(map(self._hiding_selectors, subjects_for(element)))
        return any(self._selects(selector, element) for selector in selectors)

    def _hiding_selectors(self, subject: str) -> set[str]:
        if subject not in self._hiding:
            rules = (rule for _, rule in self._rules([subject]) if not rule.is_conditional)
            self._hiding[subject] = {rule.selector for rule in rules if may_hide(rule.block)}
        return self._hiding[subject]

    def _selects(self, selector: str, element: Element) -> bool:
        """Whether a selector matches. XPath searches the whole page, so names are checked first."""
        if element not in self._names_above:
            line = (element, *element.iterancestors())
            self._names_above[element] = set(chain.from_iterable(map(self._names_of, line)))
        may = _names_needed_by(selector) <= self._names_above[element] or _SIBLING.search(selector)
        return bool(may) and element in self._selection(selector)

    def style_of(self, element: Element) -> str:
        """The element's style before a visitor does anything, written as an inline style."""
        if element not in self._styles:
            self._styles[element] = self._cascaded(element)
        return self._styles[element]

    def _cascaded(self, element: Element) -> str:
        declared = sorted(
            (important, compiled[1], place, rule.order, name, value)
            for place, rule in self._rules(subjects_for(element))
            if not rule.is_conditional
            and self._selects(rule.selector, element)
            and (compiled := _compiled(rule.selector))
            for name, value, important in _declarations(rule.block)
        )
        style = {name: value for important, *_, name, value in declared if not important}
        style |= _inline(element)
        style |= {name: value for important, *_, name, value in declared if important}
        return ";".join(f"{name}:{value}" for name, value in style.items())

    def other_styles_of(self, element: Element) -> Iterator[str]:
        """The element's styles on another screen, under the pointer, or with another class."""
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
                        for name, value, important in _declarations(rule.block)
                        if name in _PLACING and (important or name not in inline)
                    )

    def _rules(self, subjects: list[str]) -> Iterator[tuple[int, Rule]]:
        """The rules for these subjects, each with the index of its sheet."""
        for name in subjects:
            if name not in self._by_subject:
                sheets = enumerate(self._sheets)
                rules = [(place, rule) for place, one in sheets for rule in one.get(name, ())]
                self._by_subject[name] = rules[-_MOST_RULES:]
            yield from self._by_subject[name]

    def _selection(self, selector: str) -> Set[Element]:
        if selector not in self._selected:
            if len(self._selected) == _MOST_SELECTORS or _names_needed_by(selector) - self._names:
                return frozenset()
            compiled = _compiled(selector)
            self._selected[selector] = set(compiled[0](self._root) if compiled else ())
        return self._selected[selector]

    @cached_property
    def _names(self) -> set[str]:
        classes = {*" ".join(_CLASSES(self._root)).split()}
        return {*(f".{name}" for name in classes), *(f"#{name}" for name in _IDS(self._root))}
