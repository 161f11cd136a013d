"""Telling the hidden parts of tabs, menus and the like from what no visitor can ever see."""

import re
from functools import cached_property
from itertools import chain, islice, pairwise, takewhile

from lxml import etree

from seospider.core.labels import wording_of
from seospider.core.page import MAX_LABEL, Label
from seospider.pipelines.extract.html.parsing import Element, Tree, opening_text

_NEAR = 3  # ancestors, or siblings on each side, that may belong to the same widget
_WIDGET = re.compile(
    r"tab(?!le)|pane(?!se)|menu|nav|drop|slide|swiper|carousel|marquee|scroll|accordion|collaps"
    r"|faq|pop|\bwow\b|animat|browser"
    r"|modal|dialog|layer|tip|toast|mask|alert|error|share|select|sr-only|visually|screen-?reader",
    re.IGNORECASE,
)
_CONTROLS = ("input", "button", "select", "textarea", "form", "nav", "dialog")
_WORD = re.compile(r"[\w-]+")
_STRING = re.compile(r"""["']([^"'\n]{1,100})["']""")
_REFERENCES = etree.XPath(
    "//@*[name() = 'aria-controls' or name() = 'data-target' or name() = 'data-bs-target'"
    " or starts-with(name(), 'on') or (name() = 'href' and starts-with(., '#'))]"
)
# A script that does nothing but hide one element, as a link seller's does.
_ONLY_HIDES = re.compile(
    r"""(?:\w+=)?(?:document\.getElementById\(["']|(?:\$|jQuery)\(["']#)([\w-]+)["']\)(?:;\w+)?"""
    r"""\.(?:style\.(?:display|visibility)=["'](?:none|hidden)["']|hide\(\));?"""
)
_OPENS_HIDDEN = re.compile(r"""document\.write(?:ln)?\(.<div[^<>]*display:none[^<>]*>.\);?""")
_PADDING = re.compile(r"""\s|["']\s*\+\s*["']|<!--|(?://\s*)?-->""")  # as in "no" + "ne"
_LABEL = 16  # characters


def is_named_as_a_widget(element: Element) -> bool:
    names = " ".join(element.get(key, "") for key in ("class", "id", "role"))[:MAX_LABEL]
    return element.tag in _CONTROLS or bool(_WIDGET.search(names))


class Widgets:
    def __init__(self, tree: Tree) -> None:
        self._root = tree.root
        self._scripts = [one for one in tree.all("script") if "json" not in one.get("type", "")]

    @cached_property
    def _hiding_scripts(self) -> dict[Element, list[Element]]:
        """The scripts that only hide something, each with the elements that it hides."""
        found: dict[Element, list[Element]] = {}
        for script in islice((s for s in self._scripts if 0 < len(s.text or "") < MAX_LABEL), 100):
            code = _PADDING.sub("", script.text or "")
            if hiding := _ONLY_HIDES.fullmatch(code):
                found[script] = self._root.xpath("//*[@id = $id]", id=hiding[1])
            elif _OPENS_HIDDEN.fullmatch(code):
                found[script] = [*takewhile(lambda one: one.tag != "script", script.itersiblings())]
        return found

    @cached_property
    def hidden_by_script(self) -> frozenset[Element]:
        """The elements that scripts hide as the page loads."""
        return frozenset(chain.from_iterable(self._hiding_scripts.values()))

    @cached_property
    def _references(self) -> list[str]:
        return [*_REFERENCES(self._root)]

    @cached_property
    def _mentioned(self) -> frozenset[str]:
        scripts = (one.text or "" for one in self._scripts if one not in self._hiding_scripts)
        strings = chain(self._references, chain.from_iterable(map(_STRING.findall, scripts)))
        return frozenset(_unnumbered(word) for word in _WORD.findall(" ".join(strings)))

    @property
    def has_scripts(self) -> bool:
        running = (one for one in self._scripts if one not in self._hiding_scripts)
        return next(running, None) is not None or any(one[:1] != "#" for one in self._references)

    def can_open(self, box: Element) -> bool:
        """Whether the markup shows that a visitor can make this hidden box appear."""
        around = [box, *islice(box.iterancestors(), _NEAR)]
        around = [one for one in around if one.tag not in ("body", "html", "form")]
        if any(map(is_named_as_a_widget, around)) or next(box.iter(*_CONTROLS), None) is not None:
            return True
        names = [box.get("id", ""), *box.get("class", "").split()]
        if not self._mentioned.isdisjoint(_unnumbered(name) for name in names if name):
            return True
        return self.has_scripts and (
            _is_one_of_a_set(box) or self._follows_its_switch(box, around) or _has_a_label(around)
        )

    def _follows_its_switch(self, box: Element, around: list[Element]) -> bool:
        """Whether the box follows its toggle, as an answer does its question."""
        before = box.getprevious()
        if before is None or not around[1:] or before.tag == "script":
            return False
        parent = around[1]
        names = [parent.get("id", ""), *parent.get("class", "").split()]
        names += before.get("class", "").split()
        return (
            parent.tag in ("li", "dl")
            or (
                len(parent) <= _NEAR
                and parent.tag != "footer"
                and _is_a_label(opening_text(before))
            )
            or before.tag in ("button", "label", "dt")
            or any(name.startswith("on") for name in (*before.attrib, *parent.attrib))
            or before.get("href", "").startswith(("#", "javascript:"))
            or not self._mentioned.isdisjoint(_unnumbered(name) for name in names if name)
        )


def _has_a_label(around: list[Element]) -> bool:
    """Whether the box, `around[0]`, shares a wrapper with a few words, as a drop-down does."""
    for inner, outer in pairwise(around):
        if outer.tag == "footer" or len(outer) > 2 * _NEAR:
            return False
        beside = (opening_text(child) for child in outer if child is not inner)
        if text := "".join([(outer.text or "").strip(), *beside]):
            return _is_a_label(text)
    return False


def _is_a_label(text: str) -> bool:
    return 0 < len(text) <= _LABEL and wording_of(text).label is not Label.LEGAL


def _unnumbered(name: str) -> str:
    """A name less its trailing number, since scripts build a tab's id from its number."""
    return re.sub(r"[\d_-]+$", "", name) or name


def _is_one_of_a_set(box: Element) -> bool:
    """Whether a sibling has the same markup, as the panels of one set of tabs do."""
    before, after = (islice(box.itersiblings(preceding=back), _NEAR) for back in (True, False))
    return any(_is_like(box, one) for one in chain(before, after) if one.tag == box.tag)


def _is_like(box: Element, other: Element) -> bool:
    if names := _names(box):
        return not names.isdisjoint(_names(other))
    inside = [[(one.tag, one.get("class")) for one in islice(e.iter(), 1, 4)] for e in (box, other)]
    in_a_list = box.tag in ("li", "tr", "dd")
    return in_a_list or (inside[0] == inside[1] and any(tag != "a" for tag, _ in inside[0]))


def _names(element: Element) -> set[str]:
    return set(map(_unnumbered, f"{element.get('id', '')} {element.get('class', '')}".split()))
