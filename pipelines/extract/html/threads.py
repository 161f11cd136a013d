"""Forum threads: similar boxes of prose, with a poster's name and a time between each two."""

import re
from collections import Counter, defaultdict
from functools import cache
from itertools import accumulate, pairwise

from seospider.pipelines.extract.html.layout import Box, Layout, Line

_STAMP = re.compile(
    r"\d:\d\d|\d ?(?:分钟|小时|天)前|\bago\b|\d,? 20\d\d\b|\d[-/.]\d\d?[-/.]20\d\d|\d{4}[-/年]\d"
)
_FORUM = re.compile(r"[/.](?:forums?|bbs|(?:view|show)?thread|viewtopic|questions)[/.-]")
_AGO = re.compile(r"\d ?(?:分钟|小时|天)前|\d \w+ ago\b")
_REPEATED = 3  # times
_STAMP_SIZE = 100  # bytes
_STAMPED = 0.7  # share of the posts that follow a time
_POSTS_HOLD = 0.65  # of the prose; the rest is signatures, profiles and notices


def is_forum(url: str | None) -> bool:
    return bool(url and _FORUM.search(url))


def _says_ago(text: str) -> bool:
    return ("前" in text or "ago" in text) and bool(_AGO.search(text))


def without_furniture(lines: list[Line], kept: list[int], forum: bool) -> list[int]:
    """In a thread, leave out the times, and the labels that come with every post."""
    short = {
        n: lines[n].text for n in kept if lines[n].size < _STAMP_SIZE and lines[n].box.tag != "pre"
    }
    if not forum and sum(map(_says_ago, short.values())) < _REPEATED:
        return kept
    counts = Counter(short.values())
    furniture = {
        n
        for n, text in short.items()
        if not lines[n].prose
        and (counts[text] >= _REPEATED or text.isdecimal() or _STAMP.search(text))
    }
    return [n for n in kept if n not in furniture and not lines[n].is_alt]


def posts_in(layout: Layout, noise: list[bool], start: int, best: range) -> list[int]:
    """The lines of the posts' bodies from `start` on, if the lines in `best` are in a thread."""
    span = range(min(start, best.start), len(layout.lines))
    lines = layout.lines[span.start :]
    prose = [0, *accumulate([0 if noise[n] else layout.lines[n].prose for n in span])]
    alike: dict[tuple[str, str], list[Box]] = defaultdict(list)
    for box in layout.boxes:
        if box.classes and span.start <= box.start < box.stop and (names := box.classes.split()):
            group = alike[box.tag, names[0]]
            if not group or group[-1].stop <= box.start:
                group.append(box)

    @cache  # most pages are ruled out before this search of every line
    def stamps() -> list[int]:
        found = (one.size < _STAMP_SIZE and bool(_STAMP.search(one.text)) for one in lines)
        return [0, *accumulate(found)]

    def between(totals: list[int], start: int, stop: int) -> int:
        return totals[stop - span.start] - totals[start - span.start]

    def are_posts(group: list[Box]) -> bool:
        least = _STAMPED * (len(group) - 1)
        gaps = [(a.stop, b.start) for a, b in pairwise(group) if a.parent is not b.parent]
        if len(gaps) < least:
            return False
        if sum(between(prose, box.start, box.stop) for box in group) <= _POSTS_HOLD * prose[-1] / 2:
            return False
        shared = (range(max(box.start, best.start), min(box.stop, best.stop)) for box in group)
        covered = sum(between(prose, part.start, part.stop) for part in shared if part)
        return (
            covered > _POSTS_HOLD * between(prose, best.start, best.stop)
            and stamps()[-1] > 1
            and sum(between(stamps(), *gap) > 0 for gap in gaps) >= least
        )

    threads = (
        [n for box in group for n in range(box.start, box.stop)]
        for group in alike.values()
        if len(group) > 1 and are_posts(group)
    )
    return min(threads, key=len, default=[])
