"""The labels that Word works out for numbered paragraphs: 第三条, （二）, 1.2."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from seospider.core import numerals
from seospider.pipelines.extract.files.xml import Element, attribute

_LARGEST = 32_767  # the highest number that Word starts a list at
_PLACE = re.compile(r"%(\d)")  # in a label's pattern, the count of that level


def _one_of(symbols: str) -> Callable[[int], str]:
    return lambda number: symbols[number - 1] if 0 < number <= len(symbols) else str(number)


_SPELLINGS: dict[str, Callable[[int], str]] = {
    **dict.fromkeys(["chineseCounting", "chineseCountingThousand"], numerals.chinese),
    **dict.fromkeys(["taiwaneseCounting", "taiwaneseCountingThousand"], numerals.chinese),
    "japaneseCounting": numerals.chinese,  # what Chinese Word makes of a typed 一、
    "chineseLegalSimplified": numerals.financial,
    "ideographDigital": lambda number: numerals.chinese_digits(str(number)),
    "ideographTraditional": _one_of("甲乙丙丁戊己庚辛壬癸"),
    **dict.fromkeys(
        ["decimalEnclosedCircle", "decimalEnclosedCircleChinese"], _one_of("①②③④⑤⑥⑦⑧⑨⑩")
    ),
    "decimalZero": "{:02}".format,
    "lowerLetter": lambda number: numerals.letter(number).lower(),
    "upperLetter": numerals.letter,
    "lowerRoman": lambda number: numerals.roman(number).lower(),
    "upperRoman": numerals.roman,
    "none": lambda _: "",
}


class _Level(NamedTuple):
    start: int = 1
    spelling: str = "decimal"
    pattern: str = ""
    legal: bool = False  # the levels above it are shown in digits too


class _List(NamedTuple):
    levels: dict[int, _Level]
    counts: dict[int, int]  # shared by the lists of one definition, which continue each other
    restarts: dict[int, int]  # for levels that have yet to be used


class Numbering:
    def __init__(self, root: Element | None = None) -> None:
        self._lists: dict[str, _List] = {}
        if root is None:
            return
        definitions = {
            attribute(definition, "abstractNumId"): _levels(definition)
            for definition in root.iterfind("{*}abstractNum")
        }
        counts: dict[str, dict[int, int]] = defaultdict(dict)
        for instance in root.iterfind("{*}num"):
            definition_id = _value(instance, "abstractNumId")
            restarts = {
                int(attribute(override, "ilvl", "0")): _start(start)
                for override in instance.iterfind("{*}lvlOverride")
                if (start := _value(override, "startOverride"))
            }
            levels = definitions.get(definition_id, {}) | _levels(instance)
            self._lists[attribute(instance, "numId")] = _List(
                levels, counts[definition_id], restarts
            )

    def next_label(self, list_id: str, list_level: str) -> str:
        """Counts one more item. The label is empty for a bullet, and outside a list."""
        if list_id not in self._lists or not list_level.isdecimal():
            return ""
        levels, counts, restarts = self._lists[list_id]
        depth = int(list_level)
        own = levels.get(depth, _Level())
        counts[depth] = restarts.pop(depth, counts.get(depth, own.start - 1) + 1)
        for deeper in [each for each in counts if each > depth]:
            del counts[deeper]

        def spelt(place: re.Match[str]) -> str:
            level = levels.get(index := int(place[1]) - 1, _Level())
            spell = str if own.legal else _SPELLINGS.get(level.spelling, str)
            return spell(counts.get(index, level.start))

        return "" if own.spelling == "bullet" else _PLACE.sub(spelt, own.pattern)


def _levels(definition: Element) -> dict[int, _Level]:
    return {
        int(attribute(level, "ilvl", "0")): _Level(
            _start(_value(level, "start") or "0"),
            _value(level, "numFmt"),
            _value(level, "lvlText") + ("" if _value(level, "suff") == "nothing" else " "),
            level.find("{*}isLgl") is not None,
        )
        for level in definition.iter("{*}lvl")
    }


def _start(value: str) -> int:
    return min(max(int(value), 0), _LARGEST)


def _value(parent: Element, name: str) -> str:
    return attribute(parent.find(f"{{*}}{name}"), "val")
