"""Which unit's (department's) site a query names: in full, by a short form, or with a subject."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from seospider.core.text import fold
from seospider.core.titles import (
    has_in_order,
    is_name_of_a_body,
    is_parent_body,
    letters,
    site_name_in,
)
from seospider.index.analysis.words import Segmenter
from seospider.index.document import SEPARATOR, Document
from seospider.index.query.conditions import Condition, Equals

LONGEST_NAME = 40  # characters of a query that are tried as a name
SHORT_NAME = 12  # characters; a two-character short form is too vague for a longer name
MOST_OF_IT = 0.5  # the share of a name that a query must have to name the unit
_KIND = re.compile("(?:[院处办部所馆系局委厅会室科校中网]|中心|平台)$")  # how a short form ends
_ONLY_A_KIND = re.compile("(?:研究|管理|服务)?(?:学?院|大学|学校|所|中心|平台|办公室|委员会)")
_TWO_LETTERS = re.compile(".[院办处所馆系局]")  # with other endings, ordinary words: 教室, 学会
_BEFORE_A_NAME = re.compile(r"^|[\W去到进在给从向问找]")  # 老图书馆 is not 图书馆
_OFFICE = re.compile("(?:[处部科办]|办公室)$")  # which visitors take for one another
_PARENT = re.compile("^.{2,10}?(?:大学|人民政府|[省市县区](?!人民政府))(?=.{3})")
_LEVELS = "省市县区州校"  # which stand for the parent body in 市住建局


class Unit(NamedTuple):
    name: str
    home: str  # the address of its home page
    pages: Condition


class Named(NamedTuple):
    unit: Unit
    said: str  # the query's name for it
    subject: str  # the rest of its letters

    @property
    def long_form(self) -> str | None:
        """The unit's own name, without its parent's, unless the query has just said it."""
        name = _PARENT.sub("", letters(fold(self.unit.name)))
        return None if name in self.said or self.said in name else name


class _Name(NamedTuple):
    letters: str
    openings: frozenset[str]  # its endings, each from the start of a word
    unit: Unit


class Directory:
    def __init__(self, homes: Sequence[Document], segmenter: Segmenter) -> None:
        """A site's own name outranks its title and what links call it. Between equals, the first
        site is taken, and of its home pages the one with the shortest address."""
        places = {site: n for n, site in enumerate(dict.fromkeys(home.site for home in homes))}
        homes = sorted(homes, key=lambda home: (places[home.site], len(home.url)))
        own = [(home.site_name, home) for home in homes]
        own += [(site_name_in(home.title), home) for home in homes]
        called = [(text, home) for home in homes for text in home.anchors.split(SEPARATOR)]
        self._names = [_name(said, unit, segmenter) for said, unit in _units(own).items()]
        self._exact = _units(own + [each for each in called if is_name_of_a_body(each[0])])

    def named_in(self, text: str) -> Named | None:
        """The first run of words in the text that names a unit, and of those the longest."""
        folded = fold(text)
        said = letters(folded)
        starts = {len(letters(folded[: found.end()])) for found in _BEFORE_A_NAME.finditer(folded)}
        for start in sorted(start for start in starts if start < LONGEST_NAME):
            for end in range(min(len(said), LONGEST_NAME), start + 1, -1):
                name, subject = said[start:end], said[:start] + said[end:]
                # Beside a subject, only what is plainly a unit counts: 数学 in 数学竞赛 does not.
                if subject and not (len(name) > 2 and len(subject) > 1 and _KIND.search(name)):
                    continue
                if unit := self._called(name) or self._called_at_its_level(name):
                    return Named(unit, name, subject)
        return None

    def _called_at_its_level(self, said: str) -> Unit | None:
        unit = self._called(said[1:]) if said[0] in _LEVELS and said[3:] else None
        return unit if unit and said[0] in unit.name else None

    def _called(self, said: str) -> Unit | None:
        if _ONLY_A_KIND.fullmatch(said):
            return None
        if exact := self._exact.get(said):
            return exact
        names = [name for name in self._names if said[0] in name.letters]
        for fits in (_says_most_of, _is_short_for):
            found = [name for name in names if fits(said, name)]
            if found and len({name.unit.name for name in found}) <= (len(said) > 2) + 1:
                return min(found, key=lambda name: len(name.letters)).unit
        return None


def _units(names: Iterable[tuple[str, Document]]) -> dict[str, Unit]:
    """The units by name, with and without the name of the parent organisation."""
    units: dict[str, Unit] = {}
    for name, home in names:
        said = letters(fold(name))
        # A site may answer at several hosts, as with and without www.
        pages = Equals("site_name", home.site_name) if home.site_name else Equals("site", home.site)
        for form in filter(None, (said, _PARENT.sub("", said))):
            units.setdefault(form, Unit(home.site_name or name, home.url, pages))
    return units


def _name(said: str, unit: Unit, segmenter: Segmenter) -> _Name:
    words = segmenter.cut(said)
    openings = {"".join(words[n:]) for n in range(len(words))}
    return _Name(
        said, frozenset(openings | {one.removeprefix("第") or one for one in openings}), unit
    )


def _says_most_of(said: str, name: _Name) -> bool:
    if _OFFICE.search(said) and _OFFICE.sub("", said) == _OFFICE.sub("", name.letters):
        return True
    is_part = said in name.openings or (name.letters.startswith(said) and not is_parent_body(said))
    return is_part and len(said) >= MOST_OF_IT * len(name.letters)


def _is_short_for(said: str, name: _Name) -> bool:
    """环科院 has characters of 环境科学与工程学院 in their order, and ends as a unit does."""
    if not _KIND.search(said) or said in name.letters:
        return False
    is_plain = said[0] == name.letters[0] and len(name.letters) <= SHORT_NAME
    if len(said) == 2 and not (_TWO_LETTERS.fullmatch(said) and is_plain):
        return False
    return any(opening[0] == said[0] and has_in_order(opening, said) for opening in name.openings)
