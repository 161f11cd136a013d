"""A passage as a hit shows it: in the page's own characters, with the matches marked."""

from seospider.index.passages import Part, Passages
from seospider.search.marking import Marked, Marker, Span
from seospider.search.passages import Choice

SNIPPET_LENGTH = 156  # characters: three or four lines of Chinese
LONGEST_CONTEXT = 50  # characters of a heading or a table's header that are shown before it
_SENTENCE_ENDS = frozenset("\n。!?;\"') ")


def written(page: Passages, start: int, end: int) -> str:
    return page.original(page.folded(start, end), start)[0].strip()


def is_whole(page: Passages, start: int) -> bool:
    """Whether a whole sentence starts at `start`, and not a piece of a long one."""
    return page.folded(start - 1, start) in _SENTENCE_ENDS


def title_of(page: Passages, marker: Marker) -> Marked:
    folded = page.folded(0, page.title_end)
    return _restored(page, folded, 0, marker, marker.spans(folded))


def snippet_of(page: Passages, choice: Choice, marker: Marker) -> Marked:
    """The main text runs on past the end of a section, since what follows is seldom unrelated."""
    start, room, lead = choice.start, SNIPPET_LENGTH, None
    if choice.context and choice.context[1] - choice.context[0] <= LONGEST_CONTEXT:
        above, below = choice.context
        if below == start:
            start = above
        elif (
            marks := marker.spans(context := page.folded(above, below - 1))
        ) or choice.part == Part.ROW:
            lead, room = _restored(page, context, above, marker, marks), room - len(context)
    end = choice.end if choice.part in (Part.SIDE, Part.TITLE) else page.text_end
    # A match that starts within the snippet is shown whole.
    before, folded = "", ""
    if start < end:
        text = page.folded(start - 1, min(end - 1, start + room + 2 * marker.longest))
        before, folded = text[0], text[1:]
    spans = [span for span in marker.spans(folded) if span[0] < room]
    length = max(room, spans[-1][1] if spans else 0)
    body = _restored(page, folded[:length], start, marker, spans)
    opening = f"{lead.text} … " if lead else "…" if before and before not in _SENTENCE_ENDS else ""
    text = opening + body.text.replace("\n", " ") + ("…" if start + length < end - 1 else "")
    if not opening:
        return Marked(text, body.marks)
    shifted = [(left + len(opening), right + len(opening)) for left, right in body.marks]
    return Marked(text, (*(lead.marks if lead else ()), *shifted))


def _restored(page: Passages, folded: str, start: int, marker: Marker, spans: list[Span]) -> Marked:
    text, is_even = page.original(folded, start)
    return Marked(text, tuple(spans)) if is_even or not spans else marker.whole(text)
