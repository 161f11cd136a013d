"""Whether an element can be seen as its page loads, going by its styles and by hiding scripts."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from itertools import chain, islice

from seospider.pipelines.extract.html.parsing import Element, Tree
from seospider.pipelines.extract.html.sheets import Cascade, read_sheet
from seospider.pipelines.extract.html.styles import Hiding, hiding_of, may_hide, style_of, undoes
from seospider.pipelines.extract.html.widgets import Widgets

_DEEPEST = 40  # ancestors of a link that are looked at


def is_style_sheet(link: Element) -> bool:
    relations = link.get("rel", "").lower().split()
    return "stylesheet" in relations and "alternate" not in relations


def around(link: Element) -> Iterator[Element]:
    """The elements whose style can hide the link's text, the innermost first."""
    wrappers = [] if (link.text or "").strip() or len(link) != 1 else [link[0]]  # such as <font>
    return chain(wrappers, [link], islice(link.iterancestors(), _DEEPEST))


class Visibility:
    def __init__(self, tree: Tree, sheets: Mapping[Element, str]) -> None:
        """`sheets` has the text to use for a `<link>` that is known, or in place of a `<style>`."""
        self._tree, self._sheets, self.widgets = tree, sheets, Widgets(tree)
        self.hiding = cache(self._hiding)

    @cached_property
    def cascade(self) -> Cascade:
        sheets = (read_sheet(css, element.get("media", "")) for element, css in self._sheet_texts())
        return Cascade(self._tree.root, sheets)

    @cached_property
    def lacks_sheets(self) -> bool:
        links = (link for link in self._tree.all("link") if is_style_sheet(link))
        return any(link not in self._sheets for link in links) or "@import" in self._all_css

    @cached_property
    def _all_css(self) -> str:
        return "".join(element.text or css for element, css in self._sheet_texts()).lower()

    def _sheet_texts(self) -> Iterator[tuple[Element, str]]:
        for element in self._tree.root.iter("link", "style"):
            css = self._sheets.get(element, element.text)
            is_inert = next(element.iterancestors("noscript", "template"), None) is not None
            if css is not None and not is_inert:
                yield element, css

    def _hiding(self, element: Element) -> Hiding | None:
        if element.tag in ("html", "body"):
            return None
        if "hidden" in element.attrib or element in self.widgets.hidden_by_script:
            return Hiding.CLOSED
        sizes = [element.get(name, "").strip().removesuffix("px") for name in ("height", "width")]
        if element.tag == "marquee" and not set("012345").isdisjoint(sizes):
            return Hiding.CONCEALED
        cascade, inline = self.cascade, style_of(element)
        if not ("color" in inline or may_hide(inline) or cascade.may_hide(element)):
            return None
        # Something that is not followed here may decide an element's background.
        may_have_backgrounds = self.lacks_sheets or "background" in self._all_css
        return hiding_of(element, cascade.style_of(element), may_have_backgrounds, cascade.style_of)

    def is_shown_by_a_rule(self, box: Element) -> bool:
        """As on hover, or on another size of screen."""
        style = self.cascade.style_of(box)
        return any(undoes(other, style) for other in self.cascade.other_styles_of(box))

    def may_show_after_all(self, box: Element) -> bool:
        """An icon's text has made way for a picture, and a row with no type closes up its gaps."""
        style, is_named = self.cascade.style_of(box), bool(box.get("class") or box.get("id"))
        if box.tag == "a" or next(box.iterancestors("a"), None) is not None:
            return "url(" in style or len(box) > 0 or (is_named and "indent" in style)
        is_a_logo = "url(" in style and "indent" in style
        return is_a_logo or (is_named and self.lacks_sheets and "font-size" in style)
