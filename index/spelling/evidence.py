"""Confirming a guess against the indexed pages, and reading it back as a page wrote it.

Everything that is suggested passes through here. That keeps out what only a removed page had,
and gives 乾隆 for the folded 干隆 that the index holds.
"""

import re
from collections.abc import Iterable, Iterator

from seospider.core.text import LETTERS
from seospider.index.analysis.words import HAN
from seospider.index.backend import IndexReader, Order
from seospider.index.document import Zone
from seospider.index.features import Features
from seospider.index.passages import narrowed
from seospider.index.query.conditions import WAS_READ, Condition, Phrase, all_of, roughly

_ZONES = (Zone.TITLE, Zone.CONTENT)
_PAGES_TRIED = 3  # a page can have the tokens in a row with spaces between them
_SHORTEST_SPACED = 4  # characters; fewer with a space among them are neighbours by chance
_INSIDE_A_WORD = re.compile(f"(?<=[{LETTERS}])[{LETTERS}]")
_CHINESE = re.compile(f"[{HAN}]+")
_AMID_CHINESE = re.compile(f"(?<=[{HAN}])\\s*(?=[{HAN}])")


class Evidence:
    """Looks in the titles and main text of the pages that were read and that meet `conditions`.

    Anchor text does not count, because it comes from other pages, which may be gone.
    """

    def __init__(self, reader: IndexReader, *conditions: Condition) -> None:
        self._reader, self._conditions = reader, (WAS_READ, *conditions)

    def count(self, folded: str) -> int:
        """How many pages have the text."""
        return self._reader.count(all_of(*self._conditions, Phrase.of(folded, *_ZONES)))

    def rough_counts(self, folded: Iterable[str]) -> list[int]:
        """Like `count` for each text, but quicker, and occasionally too high."""
        having = (roughly(text, *_ZONES) for text in folded)
        return self._reader.counts([all_of(*self._conditions, one) for one in having])

    def _pages_with(self, folded: str) -> Iterator[Features]:
        """Pages that may have the text. The first, rough search nearly always finds one."""
        for having in dict.fromkeys((roughly(folded, *_ZONES), Phrase.of(folded, *_ZONES))):
            keys = self._reader.select(
                all_of(*self._conditions, having), Order.SHORTEST, _PAGES_TRIED
            )
            yield from self._reader.features(keys)

    def as_written(self, folded: str) -> str | None:
        """The text as a page wrote it, less any spaces between Chinese characters, or None."""
        for page in self._pages_with(folded):
            passages = page.passages
            title = (0, passages.title_end if page.title else 0)
            for start, end in (title, (passages.text_start, passages.text_end)):
                if span := _find(narrowed(folded), text := passages.folded(start, end)):
                    written, _ = passages.original(text[slice(*span)], start + span[0])
                    return _AMID_CHINESE.sub("", written)
        return None


def _find(wanted: str, text: str) -> tuple[int, int] | None:
    """Where `wanted` first stands in `text` without splitting a Latin word."""
    if _CHINESE.fullmatch(wanted) and (at := text.find(wanted)) >= 0:
        return at, at + len(wanted)
    spaces = " *" if len(wanted) >= _SHORTEST_SPACED else ""
    pattern = _AMID_CHINESE.sub(spaces, re.escape(wanted))
    for found in re.finditer(pattern, text):
        if not any(_INSIDE_A_WORD.match(text, edge) for edge in found.span()):
            return found.span()
    return None
