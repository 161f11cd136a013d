"""Finding folded text on a page that may be shown, and reading it back as the page wrote it.

Everything that is suggested passes through here. That keeps out what only a removed page had,
and gives 乾隆 for the 干隆 that the index holds.
"""

import re

import numpy as np

from seospider.core.arrays import Ints, run_starts
from seospider.core.text import LETTERS, Folded, tokens
from seospider.index.document import Zone
from seospider.index.whoosh.matching import Mask
from seospider.index.whoosh.multireader import MultiReader
from seospider.index.whoosh.scoring import zones_of

_PAGES_TRIED = 3  # a page can have the tokens in a row with spaces between them


class Evidence:
    def __init__(self, reader: MultiReader, pages: Mask | None = None) -> None:
        self._reader, self._pages = reader, pages

    def occurrences(self, folded: str) -> Ints:
        """In titles and main text alone: anchors quote other pages, which may be gone."""
        found = self._reader.phrase(tuple(tokens(folded)))
        found = found[zones_of(found) <= Zone.CONTENT]
        allowed = ~self._reader.doc_values["address_only"][found >> 32]
        if self._pages is not None:
            allowed &= self._pages[found >> 32]
        shown: Ints = found[allowed]
        return shown

    def has(self, folded: str) -> bool:
        return len(self.occurrences(folded)) > 0

    def pages(self, folded: str) -> Ints:
        pages: Ints = self.occurrences(folded) >> 32
        return pages[run_starts(pages)]

    def as_written(self, folded: str) -> str | None:
        pages = self.pages(folded)
        shortest = np.argsort(self._reader.doc_values["size"][pages], kind="stable")[:_PAGES_TRIED]
        for page in pages[shortest].tolist():
            document = self._reader.document(page)
            for original in (document.title, document.text):
                text = Folded(original)
                if (start := _find(folded, text.text)) is not None:
                    return original[slice(*text.original_span(start, start + len(folded)))]
        return None


_INSIDE_A_WORD = re.compile(f"(?<=[{LETTERS}])[{LETTERS}]")


def _find(wanted: str, text: str) -> int | None:
    start = -1
    while (start := text.find(wanted, start + 1)) >= 0:
        if not any(_INSIDE_A_WORD.match(text, edge) for edge in (start, start + len(wanted))):
            return start
    return None
