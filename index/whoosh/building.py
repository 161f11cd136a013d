"""The three ways to build a segment. Only `from_documents` analyses any text."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from pathlib import Path

import numpy as np

from seospider.core.arrays import run_lengths, run_starts
from seospider.index.analysis.documents import analyse, prose_of
from seospider.index.analysis.inversion import Inverter, Postings, invert_texts, parts_of
from seospider.index.analysis.ngrams import merged_table, ngram_table, table_without
from seospider.index.analysis.words import Segmenter
from seospider.index.document import Document, TermField, Zone
from seospider.index.whoosh.blocks import decode_many, size_of
from seospider.index.whoosh.doc_values import INDEXED, ROW, TITLE, WHOLE_LENGTHS, describe
from seospider.index.whoosh.mentions import exact_columns, tally_columns
from seospider.index.whoosh.segment import (
    COLUMN_FILES,
    EXACT,
    TALLIES,
    Segment,
    SegmentWriter,
    keys_in,
    packed,
    term_of,
)

_Held = list[tuple[bytes, int, bytes]]  # terms' keys, each with a segment and its entry there


def from_documents(folder: Path, documents: Sequence[Document], segmenter: Segmenter) -> Segment:
    count = len(documents)
    writer, rows, inverter = SegmentWriter(folder, count), np.zeros(count, ROW), Inverter()
    writer.write_stored(map(packed, documents))
    writer.write_columns(EXACT, [exact_columns(range(count), documents)])
    describe(rows, range(count), documents)

    texts, prose = [], []
    for document in documents:
        analysed = analyse(document, segmenter)
        inverter.add(analysed.words)
        texts.append(analysed.folded)
        prose.append(analysed.prose)
    writer.write_ngrams(ngram_table(prose))
    fields = {TermField.CHARS: invert_texts(texts), TermField.WORDS: inverter.occurrences()}
    del texts, prose, inverter

    characters = fields[TermField.CHARS]
    rows[WHOLE_LENGTHS[TITLE]] = characters.lengths(count, Zone.TITLE)
    for field, occurrences in fields.items():
        rows[field.value] = occurrences.lengths(count, Zone.CONTENT)
        rows[WHOLE_LENGTHS[field]] = occurrences.lengths(count)
    postings = {
        str(field): (part.postings() for part in occurrences.parts())
        for field, occurrences in [*fields.items(), (TITLE, characters.titles(count))]
    }
    writer.write_postings(postings, rows)
    tallies = [*tally_columns(fields)]
    del fields, characters, occurrences
    writer.write_columns(TALLIES, tallies)
    return writer.finish(rows)


def with_metadata(folder: Path, segment: Segment, changed: Mapping[int, Document]) -> Segment:
    """A copy of the segment in which some pages, given by number, have new `METADATA`.

    It is a whole segment that shares most of its files with the old one. So a commit changes
    everything about a page at once, and there is no older value for a reader to fall back on.
    """
    count, numbers = segment.info.count, sorted(changed)
    documents = [changed[number] for number in numbers]
    writer, rows = SegmentWriter(folder, count), segment.doc_values.copy()
    writer.share_terms(segment)
    writer.write_stored(
        packed(changed[number]) if number in changed else segment.stored(number)
        for number in range(count)
    )
    kept = np.arange(count, dtype=np.int32)
    kept[numbers] = -1
    others = [part.renumbered(kept) for part in segment.columns(EXACT)]
    writer.write_columns(EXACT, [*others, exact_columns(numbers, documents)])
    describe(rows, numbers, documents)
    return writer.finish(rows, segment.info.deleted)


def merged(folder: Path, segments: Sequence[Segment]) -> Segment:
    """One segment with the live pages of `segments`."""
    live = np.concatenate([segment.live for segment in segments])
    numbers = np.where(live, live.cumsum() - 1, -1).astype(np.int32)  # each page's new number
    firsts = np.cumsum([0, *(segment.info.count for segment in segments)])
    rows = np.concatenate([segment.doc_values for segment in segments])[live]
    writer = SegmentWriter(folder, len(rows))
    writer.write_stored(
        segment.stored(number)
        for segment in segments
        for number in np.flatnonzero(segment.live).tolist()
    )
    deleted = (segment.document(n) for segment in segments for n in segment.info.deleted)
    ngrams = merged_table([segment.ngrams for segment in segments])
    writer.write_ngrams(table_without(ngrams, ngram_table(map(prose_of, deleted))))
    del ngrams
    for suffix in COLUMN_FILES:
        parts = (
            part.renumbered(numbers[first:])
            for segment, first in zip(segments, firsts, strict=False)
            for part in segment.columns(suffix)
        )
        writer.write_columns(suffix, parts)

    held = [(key, n, entry) for n, segment in enumerate(segments) for key, entry in segment.terms()]
    held.sort(key=itemgetter(0))

    def postings(field: str) -> Iterator[Postings]:
        start, end = (bisect_left(held, (key,)) for key in keys_in(field))
        for part in _whole_terms(held[start:end]):
            blocks, counts = zip(*(segments[n].block(key, e) for key, n, e in part), strict=True)
            pages, frequencies, positions = decode_many(blocks, np.array(counts))
            pages = numbers[pages + firsts[[n for _, n, _ in part]].repeat(counts)].astype(np.int64)
            keys = np.array([key for key, _, _ in part], object)
            is_new, kept = np.append(True, keys[1:] != keys[:-1]), pages >= 0
            of_term = (is_new.cumsum() - 1).repeat(counts)[kept]
            starts = run_starts(of_term)
            yield Postings(
                terms=[*map(term_of, keys[is_new][of_term[starts]])],
                page_counts=run_lengths(starts, len(of_term)),
                pages=pages[kept],
                frequencies=frequencies[kept],
                positions=positions[kept.repeat(frequencies)],
            )

    writer.write_postings({field: postings(field) for field in INDEXED}, rows)
    return writer.finish(rows)


def _whole_terms(held: _Held) -> Iterator[_Held]:
    """Parts of a sorted list that are small enough to decode at once, and that split no term."""
    start = 0
    # An occurrence takes about four bytes.
    for part in parts_of(np.array([size_of(entry) for _, _, entry in held], np.int64) // 4):
        end = max(part.stop, start)
        while end < len(held) and held[end][0] == held[end - 1][0]:
            end += 1
        if end > start:
            yield held[start:end]
        start = end
