"""Applying the selectors that `sites.toml` gives for a page."""

from collections.abc import Iterator
from functools import lru_cache

from lxml import etree

from seospider.core.page import Match, label
from seospider.core.selectors import to_xpath
from seospider.core.site_config import SiteConfig
from seospider.pipelines.extract.html.parsing import BOXES, Element

_SHOWN = etree.XPath(".//text()[not(parent::script or parent::style or parent::rt)]")


@lru_cache(maxsize=1_000)
def _compiled(selector: str) -> etree.XPath:
    return etree.XPath(to_xpath(selector))


class Selection:
    """What a site's selectors match on a page. A selector that matches nothing is ignored."""

    def __init__(self, root: Element, config: SiteConfig) -> None:
        self._root = root
        self.matches: list[Match] = []
        self.dropped = {each for selector in config.drop for each in self._find("drop", selector)}
        self.content = set(self._find("content", config.content))
        self.title = next(self._texts("title", config.title), "")
        self.dates = list(self._texts("date", config.date))
        self.fields = {
            name: text
            for name, selector in config.fields
            if (text := next(self._texts(f"fields.{name}", selector), ""))
        }
        for element in self.content:
            if element.tag not in BOXES:
                element.tag = "div"  # so that it has lines of its own

    def _find(self, setting: str, selector: str) -> list[Element]:
        if not selector:
            return []
        found: list[Element] = _compiled(selector)(self._root)
        self.matches.append(Match(setting, selector, bool(found)))
        return found

    def _texts(self, setting: str, selector: str) -> Iterator[str]:
        return filter(None, map(self._text, self._find(setting, selector)))

    def _text(self, element: Element) -> str:
        if given := element.get("content") or element.get("datetime"):
            return label(given)
        dropped = self.dropped.intersection(element.iterdescendants())
        return label("".join(text for text in _SHOWN(element) if dropped.isdisjoint(_around(text))))


def _around(text: etree._ElementUnicodeResult) -> list[Element]:
    beside = text.getparent()
    return [] if beside is None else [*[beside] * (not text.is_tail), *beside.iterancestors()]
