"""How the items of a list are labelled."""

from collections.abc import Callable

from seospider.core import numerals
from seospider.core.page import Form, Shape

# Label formats, by their CSS list-style names. Any other list is numbered in digits.
_LABELS: dict[str, Callable[[int], str]] = {
    **dict.fromkeys(["none", "disc", "circle", "square", "bullet"], lambda _: ""),
    **dict.fromkeys(["lower-alpha", "lower-latin"], lambda n: f"{numerals.letter(n).lower()}. "),
    **dict.fromkeys(["upper-alpha", "upper-latin"], lambda n: f"{numerals.letter(n)}. "),
    "lower-roman": lambda n: f"{numerals.roman(n).lower()}. ",
    "upper-roman": lambda n: f"{numerals.roman(n)}. ",
    **dict.fromkeys(
        ["cjk-ideographic", "simp-chinese-informal"], lambda n: f"{numerals.chinese(n)}、"
    ),
}
_LARGEST_SPELT = 3_999  # as far as Roman numerals go


def list_item(level: int, number: int, style: str) -> Form:
    if style in _LABELS and number <= _LARGEST_SPELT:
        return Form(Shape.ITEM, level, lead=_LABELS[style](number))
    return Form(Shape.ITEM, level, number)
