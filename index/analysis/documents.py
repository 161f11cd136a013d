"""Cutting a document into the terms that a back end indexes."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

from seospider.core.personal_data import ungrouped
from seospider.core.text import fold, tokens
from seospider.index.analysis.words import STANDARD, Segmenter, acronyms_in, without_stop_words
from seospider.index.document import ZONES, Document, TermField, Zone, apart

Zoned = dict[Zone, list[str]]  # the terms of each zone, in order


@dataclass(frozen=True)
class Analysed:
    folded: dict[Zone, str]
    words: Zoned
    prose: str  # the folded text to count n-grams in

    @cached_property
    def terms(self) -> dict[TermField, Zoned]:
        characters = {zone: tokens(text) for zone, text in self.folded.items()}
        return {TermField.CHARS: characters, TermField.WORDS: self.words}

    def length(self, field: TermField) -> int:
        """The document's length for BM25, which counts only its title and content."""
        return len(self.terms[field][Zone.TITLE]) + len(self.terms[field][Zone.CONTENT])


def analyse(document: Document, segmenter: Segmenter = STANDARD) -> Analysed:
    if document.has_personal_data:
        document = _with_whole_numbers(document)
    folded = {
        zone: fold(apart(*[field.text(document) for field in fields]))
        for zone, fields in ZONES.items()
    }
    title, content = folded[Zone.TITLE], folded[Zone.CONTENT]
    if not document.text and document.fields:  # a record, whose fields are all that it says
        folded[Zone.CONTENT] = fold(apart(*chain(*document.fields)))
        words = without_stop_words(segmenter.cut(folded[Zone.CONTENT]))
    elif document.words is not None:
        words = [word for word in document.words if word.strip()]
        # Queries are still cut by jieba, so a word that it would not cut from the text has to be
        # found by its characters. They are indexed as side text, which adds no second bonus.
        novel = set(words).difference(segmenter.cut(content))
        folded[Zone.ASIDE] = apart(folded[Zone.ASIDE], *map(fold, sorted(novel)))
    elif document.precut is not None:
        words = document.precut.split()
    else:
        words = without_stop_words(segmenter.cut(content))
    zoned = {
        Zone.TITLE: without_stop_words(segmenter.cut(title)) + acronyms_in(document.title),
        Zone.CONTENT: words + acronyms_in(document.text),
    }
    return Analysed(folded, zoned, "" if document.address_only else f"{title}\n{content}")


def prose_of(document: Document) -> str:
    """Only `Analysed.prose`. Numbers may be spelt differently, but no n-gram has a digit."""
    return "" if document.address_only else fold(f"{document.title}\n{document.text}")


def _with_whole_numbers(document: Document) -> Document:
    """Join the digit groups of personal numbers, lest the public probe one group at a time."""
    whole = document.rewritten(partial(ungrouped, labelled=dict(document.labelled)))
    if whole.words is None:
        return whole
    groups = set(tokens(fold(document.text))).difference(tokens(fold(whole.text)))
    words = (word for word in whole.words if groups.isdisjoint(re.findall("[0-9]+", fold(word))))
    return replace(whole, words=tuple(words))
