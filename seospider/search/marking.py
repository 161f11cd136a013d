"""Finding a query's words in a text, to mark them."""

import html
import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

from seospider.core.text import LETTERS, Folded, fold, tokens
from seospider.index.passages import narrowed
from seospider.index.query.numbers import respellings
from seospider.index.query.syntax import AtomKind, Query
from seospider.index.query.terms import VOTES_FOR_A_HIT, Shape, Term

Span = tuple[int, int]
Row = tuple[str, ...]  # of tokens

# The characters that make one token with others of their kind.
_KINDS = dict.fromkeys(re.findall(f"[{LETTERS}]", "".join(map(chr, range(0x530)))), "letter")
_KINDS |= dict.fromkeys("0123456789", "digit")


class Marked(Struct, frozen=True, gc=False):
    text: str
    marks: tuple[Span, ...]

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The text in order, each piece with whether it is marked."""
        done = 0
        for start, end in self.marks:
            yield self.text[done:start], False
            yield self.text[start:end], True
            done = end
        yield self.text[done:], False

    def html(self) -> str:
        text, pieces, done = self.text, list[str](), 0
        escape = str if html.escape(text) == text else html.escape
        for start, end in self.marks:
            pieces += escape(text[done:start]), "<mark>", escape(text[start:end]), "</mark>"
            done = end
        return "".join(pieces) + escape(text[done:])


class Needle(Struct, frozen=True, gc=False):
    """Tokens in a row, with or without white space between them."""

    text: str  # without white space
    row: Row
    is_chinese: bool  # then no token can be part of a longer one

    @classmethod
    def unbroken(cls, chinese: str) -> "Needle":
        return cls(chinese, (chinese,), is_chinese=True)

    @classmethod
    def of(cls, row: Row) -> "Needle":
        text = "".join(row)
        if max(text, default="") > "\uffff":
            text, row = narrowed(text), tuple(map(narrowed, row))
        return cls(text, row, _KINDS.keys().isdisjoint(text))

    def spans_in(self, text: str) -> Iterator[Span]:
        first, *others = self.row
        start = text.find(first)
        while start >= 0:
            end = start + len(first)
            for token in others:
                while text[end : end + 1].isspace():
                    end += 1
                if not text.startswith(token, end):
                    break
                end += len(token)
            else:
                if self.is_chinese or not (_splits(text, start) or _splits(text, end)):
                    yield start, end
            start = text.find(first, start + 1)


def _splits(text: str, place: int) -> bool:
    """Whether `place` is inside a token."""
    return 0 < place < len(text) and _KINDS.get(text[place - 1], 0) == _KINDS.get(text[place], 1)


def forms_of(term: Term) -> list[Row]:
    """An English word is a stem, so it stands for its plural too."""
    word = term.tokens[0]
    if term.shape is not Shape.WORD:
        return [term.tokens]
    if not (word.isascii() and word.isalpha()):
        return [tuple(tokens(word))]
    endings = ("y", "ys", "ie", "ies") if word.endswith("y") else ("", "e", "s", "es")
    return [(word.removesuffix("y") + ending,) for ending in endings] if word[1:] else []


class Marker:
    """Marks one query's matches. `votes` holds its unquoted terms and their synonyms."""

    def __init__(self, query: Query, votes: Mapping[Term, int]) -> None:
        atoms = [atom for group in query.required for atom in group]
        loose = fold(" ".join([query.text, *(a.text for a in atoms if a.kind is AtomKind.TEXT)]))
        quoted = [a.text for a in atoms if a.kind in (AtomKind.PHRASE, AtomKind.TITLE)]
        self.quoted = [Needle.of(row) for text in quoted if (row := tuple(tokens(fold(text))))]
        # What was typed, verbatim, is marked whole: stop words, brackets and all.
        typed = [*loose.split(), *(other for _, other in respellings(loose))]
        rows = {tuple(row) for row in map(tokens, typed) if row[1:]}
        rows.update(row for term, count in votes.items() if count for row in forms_of(term) if row)
        self._needles = [*self.quoted, *map(Needle.of, rows)]
        self.longest = max([len(needle.text) for needle in self._needles], default=0)
        self.is_blank = not query.text
        # Bigrams that are too weak to mark alone: the 奖学 of 奖学金 is no match in 获奖学生.
        self._halves = {"".join(t.tokens) for t, n in votes.items() if 0 < n < VOTES_FOR_A_HIT}

    def whole(self, text: str) -> Marked:
        folded = Folded(text)
        spans = self.spans(narrowed(folded.text))
        return Marked(text, tuple([folded.original_span(*span) for span in spans]))

    def spans(self, folded: str) -> list[Span]:
        """The spans of the matches, in order. Matches that touch make one span."""
        solid, found = "".join(folded.split()), []
        for needle in self._needles:
            if (text := needle.text) not in solid:
                continue
            if needle.is_chinese and folded.count(text) == solid.count(text) == 1:
                found.append((start := folded.find(text), start + len(text)))
            else:
                found += needle.spans_in(folded)
        spans: list[Span] = []
        for start, end in sorted(found):
            if not spans or start > spans[-1][1]:
                spans.append((start, end))
            elif end > spans[-1][1]:
                spans[-1] = spans[-1][0], end
        if self._halves and spans[1:]:
            return [(a, b) for a, b in spans if folded[a:b] not in self._halves] or spans
        return spans
