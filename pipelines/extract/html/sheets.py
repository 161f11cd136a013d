"""Style sheets, as far as they decide whether an element can be seen."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import cached_property, lru_cache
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
    "overflow-x overflow-y font flex flex-grow "
    "animation animation-name transition transition-property".split()
)
_COLOURING = frozenset("color background background-color background-image".split())
_ON_EVERY_SCREEN = frozenset({"", "all", "screen"})
_COMMENT_OR_STRING = re.compile(r"""/\*.*?(?:\*/|\Z)|<!--|-->|"[^"\n]*+"|'[^'\n]*+'""", re.DOTALL)
_SIGNS = re.compile("[{};]")
# What stands before a brace, the brace, and the block that it opens if that holds no other.
_BLOCK_EDGE = re.compile(r"([^{}]*+)(\{(?:([^{}]*+)\})?|\}|\Z)")
_SELECTOR = re.compile(r"(?:[^,(\[]++|\([^()]*+\)|\[[^\[\]]*+\]|[(\[])++")
_STATE = re.compile(r":(?:hover|focus(?:-within|-visible)?|active|checked|target)\b")
_SECOND_CLASS = re.compile(r"([#.][\w-]+)\.[\w-]+")  # as the .on of .tab.on, which a script adds
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\]]*\]")
_COMBINATOR = re.compile(r"[\s>+~]")
_NAME = re.compile(r"[#.][\w-]+")
_CLASSES, _IDS = (etree.XPath(f"//@{name}", smart_strings=False) for name in ("class", "id"))


class Rule(NamedTuple):
    selector: str
    block: str  # its declarations, which are parsed only if they are needed
    is_conditional: bool  # on the kind or the size of the screen
    order: int


class Sheet(NamedTuple):
    rules: dict[str, list[Rule]]  # by each `#id` or `.class` of their subject, or else by its tag
    has_backgrounds: bool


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
    return Sheet(dict(rules), "background" in css.lower())


def _defused(found: re.Match[str]) -> str:
    """Nothing for a comment, and a string without the signs that would end a rule."""
    return _SIGNS.sub("", found[0]) if found[0][0] in "\"'" else ""


def _style_rules(css: str, media: str) -> Iterator[tuple[str, str, bool]]:
    """Only braces are followed, since parsing a large sheet takes far longer than its page."""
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
    """The name and the value of each, and whether it is important."""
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
    """Classes and ids that a page must have for the selector to take anything."""
    return frozenset(() if "\\" in selector else _NAME.findall(_BRACKETED.sub("", selector)))


def _names_of(element: Element) -> list[str]:
    return [f"#{element.get('id')}", *(f".{name}" for name in element.get("class", "").split())]


def _subjects_for(element: Element) -> list[str]:
    return [*_names_of(element), str(element.tag), "*"]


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
        self._by_subject: dict[str, list[tuple[int, Rule]]] = {}
        self._suspects: dict[str, set[Element]] = {}
        self._styles: dict[Element, str] = {}

    def may_hide(self, element: Element) -> bool:
        """A quick test, which most elements fail."""
        return any(element in self._suspects_by(subject) for subject in _subjects_for(element))

    def _suspects_by(self, subject: str) -> set[Element]:
        if subject not in self._suspects:
            rules = (rule for _, rule in self._rules([subject]) if not rule.is_conditional)
            selectors = {rule.selector: None for rule in rules if may_hide(rule.block)}
            self._suspects[subject] = set[Element]().union(*map(self._selection, selectors))
        return self._suspects[subject]

    def style_of(self, element: Element) -> str:
        """As it is before a visitor does anything, written as an inline style."""
        if element not in self._styles:
            self._styles[element] = self._cascaded(element)
        return self._styles[element]

    def _cascaded(self, element: Element) -> str:
        declared = sorted(
            (important, compiled[1], place, rule.order, name, value)
            for place, rule in self._rules(_subjects_for(element))
            if not rule.is_conditional
            and element in self._selection(rule.selector)
            and (compiled := _compiled(rule.selector))
            for name, value, important in _declarations(rule.block)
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
                if element in self._selection(rule.selector):
                    applies = rule.is_conditional
                else:
                    at_rest = _SECOND_CLASS.sub(r"\1", _STATE.sub("", rule.selector))
                    applies = by_name or element in self._selection(at_rest)
                if applies:
                    yield ";".join(
                        f"{name}:{value}"
                        for name, value, important in _declarations(rule.block)
                        if name in _PLACING and (important or name not in inline)
                    )

    def _rules(self, subjects: list[str]) -> Iterator[tuple[int, Rule]]:
        """Each with the place of its sheet."""
        for name in subjects:
            if name not in self._by_subject:
                sheets = enumerate(self._sheets)
                rules = [(place, rule) for place, one in sheets for rule in one.rules.get(name, ())]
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
