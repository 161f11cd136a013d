"""Confirming a guess against the indexed pages, and reading it back as a page wrote it.

Everything that is suggested passes through here. That keeps out what only a removed page had,
and gives 乾隆 for the folded 干隆 that the index holds.
"""

import re

from seospider.core.text import LETTERS, Folded
from seospider.index.analysis.words import HAN
from seospider.index.backend import IndexReader, Order
from seospider.index.document import Zone
from seospider.index.query.conditions import WAS_READ, Condition, Phrase, all_of

_PAGES_TRIED = 3  # a page can have the tokens in a row with spaces between them
_SHORTEST_SPACED = 4  # characters; fewer with a space among them are neighbours by chance
_INSIDE_A_WORD = re.compile(f"(?<=[{LETTERS}])[{LETTERS}]")
_AMID_CHINESE = re.compile(f"(?<=[{HAN}])\\s*(?=[{HAN}])")


class Evidence:
    """Looks in the titles and main text of the pages that were read and that meet `conditions`.

    Anchor text does not count, because it comes from other pages, which may be gone.
    """

    def __init__(self, reader: IndexReader, *conditions: Condition) -> None:
        self._reader, self._conditions = reader, (WAS_READ, *conditions)

    def _having(self, folded: str) -> Condition:
        return all_of(Phrase.of(folded, Zone.TITLE, Zone.CONTENT), *self._conditions)

    def count(self, folded: str) -> int:
        """How many pages have the text."""
        return self._reader.count(self._having(folded))

    def as_written(self, folded: str) -> str | None:
        """Without any spaces that a page has between Chinese characters, as in a slogan."""
        keys = self._reader.select(self._having(folded), Order.SHORTEST, _PAGES_TRIED)
        for document in self._reader.documents(keys):
            for original in (document.title, document.text):
                text = Folded(original)
                if span := _find(folded, text.text):
                    return _AMID_CHINESE.sub("", original[slice(*text.original_span(*span))])
        return None


def _find(wanted: str, text: str) -> tuple[int, int] | None:
    """Where `wanted` first stands in `text` without splitting a Latin word."""
    spaces = " *" if len(wanted) >= _SHORTEST_SPACED else ""
    pattern = _AMID_CHINESE.sub(spaces, re.escape(wanted))
    for found in re.finditer(pattern, text):
        if not any(_INSIDE_A_WORD.match(text, edge) for edge in found.span()):
            return found.span()
    return None
