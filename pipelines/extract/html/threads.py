"""Forum threads, whose content is the bodies of their posts.

The common forum programs are known by their markup. Anywhere else, posts are boxes of one name
that hold most of the text, with a time between each two.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, islice, pairwise

from seospider.pipelines.extract.html.layout import HEADINGS, Box, Layout, Line

# The name of a post's body, and its parent's name where the body's alone is too common.
# A name is a class, or an id without its number.
_BODIES = (
    ("#postmessage_", ""),  # Discuz
    ("content", "#post_content"),  # phpBB 3.1 and later
    ("content", "postbody"),  # phpBB 3.0
    ("#post_message_", ""),  # vBulletin 3 and 4
    ("js-post__content-text", ""),  # vBulletin 5
    ("messageText", ""),  # XenForo 1
    ("bbWrapper", "message-body"),  # XenForo 2
    ("ipsType_richText", "cPost_contentWrap"),  # Invision
    ("post", "crawler-post"),  # Discourse
    ("#pid_", "post_content"),  # MyBB
    ("#msg_", "post"),  # SMF
    ("js-post-body", ""),  # Stack Exchange
)
_BODY_CUE = re.compile("|".join((parent or name).lstrip("#") for name, parent in _BODIES))
_STAMP = re.compile(
    r"\d:\d\d|\d ?(?:分钟|小时|天)前|\bago\b|\d,? 20\d\d\b|\d[-/.]\d\d?[-/.]20\d\d|\d{4}[-/年]\d"
    r"|\d [A-Z][a-z]+,? 20\d\d\b"
)
_FORUM = re.compile(r"[/.](?:forums?|bbs|(?:view|show)?thread|viewtopic|questions)[/.-]")
_DISCUSSIONS = ("DiscussionForumPosting", "QAPage")  # types of schema.org
_AGO = re.compile(r"\d ?(?:分钟|小时|天)前|\d \w+ ago\b")
_REPEATED = 3  # times
_STAMP_SIZE = 100  # bytes
_STAMPED = 0.7  # share of the posts that follow a time
_POSTS_HOLD = 0.65  # of the prose; the rest is signatures, profiles and notices
_NOTICE = 300  # bytes of prose over the first post: more is an article, and the posts its comments


@dataclass(frozen=True, slots=True)
class Posts:
    lines: list[int]
    are_exact: bool = False  # marked by a forum program, so that the posters wrote every line


def is_forum(url: str | None, html: str) -> bool:
    """Whether the page's address or its structured data says that it is a discussion."""
    typed = (f'{name}"' in html for name in _DISCUSSIONS)
    return bool(url and _FORUM.search(url)) or any(typed)


def _says_ago(text: str) -> bool:
    return ("前" in text or "ago" in text) and bool(_AGO.search(text))


def without_post_labels(lines: list[Line], kept: list[int], forum: bool) -> list[int]:
    """In a thread, leave out the times, and the labels that come with every post."""
    short = {
        n: lines[n].text for n in kept if lines[n].size < _STAMP_SIZE and lines[n].box.tag != "pre"
    }
    if not forum and sum(map(_says_ago, short.values())) < _REPEATED:
        return kept
    counts = Counter(short.values())
    labels = {
        n
        for n, text in short.items()
        if not lines[n].prose
        and (counts[text] >= _REPEATED or text.isdecimal() or _STAMP.search(text))
    }
    return [n for n in kept if n not in labels and not lines[n].is_alt]


def _names(box: Box) -> list[str]:
    names = box.classes.split()
    if box.id[-1:].isdigit():
        names.append(f"#{box.id.rstrip('0123456789')}")
    return names


def _by_name(boxes: list[Box], start: int) -> dict[str, list[Box]]:
    """The boxes with text from line `start` on, under each of their names."""
    named: dict[str, list[Box]] = defaultdict(list)
    for box in boxes:
        if (box.classes or box.id) and start <= box.start < box.stop:
            for name in _names(box):
                named[name].append(box)
    return named


def _outermost(boxes: list[Box]) -> list[Box]:
    kept = boxes[:1]
    for box in boxes[1:]:
        if kept[-1].stop <= box.start:
            kept.append(box)
    return kept


def _lines_of(boxes: list[Box]) -> list[int]:
    return [n for box in boxes for n in range(box.start, box.stop)]


def _marked(named: dict[str, list[Box]]) -> list[Box]:
    """The bodies of posts, if a known forum program wrote the page."""
    for name, parent in _BODIES:
        found = named.get(name, ())
        if bodies := [b for b in found if not parent or (b.parent and parent in _names(b.parent))]:
            return _outermost(bodies)
    return []


def _is_stamp(line: Line) -> bool:
    """Whether a line is a post's timestamp. A dated heading belongs to a diary or a schedule."""
    is_label = line.size < _STAMP_SIZE and (line.linked > 0 or line.box.tag not in HEADINGS)
    return is_label and _has_a_stamp(line.text)


def _said(lines: list[Line], noise: list[bool], start: int) -> list[int]:
    """The running total of prose from line `start` on, less times and repeated signatures."""
    numbers = [n for n in range(start, len(lines)) if lines[n].prose and not noise[n]]
    counts = Counter([lines[n].text for n in numbers])
    sizes = [0] * len(lines)
    for number in numbers:
        if counts[(line := lines[number]).text] == 1 and not _is_stamp(line):
            sizes[number] = line.prose
    return [0, *accumulate(sizes)]


def _alike(named: dict[str, list[Box]], prose: list[int]) -> Iterator[list[Box]]:
    """Each set of boxes that have a name and a tag in common, and much of the prose."""
    least = _POSTS_HOLD * prose[-1] / 2
    for boxes in named.values():
        if len(boxes) > 1 and sum([prose[box.stop] - prose[box.start] for box in boxes]) > least:
            for tag in dict.fromkeys([box.tag for box in boxes]):
                group = _outermost([box for box in boxes if box.tag == tag])
                if len(group) > 1 and sum(prose[b.stop] - prose[b.start] for b in group) > least:
                    yield group


def _are_posts(group: list[Box], lines: list[Line], prose: list[int], best: range) -> bool:
    shared = (range(max(box.start, best.start), min(box.stop, best.stop)) for box in group)
    covered = sum(prose[part.stop] - prose[part.start] for part in shared if part)
    if covered <= _POSTS_HOLD * (prose[best.stop] - prose[best.start]):
        return False
    bare = [box.stop - box.start == 1 and not lines[box.start].prose for box in group]
    if bare[0] and sum(bare) * 2 > len(group):
        return False  # the titles in a dated list: replies may be as bare, but seldom the question
    # Paragraphs side by side are one text, whatever dates stand between them.
    gaps = [
        lines[a.stop : b.start]
        for a, b in pairwise(group)
        if a.parent is not b.parent or a.tag != "p"
    ]
    stamped = sum(any(map(_is_stamp, gap)) for gap in gaps)
    if stamped < _STAMPED * (len(group) - 1):
        return False
    return stamped > 1 or sum(map(_is_stamp, lines)) > 1


def _may_have_posts(layout: Layout) -> bool:
    """Whether the page has a forum's markup or two timestamps. Most articles fail this quickly."""
    stamps = (line for line in layout.lines if line.size < _STAMP_SIZE and _has_a_stamp(line.text))
    names = " ".join([box.classes + box.id for box in layout.boxes])
    return bool(_BODY_CUE.search(names)) or len([*islice(stamps, 2)]) > 1


@lru_cache(maxsize=5_000)
def _has_a_stamp(text: str) -> bool:
    return bool(_STAMP.search(text))


def posts_in(layout: Layout, noise: list[bool], headline: int | None, best: range) -> Posts:
    """The posts' bodies, if the lines in `best` are in a thread."""
    start = min(headline or 0, best.start)
    if not _may_have_posts(layout):
        return Posts([])
    named, prose = _by_name(layout.boxes, start), _said(layout.lines, noise, start)
    if (bodies := _marked(named)) and prose[bodies[0].start] < _NOTICE:
        return Posts(_lines_of(bodies), are_exact=True)
    groups = (one for one in _alike(named, prose) if _are_posts(one, layout.lines, prose, best))
    return Posts(min(map(_lines_of, groups), key=len, default=[]))
