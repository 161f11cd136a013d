"""What the objects on an OFD page draw, and where."""

import cmath
import math
import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice, repeat
from typing import NamedTuple

from seospider.pipelines.extract.files.layout import GUTTER, Run, width
from seospider.pipelines.extract.files.xml import Element, local_name

_GROUPS = frozenset(["Content", "Layer", "PageBlock", "Appearance"])
_DEFAULT_SIZE = 3.7  # mm: 五号 type
# Spaces and control characters may be escaped. Other digits after a backslash are as they look.
_ESCAPE = re.compile(r"\\(00[01][0-9a-f]|0020)", re.IGNORECASE)
_PLACEHOLDER = "¤"  # stands for a glyph that has no character


class Resources(NamedTuple):
    """The resources that pages refer to, by id."""

    pictures: Mapping[str, str]  # paths
    composites: Mapping[str, Element]  # groups of objects that are drawn by reference


class Transform(NamedTuple):
    """An affine map, as the images of the unit vectors and of the origin. A point is x + yj."""

    x: complex = 1
    y: complex = 1j
    origin: complex = 0

    def vector(self, vector: complex) -> complex:
        return vector.real * self.x + vector.imag * self.y

    def point(self, point: complex) -> complex:
        return self.origin + self.vector(point)

    def inside(self, element: Element) -> "Transform":
        """The transform inside an object, which has its own matrix and origin (its boundary)."""
        left, top = _numbers(element.get("Boundary", ""), (0, 0))
        a, b, c, d, e, f = _numbers(element.get("CTM", ""), (1, 0, 0, 1, 0, 0))
        origin = self.point(complex(left + e, top + f))
        return Transform(self.vector(complex(a, b)), self.vector(complex(c, d)), origin)


def is_visible(element: Element) -> bool:
    return element.get("Visible") not in ("false", "0")


def drawn(group: Element, resources: Resources, outer: Transform) -> Iterator[Run | str]:
    """The text and the picture paths of a group's objects, in the order of drawing."""
    for element in filter(is_visible, group):
        name, resource = local_name(element), element.get("ResourceID", "")
        if name == "TextObject":
            yield from _runs(element, outer.inside(element))
        elif name in _GROUPS:
            yield from drawn(element, resources, outer.inside(element))
        elif name == "CompositeObject" and resource in resources.composites:
            yield from drawn(resources.composites[resource], resources, outer.inside(element))
        elif name == "ImageObject" and resource in resources.pictures:
            yield resources.pictures[resource]


def _runs(text_object: Element, transform: Transform) -> Iterator[Run]:
    (size,) = _numbers(text_object.get("Size", ""), (_DEFAULT_SIZE,))
    (direction,) = _numbers(text_object.get("ReadDirection", ""), (0,))
    forwards = cmath.rect(1, math.radians(direction))
    angle = round(math.degrees(cmath.phase(transform.vector(forwards))))
    upright, em = cmath.rect(1, -math.radians(angle)), size * abs(transform.vector(forwards))
    x = y = 0.0
    for code in text_object.iterchildren("{*}TextCode"):
        (x,), (y,) = _numbers(code.get("X", ""), (x,)), _numbers(code.get("Y", ""), (y,))
        for text, first, last in _pieces(code, complex(x, y), size * forwards):
            start, end = transform.point(first) * upright, transform.point(last) * upright
            if shown := text.replace(_PLACEHOLDER, ""):
                yield Run(shown, start.real, end.real + width(text[-1]) * em, start.imag, em, angle)


def _pieces(code: Element, start: complex, em: complex) -> Iterator[tuple[str, complex, complex]]:
    """Text, with the places of its first and last characters.

    A TextCode gives the step from each character to the next, and may so hold several cells or
    lines. It is cut at those steps.
    """
    text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), code.text or "")
    if not text:
        return
    across, down = code.get("DeltaX", "").split(), code.get("DeltaY", "").split()
    steps: Iterator[complex]
    if across or down:
        steps = map(complex, _deltas(across), _deltas(down))
    else:
        steps = (em * width(character) for character in text)
    first, place, size = 0, start, abs(em)
    for index, step in enumerate(islice(steps, len(text) - 1), 1):
        if abs(step) > (1 + GUTTER) * size or (step.real < 0 and step.imag):
            yield text[first:index], start, place
            first, start = index, place + step
        place += step
    yield text[first:], start, place


def _deltas(words: list[str]) -> Iterator[float]:
    """The steps of a delta list, where "g 3 1.5" is 1.5 three times. The last one repeats."""
    step, rest = 0.0, iter(words)
    for word in rest:
        count = int(next(rest, 0)) if word == "g" else 1
        step = float(next(rest, 0) if word == "g" else word)
        yield from repeat(step, count)
    yield from repeat(step)


def _numbers(text: str, defaults: tuple[float, ...]) -> tuple[float, ...]:
    if not (words := text.split()):
        return defaults
    return tuple(islice(chain(map(float, words), defaults[len(words) :]), len(defaults)))
