"""Notices that return every year or week: which pages are editions of one, and which is wanted."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from seospider.core.page import PageType
from seospider.core.titles import has_in_order, unnumbered
from seospider.index.features import Features

YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
ALIKE = 0.65  # the share of a title that a shorter one must make up to be an edition of it


class Edition(NamedTuple):
    """One edition of a notice. Editions compare in order of publication."""

    years: list[int]  # 2023 and 2024, for the school year 2023-2024
    published: datetime
    numbers: list[int]

    @classmethod
    def of(cls, page: Features) -> "Edition | None":
        title, published = page.folded_title, page.local_time
        years = sorted({*map(int, YEAR.findall(title))}) or [published.year]
        if years == [datetime.min.year] or page.page_type == PageType.LIST:
            return None
        return cls(years, published, [int(number[:9]) for number in re.findall(r"\d+", title)])


def wanted_editions(
    pages: Sequence[Features], wordings: Iterable[str], year: int | None
) -> Iterator[tuple[int, int]]:
    """Given pages by falling score, the places of each series' best page and of the edition that
    should pass it: the newest, or the newest of `year`."""
    asked = [set(unnumbered(wording)) for wording in wordings]
    for best, series in _series(pages, set[str]().union(*asked)).items():
        if not series[1:]:
            continue
        # Otherwise the query is after something that one edition says.
        name = set(pages[best].folded_title)
        if not any(2 * len(name & characters) > len(characters) for characters in asked):
            continue
        editions = {n: edition for n in series if (edition := Edition.of(pages[n]))}
        of_year = [n for n, edition in editions.items() if year in (None, *edition.years)]
        if of_year and len(editions) > 1:
            wanted = max(of_year, key=editions.__getitem__)
            yield from [(best, wanted)] if wanted != best else []


def _series(pages: Sequence[Features], asked: set[str]) -> dict[int, list[int]]:
    names = [page.bare_title.replace("的", "") for page in pages]
    series: dict[int, list[int]] = {}
    firsts = defaultdict[str, list[int]](list)  # of the series on each site
    for n, page in enumerate(pages):
        for best in firsts[page.site]:
            if _are_alike(names[best], names[n], asked):
                series[best].append(n)
                break
        else:
            firsts[page.site].append(n)
            series[n] = [n]
    return series


def _are_alike(best: str, other: str, asked: set[str]) -> bool:
    """Whether two titles are editions of one notice. Editors drop words from year to year, and put
    a name in front. A word added further on, such as 解读 or 递补, makes another notice."""
    if len(other) < ALIKE * len(best) or len(best) < ALIKE * len(other):
        return False
    is_its_title = other.endswith(best) or (other[:1] in best and has_in_order(best, other))
    return is_its_title and asked.intersection(best) <= asked.intersection(other)
