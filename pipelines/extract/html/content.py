"""Which lines are the main content.

Prose counts for a box, and links and noise count against it. The best box is narrowed to the
child that holds nearly all of its prose, then cleared of credits, controls and lists of links.
"""

import re
from collections.abc import Set
from dataclasses import dataclass, replace
from itertools import accumulate, chain
from operator import mul

from seospider.core.labels import wording_of
from seospider.core.page import Label
from seospider.core.vocabulary import pattern
from seospider.pipelines.extract.html.boilerplate import byline_under, is_doubtful, is_under_a_link
from seospider.pipelines.extract.html.layout import HEADINGS, NEAR, Box, Layout, Line
from seospider.pipelines.extract.html.parts import Part
from seospider.pipelines.extract.html.threads import posts_in, without_post_labels

# Tuned on half of the benchmark's hosts, and checked on the other half. Sizes are in bytes.
WRAPPER = 0.5  # share of the prose at which a box holds the page, whatever it calls itself
LABEL = 0.2  # worth of unpunctuated text, against prose
LINK = 0.6  # cost of a line of links
NOISE = 0.3  # cost of a line of noise
FAR = 0.4  # weight of text before the headline
# This much prose in a box with the headline halves the weight of what follows, so that a short
# notice beats a long footer.
HALVING = 400
NEARLY_ALL = 0.8  # share of a box's worth at which a child takes its place
LEAD = 100  # the shortest summary
NOTE = 150  # the longest credit or control
SMALL_PRINT = 600  # the longest legal notice
_SECTIONS = frozenset("section sect1 sect2 sect3 chapter appendix preface refentry".split())
ATTACHMENT, FILE = (pattern(name, re.IGNORECASE) for name in ("attachment", "file"))
_CLOSING = (Label.NEIGHBOUR, Label.RELATED)
_LABELLED = re.compile(r"[\w-]{2,6}：")  # 主任：张三, where the name is a link
_PASSAGES = frozenset("p pre blockquote ul ol li dl dt dd tbody tr th".split())


@dataclass(frozen=True, slots=True)
class Content:
    lines: list[int]
    span: range  # the lines of the box that holds the content
    links: list[int]  # further lines in that box, of links that belong with the content
    parts: dict[Box, Part]  # the part of the page that each box really lies in
    is_thread: bool = False  # in the markup of a forum program


def _parts(layout: Layout, headline: int | None, forum: bool) -> dict[Box, Part]:
    prose = [0, *accumulate([line.prose for line in layout.lines])]
    comments, covered = 0, 0
    for box in layout.boxes:
        if box.part and box.part is Part.COMMENTS and box.start >= covered:
            comments, covered = comments + prose[box.stop] - prose[box.start], box.stop
    only_comments = forum or prose[-1] - comments < min(NOTE * 2, comments)
    total = prose[-1] if only_comments else prose[-1] - comments

    def is_misnamed(box: Box) -> bool:
        held = prose[box.stop] - prose[box.start]
        titled = headline is not None and box.start <= headline < box.stop
        if box.tag in ("html", "body") or _opens_section(box, layout):
            return True
        if box.part is Part.COMMENTS:
            return only_comments
        if box.part is Part.SIDEBAR and box.parent and box.parent.classes in _SECTIONS:
            return True  # a note between the paragraphs of a manual
        if titled and held > min(NOTE * 2, WRAPPER * total):
            return True
        near = headline is None or box.start < headline + NEAR
        least = SMALL_PRINT if near and box.part is not Part.NAVIGATION else 4 * SMALL_PRINT
        return held > max(WRAPPER * total, least)

    parts: dict[Box, Part] = {}
    for box in layout.boxes:
        outer = parts[box.parent] if box.parent else box.part
        parts[box] = box.part if box.part > outer and not is_misnamed(box) else outer
    return parts


def _opens_section(box: Box, layout: Layout) -> bool:
    """Documentation names a section after its subject, which may be menus or comments."""
    if box.tag in HEADINGS:
        return not box.classes
    return (
        box.start < box.stop
        and layout.lines[box.start].box.tag in HEADINGS
        and (box.classes in _SECTIONS or (box.tag == "section" and not box.classes))
    )


def _whole_section(box: Box, layout: Layout, headline: int | None) -> Box:
    """The section of a manual that `box` is in: all of it is content, however many its links."""
    outer: Box | None = box
    while outer:
        if outer.classes in _SECTIONS and _opens_section(outer, layout):
            box = outer if headline in (None, outer.start) else box
        outer = outer.parent
    return box


def _end_of_article(layout: Layout, headline: int, byline: int) -> int:
    """The end of the smallest box that has the headline, and text or a picture below the byline."""
    pictured = set[Box]()
    for image in layout.images:
        outer = image.box if image.line == byline + 1 else None
        while outer:
            pictured.add(outer)
            outer = outer.parent
    box = layout.lines[headline].box
    while box.parent and box.stop <= byline + 1 and box not in pictured:
        box = box.parent
    return box.stop


def _noise(
    layout: Layout, parts: dict[Box, Part], frame: Set[int], headline: int | None
) -> list[bool]:
    """Whether each line is known to be no part of the main text."""
    lines = layout.lines
    noise = [bool(line.label or parts[line.box]) or n in frame for n, line in enumerate(lines)]
    if headline is None or (byline := byline_under(lines, headline)) is None:
        return noise
    # A signed article stands between its byline and the links to other articles. Outside that, and
    # in a form beside it, only prose can be its text.
    closing = (n for n in range(byline, len(lines)) if lines[n].label in _CLOSING)
    stop = next(closing, len(lines))
    forms = (box for box in layout.boxes if box.tag == "form" and box.start > byline)
    for number in chain(
        range(headline),
        *(range(box.start, box.stop) for box in forms if box.stop - box.start < NEAR),
    ):
        noise[number] = noise[number] or not lines[number].prose
    for number in chain(range(headline + 1, byline), range(stop, len(lines))):
        line = lines[number]
        noise[number] = noise[number] or (line.is_link and not ATTACHMENT.search(line.text))
    # Beyond the article's own box, what stands under a link is about the page that it leads to.
    for number in range(_end_of_article(layout, headline, byline), len(lines)):
        noise[number] = noise[number] or is_under_a_link(lines[number], lines[number - 1])
    return noise


def _nearness(layout: Layout, noise: list[bool], headline: int | None) -> list[float]:
    """A weight for each line, which falls each time a box around the headline closes on prose."""
    lines = layout.lines
    if headline is None:
        return [1.0] * len(lines)
    weights, weight = [FAR] * headline + [1.0], 1.0
    box: Box | None = lines[headline].box
    while box:
        numbers = range(len(weights), box.stop)
        weights += [weight] * len(numbers)
        read = sum(lines[n].prose for n in numbers if not noise[n])
        weight /= 1 + read / HALVING
        box = box.parent
    return weights


def _worth(line: Line, is_noise: bool) -> float:
    if is_noise:
        return -NOISE * line.size
    if line.is_link:
        return -LINK * line.linked
    return 0 if line.is_alt else line.prose or LABEL * (line.size - line.linked)


def _best_box(layout: Layout, worths: list[float]) -> Box:
    net = [0, *accumulate(worths)]
    gross = [0, *accumulate([worth if worth > 0 else 0 for worth in worths])]
    totals = [net[box.stop] - net[box.start] for box in layout.boxes]
    best = layout.boxes[totals.index(max(totals))]
    if net[best.stop] - net[best.start] <= 0:
        return layout.boxes[0]
    # A single paragraph is never the whole content, even if links lower its parent's score.
    while best.parent and best.tag in _PASSAGES:
        best = best.parent
    enough = NEARLY_ALL * (gross[best.stop] - gross[best.start])
    for box in layout.boxes:
        if box.parent is best and gross[box.stop] - gross[box.start] >= enough:
            if _continues_outside(layout.lines, worths, box, best):
                break
            best = box
    return best


def _continues_outside(lines: list[Line], worths: list[float], inner: Box, outer: Box) -> bool:
    """Whether `inner` is only a section, a table or a paragraph of the text in `outer`."""
    if (inner.start, inner.stop) == (outer.start, outer.stop):
        return False
    if inner.tag in _PASSAGES or inner.stop - inner.start < 2:
        return True
    outside = (*range(outer.start, inner.start), *range(inner.stop, outer.stop))
    for number in outside:
        box = lines[number].box
        if worths[number] > 0:
            if lines[number].prose and (box is outer or (box.parent is outer and box.tag == "p")):
                return True
            if number == inner.stop and lines[number].cells and not lines[number].linked:
                return True  # a table of data right below it
            while box.parent and box.parent is not outer:
                box = box.parent
            if (box.classes or box.tag == "section") and (box.tag, box.classes) == (
                inner.tag,
                inner.classes,
            ):
                return True
    return False


def _without_further_reading(lines: list[Line], kept: list[int]) -> list[int]:
    body, related = [], False
    for number in kept:
        line = lines[number]
        if line.label is Label.RELATED:
            related = True
        elif not (related and (line.is_link or not line.prose)):
            related = False
            body.append(number)
    return body


def _stray_links(lines: list[Line], kept: list[int]) -> set[int]:
    """Links amid the text are part of it, as are attachments. Others lead or trail it."""
    links = {n for n in kept if lines[n].is_link}
    links -= {
        n for n in links if _LABELLED.match(lines[n].text) and lines[n].linked < lines[n].size
    }
    texts = [n for n in kept if n not in links]
    if not texts:
        return set()
    prose = [n for n in texts if lines[n].prose] or texts
    announced = lines[prose[-1]].text.endswith((":", "："))
    amid = range(prose[0], len(lines) if announced else prose[-1])
    return {n for n in links if not (n in amid or ATTACHMENT.search(lines[n].text))}


def _lead(lines: list[Line], headline: int | None, span: range) -> list[int]:
    """The summary that some sites set between the headline and the box of the text."""
    if headline is None or span.start - headline > NEAR:
        return []
    return [n for n in range(headline + 1, span.start) if lines[n].prose > LEAD]


def _is_echo(lines: list[Line], number: int) -> bool:
    """Whether this is alt text that a caption or the picture before has said already."""
    line = lines[number]
    if not line.is_alt:
        return False
    beside = (*lines[max(number - 2, 0) : number], *lines[number + 1 : number + 3])
    return any(
        line.text in other.text and (not other.is_alt or other is lines[number - 1])
        for other in beside
    )


def find_content(layout: Layout, headline: int | None, frame: Set[int], forum: bool) -> Content:
    """Find the main content among the lines. On a `forum`, comments are content."""
    lines = layout.lines
    parts = _parts(layout, headline, forum)
    noise = _noise(layout, parts, frame, headline)
    weights = _nearness(layout, noise, headline)
    worths = list(map(mul, map(_worth, lines, noise), weights))
    if headline is not None:
        worths[headline] = 0
    box = _whole_section(_best_box(layout, worths), layout, headline)
    span = range(box.start, box.stop)
    if headline is not None and headline in span:
        before, after = (
            sum(worth for worth in side if worth > 0)
            for side in (worths[box.start : headline], worths[headline : box.stop])
        )
        if before < after / 4:
            span = range(headline, box.stop)
    posts = posts_in(layout, noise, headline, span)
    span = range(posts.lines[0], posts.lines[-1] + 1) if posts.lines else span
    lead = [n for n in _lead(lines, headline, span) if not noise[n]]
    numbers = [*lead, *(posts.lines or span)]
    if posts.are_exact:
        said = [n for n in numbers if not (lines[n].is_alt or lines[n].box.part)]
        return Content(said, span, [], parts, is_thread=True)
    top = -1 if headline is None else byline_under(lines, headline) or headline
    prose = [n for n in numbers if n > top and lines[n].prose and not noise[n]]
    amid = range(prose[0], prose[-1]) if prose else range(0)

    def is_kept(n: int) -> bool:
        line = lines[n]
        if line.label is Label.RELATED:  # removed below, with the links under it
            return True
        if noise[n]:  # a credit between two paragraphs is a field of the text, or a caption
            return n in amid and not (parts[line.box] or n in frame) and is_doubtful(line)
        return n != headline and not _is_echo(lines, n)

    kept = [*filter(is_kept, numbers)]
    kept = _without_further_reading(lines, without_post_labels(lines, kept, forum))
    stray = set() if box.classes in _SECTIONS else _stray_links(lines, kept)
    trailing = sorted(stray)
    return Content([n for n in kept if n not in stray], span, trailing, parts)


def _is_pasted_in(line: Line) -> bool:
    """Whether a line in a CMS's content box is boilerplate, judged by its wording alone."""
    return line.label not in (Label.CONTENT, Label.RELATED) and wording_of(line.text).weighs


def in_bodies(layout: Layout, found: Content, headline: int | None, *, whole: bool) -> Content:
    """The content, given the boxes that hold it. Unless `whole`, credits and controls stay out."""
    lines = layout.lines
    numbers = sorted({n for box in layout.bodies for n in range(box.start, box.stop)})
    kept = [n for n in numbers if n != headline and (whole or not _is_pasted_in(lines[n]))]
    # Editors paste credits and links into the box too, which `find_content` has left out.
    sizes = [sum(lines[n].size for n in each) for each in (set(found.lines) & set(kept), kept)]
    if not whole and sizes[0] > NEARLY_ALL * sizes[1]:
        kept = [n for n in found.lines if n in numbers]
    span = range(layout.bodies[0].start, max(box.stop for box in layout.bodies))
    # Whatever such a box and those around it are called, they are no menus.
    plain = set(layout.bodies)
    for box in layout.boxes:
        if box.parent in plain:
            plain.add(box)
    return Content(kept, span, numbers, found.parts | dict.fromkeys(plain, Part.PLAIN))


def with_attachments(layout: Layout, content: Content, after: int, frame: Set[int]) -> Content:
    """The content, plus the names of the files that are listed below line `after`."""
    lines, numbers = layout.lines, set(content.lines)
    end = max(after, content.span.stop - 1)
    for anchor in layout.anchors:
        number = anchor.line
        if number is None or not after < number <= min(end + NEAR // 2, len(lines) - 1):
            continue
        is_file = FILE.search(anchor.href) or FILE.search(anchor.text)
        if is_file and anchor.text and number not in frame and not content.parts[anchor.box]:
            numbers.add(number)
            end = max(end, number)
    return replace(content, lines=sorted(numbers))
