"""The best passage of a page, in the page's own characters, with the matches marked."""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from seospider.core.text import LETTERS, Folded, fold, tokens
from seospider.index.query.numbers import respellings
from seospider.index.query.syntax import AtomKind, Query
from seospider.index.query.terms import VOTES_FOR_A_HIT, Shape, Term

Span = tuple[int, int]

SNIPPET_LENGTH = 110  # characters: two or three lines of Chinese
LEAD_IN = 30  # characters shown before the first match, at most
# Matches that are looked at on one page. A query of many terms matches anywhere, and gets fewer.
MOST_MATCHES, MOST_FOR_MANY, MANY_TERMS = 1_000, 60, 100
_SENTENCE_END = re.compile(r"[。！？；!?;\n]\s*|\.\s+")


@dataclass(frozen=True, slots=True)
class Passage:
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
        return "".join(
            f"<mark>{html.escape(piece)}</mark>" if marked else html.escape(piece)
            for piece, marked in self.pieces()
        )


class Highlighter:
    """Marks one query's matches. `votes` holds its unquoted terms and their synonyms."""

    def __init__(self, query: Query, votes: Mapping[Term, int]) -> None:
        self._query, self._votes = query, votes
        self._most = MOST_MATCHES if len(votes) < MANY_TERMS else MOST_FOR_MANY
        self.is_blank = not query.text
        # Bigrams that are too weak to mark alone: the 奖学 of 奖学金 is no match in 获奖学生.
        self._halves = {
            "".join(t.tokens) for t, count in votes.items() if 0 < count < VOTES_FOR_A_HIT
        }

    @cached_property
    def _needles(self) -> dict[str, str]:
        """A pattern for each text that is marked, with that text."""
        query, votes = self._query, self._votes
        atoms = [atom for group in query.required for atom in group]
        loose = " ".join([query.text, *(atom.text for atom in atoms if atom.kind is AtomKind.TEXT)])
        rows = [tokens(fold(a.text)) for a in atoms if a.kind in (AtomKind.PHRASE, AtomKind.TITLE)]
        # What was typed, verbatim, is marked whole: stop words, brackets and all.
        typed = [*fold(loose).split(), *(other for _, other in respellings(fold(loose)))]
        rows += (row for row in map(tokens, typed) if len(row) > 1)
        needles = {_needle(term): "".join(term.tokens) for term, count in votes.items() if count}
        return needles | {_in_a_row(tuple(row)): "".join(row) for row in rows}

    @cached_property
    def _characters(self) -> set[str]:
        return set().union(*self._needles.values())

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        longest_first = sorted(self._needles, key=lambda needle: -len(self._needles[needle]))
        return re.compile("|".join(longest_first) or "(?!)")

    def whole(self, text: str) -> Passage:
        return Passage(text, tuple(span for span, _ in self._matches(text)))

    def best(self, title: Passage, *texts: str) -> Passage:
        """A passage from the first of `texts`, unless a later one shows more of the query than
        that and the title do. Where nothing matches, it is the opening."""
        text, *others = [*filter(None, texts)] or [""]
        matches = self._matches(text)
        in_title = {char for start, end in title.marks for char in fold(title.text[start:end])}
        for other in others:
            shown = in_title.union(*(said for _, said in matches))
            if not any(map(fold(other).__contains__, self._characters - shown)):
                continue
            found = self._matches(other)
            if len(in_title.union(*(said for _, said in found))) > len(shown):
                text, matches = other, found
        return _cut(text, _richest(matches) if matches else [])

    def _matches(self, text: str) -> list[tuple[Span, str]]:
        """Marked spans with their folded text. Overlapping matches make one span."""
        if not text:
            return []
        folded = Folded(text)
        spans: list[Span] = []
        position = 0
        while len(spans) < self._most and (match := self._pattern.search(folded.text, position)):
            start, end = match.span()
            position = start + 1
            if spans and start <= spans[-1][1]:
                start, earlier_end = spans.pop()
                end = max(end, earlier_end)
            spans.append((start, end))
        found = [(span, folded.text[span[0] : span[1]]) for span in spans]
        if self._halves:
            found = [match for match in found if match[1] not in self._halves] or found
        return found if folded.is_even else [(folded.original_span(*at), s) for at, s in found]


def _needle(term: Term) -> str:
    """A pattern for the term. An English word is a stem, so its pattern covers the plural."""
    word = term.tokens[0]
    if term.shape is Shape.WORD and word.isascii() and word.isalpha():
        forms = f"{word[:-1]}(?:y|ies?)s?" if word.endswith("y") else f"{word}e?s?"
        return f"{forms[0]}(?<![{LETTERS}].){forms[1:]}(?![{LETTERS}])" if len(word) > 1 else "(?!)"
    return _in_a_row(tuple(tokens(word)) if term.shape is Shape.WORD else term.tokens)


def _in_a_row(row: tuple[str, ...]) -> str:
    """A pattern for whole tokens. It opens with a literal, which lets `re` skip ahead."""
    pattern = r"\s*".join(map(re.escape, row))
    for alphabet in (f"[{LETTERS}]", "[0-9]"):
        if re.match(alphabet, row[0]):
            pattern = f"{pattern[0]}(?<!{alphabet}.){pattern[1:]}"
        if re.match(alphabet, row[-1]):
            pattern += f"(?!{alphabet})"
    return pattern


def _richest(matches: list[tuple[Span, str]]) -> list[Span]:
    """The matches from the start of the window that shows the most of the query."""
    best, best_worth, end = 0, (0, 0), 0
    ideal = _worth(frozenset(text for _, text in matches))
    for first, ((start, _), _) in enumerate(matches):
        end = max(end, first + 1)
        while end < len(matches) and matches[end][0][1] - start <= SNIPPET_LENGTH - LEAD_IN:
            end += 1
        worth = _worth(frozenset(text for _, text in matches[first:end]))
        if worth > best_worth:
            best, best_worth = first, worth
        if worth == ideal:
            break
    return [span for span, _ in matches[best:]]


@lru_cache(maxsize=1024)
def _worth(shown: frozenset[str]) -> tuple[int, int]:
    """How many different characters the matches show, and the length of the longest."""
    return len(set().union(*shown)), max(map(len, shown))


def _cut(text: str, marks: list[Span]) -> Passage:
    """The passage around the first mark, from the start of its sentence if that is near."""
    first = marks[0][0] if marks else 0
    start = max(first - LEAD_IN, 0)
    breaks = [match.end() for match in _SENTENCE_END.finditer(text, start, first)]
    opening = "…" if start and not breaks else ""
    start = breaks[-1] if breaks else start
    end = start + SNIPPET_LENGTH
    marks = [span for span in marks if span[0] < end]
    end = min(max([end, *(stop for _, stop in marks)]), start + 5 * SNIPPET_LENGTH)
    shift = len(opening) - start
    return Passage(
        opening + text[start:end].replace("\n", " ") + ("…" if end < len(text) else ""),
        tuple((left + shift, min(right, end) + shift) for left, right in marks),
    )
