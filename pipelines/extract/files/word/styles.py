"""What a paragraph or a run takes from its style."""

import re
from typing import NamedTuple

from seospider.pipelines.extract.files.xml import Element, attribute, local_name

_HEADING_NAME = re.compile(r"heading \d|title", re.IGNORECASE)
_BODY_TEXT = "9"  # as an outline level


class Style(NamedTuple):
    heading: bool = False
    bold: bool = False
    italic: bool = False
    hidden: bool = False
    list_id: str = ""
    list_level: str = "0"


class Styles:
    def __init__(self, root: Element | None = None) -> None:
        found = () if root is None else root.iter("{*}style")
        self._definitions = {attribute(style, "styleId"): style for style in found}
        self._applied: dict[tuple[Style, str], Style] = {}

    def apply(self, base: Style, properties: Element | None) -> Style:
        """`base`, as changed by the pPr of a paragraph or the rPr of a run."""
        style = base
        for setting in () if properties is None else properties:
            name = local_name(setting)
            if name in ("pStyle", "rStyle"):
                style = self._named(style, attribute(setting, "val"))
            elif name == "b":
                style = style._replace(bold=_is_on(setting))
            elif name == "i":
                style = style._replace(italic=_is_on(setting))
            elif name == "vanish":
                style = style._replace(hidden=_is_on(setting))
            elif name == "outlineLvl":
                style = style._replace(heading=attribute(setting, "val") != _BODY_TEXT)
            elif name == "numPr":
                list_id = attribute(setting.find("{*}numId"), "val", style.list_id)
                level = attribute(setting.find("{*}ilvl"), "val", style.list_level)
                style = style._replace(list_id=list_id, list_level=level)
        return style

    def _named(self, base: Style, style_id: str) -> Style:
        key = base, style_id
        if key not in self._applied:
            self._applied[key] = base  # for a style that is missing, or based on itself
            if (definition := self._definitions.get(style_id)) is not None:
                style = self._named(base, attribute(definition.find("{*}basedOn"), "val"))
                if _HEADING_NAME.fullmatch(attribute(definition.find("{*}name"), "val")):
                    style = style._replace(heading=True)
                for properties in definition.iterchildren("{*}pPr", "{*}rPr"):
                    style = self.apply(style, properties)
                self._applied[key] = style
        return self._applied[key]


def _is_on(toggle: Element) -> bool:
    return attribute(toggle, "val") not in ("0", "false", "off")
