"""Reading a query that is worded as people speak, by the words in `questions.toml`."""

import re
import tomllib
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from seospider.index.analysis.lexicon import LONGEST_SYNONYM, Lexicon
from seospider.index.analysis.words import HAN

Span = tuple[int, int]

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
ASKING = re.compile("|".join(_WORDS["asking"]))
OPENING = re.compile("^(?:{})(?=.{{3}})".format("|".join(_WORDS["opening"])))
LIGHT_VERBS = frozenset(_WORDS["light_verbs"].split())
_FILLERS = frozenset(_WORDS["fillers"].split())
_CHINESE = re.compile(f"[{HAN}]+")


def is_question(folded: str) -> bool:
    return bool(ASKING.search(folded) or OPENING.match(folded))


def idle_words(folded: str, lexicon: Lexicon) -> Iterator[Span]:
    """Where a question has words that ask, or that only fill. A word that has synonyms stays whole,
    and has an empty span at each end, so that it is not cut together with a neighbour."""
    asking = [found.span() for found in ASKING.finditer(folded)]
    yield from asking
    for start, end in asking:
        folded = folded[:start] + " " * (end - start) + folded[end:]
    for run in _CHINESE.finditer(folded):
        words, place, first = lexicon.segmenter.dictionary_words(run[0]), run.start(), 0
        while first < len(words):
            runs = [*accumulate(words[first : first + LONGEST_SYNONYM])]
            known = [n for n, run in enumerate(runs) if run in lexicon.synonyms or run in _FILLERS]
            longest = runs[last := max(known, default=0)]
            end = place + len(longest)
            if longest in lexicon.synonyms:
                yield from ((place, place), (end, end))
            elif longest in _FILLERS:
                yield place, end
            place, first = end, first + last + 1
