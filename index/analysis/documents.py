"""Cutting a document into the terms that a back end indexes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from seospider.core.number_labels import labelled_numbers
from seospider.core.personal_data import ungrouped
from seospider.core.text import fold, tokens
from seospider.index.analysis.words import STANDARD, Segmenter, acronyms_in, without_stop_words
from seospider.index.document import ZONES, Document, TermField, Zone, apart

Zoned = dict[Zone, list[str]]  # the terms of each zone, in order


class Analysed(NamedTuple):
    terms: dict[TermField, Zoned]
    prose: str  # the folded text to count n-grams in

    def length(self, field: TermField) -> int:
        """The document's length for BM25, which counts only its title and content."""
        return len(self.terms[field][Zone.TITLE]) + len(self.terms[field][Zone.CONTENT])


def analyse(document: Document, segmenter: Segmenter = STANDARD) -> Analysed:
    if may_have_personal_data(document):
        document = _with_whole_numbers(document)
    folded = {
        zone: fold(apart(*[field.text(document) for field in fields]))
        for zone, fields in ZONES.items()
    }
    title, content = folded[Zone.TITLE], folded[Zone.CONTENT]
    if document.words is not None:
        words = [word for word in document.words if word.strip()]
        # Queries are still cut by jieba, so a word that it would not cut from the text has to be
        # found by its characters. They are indexed as side text, which adds no second bonus.
        novel = set(words).difference(segmenter.cut(content))
        folded[Zone.ASIDE] = apart(folded[Zone.ASIDE], *map(fold, sorted(novel)))
    elif document.precut is not None:
        words = document.precut.split()
    else:
        words = without_stop_words(segmenter.cut(content))
    terms = {
        TermField.CHARS: {zone: tokens(text) for zone, text in folded.items()},
        TermField.WORDS: {
            Zone.TITLE: without_stop_words(segmenter.cut(title)) + acronyms_in(document.title),
            Zone.CONTENT: words + acronyms_in(document.text),
        },
    }
    return Analysed(terms, "" if document.address_only else f"{title}\n{content}")


def may_have_personal_data(document: Document) -> bool:
    """A field's name may be the label of its value, which neither text shows by itself."""
    return document.has_personal_data or any(map(labelled_numbers, _fields(document)))


def labelled_in(document: Document) -> dict[str, str]:
    """The numbers that have a label in any of its texts, and so are personal in all of them."""
    texts = (*document.texts(), *_fields(document))
    return {digits: kind for text in texts for digits, kind in labelled_numbers(text).items()}


def _fields(document: Document) -> Iterator[str]:
    return (f"{name}：{value}" for name, value in document.fields)


def _with_whole_numbers(document: Document) -> Document:
    """Or the public could learn a card number that is written in groups, one group at a time."""
    whole = document.rewritten(partial(ungrouped, labelled=labelled_in(document)))
    if whole.words is None:
        return whole
    groups = set(tokens(fold(document.text))).difference(tokens(fold(whole.text)))
    words = (word for word in whole.words if groups.isdisjoint(re.findall("[0-9]+", fold(word))))
    return replace(whole, words=tuple(words))
