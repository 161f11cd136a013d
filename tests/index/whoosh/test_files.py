import gc
import json
import os
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pytest
from whoosh import analysis, fields
from whoosh.index import create_in, open_dir

from seospider import InputError, SearchEngine
from seospider.index.analysis.documents import analyse
from seospider.index.analysis.inversion import ZONE_SHIFT
from seospider.index.backend import Order, Signal
from seospider.index.document import Document, Zone
from seospider.index.opening import open_index
from seospider.index.query.conditions import EVERYTHING
from seospider.index.whoosh import commit, matching, writer
from seospider.index.whoosh.commit import read_commit
from seospider.index.whoosh.doc_values import INDEXED
from seospider.index.whoosh.merging import MERGE_FACTOR
from seospider.index.whoosh.segment import Segment
from seospider.index.whoosh.signals import write_signal
from tests.index.exhaustive import document
from tests.indexes import write
from tests.sites import WORDS

TODAY = date(2025, 6, 1)


class Given(analysis.Analyzer):
    """Hands Whoosh the terms and positions that our own writer is given."""

    def __call__(self, value, **options):
        for zone, terms in json.loads(value).items():
            for place, term in enumerate(terms):
                yield analysis.Token(text=term, pos=int(zone) << ZONE_SHIFT | place, boost=1.0)


def postings(index):
    with index.reader() as whoosh:
        for field in INDEXED:
            yield whoosh.field_length(field)
            yield [whoosh.doc_field_length(n, field) for n in whoosh.all_doc_ids()]
            for term, info in whoosh.iter_field(field):
                yield term, info.doc_frequency(), info.weight(), info.max_weight(), info.max_id()
                yield info.min_id(), info.min_length(), info.max_length()
                matcher = whoosh.postings(field, term)
                while matcher.is_active():
                    yield matcher.id(), matcher.weight(), matcher.value_as("frequency")
                    yield matcher.value_as("positions")
                    matcher.next()


def test_the_bulk_writer_writes_what_whooshs_own_writer_does(folder, tmp_path):
    documents = [document(id_) for id_ in range(150)] + [
        Document(150, "http://a.cn/", text="长" * 70_000)
    ]
    write(folder, documents)
    stock = create_in(tmp_path, fields.Schema(**{field: fields.TEXT(Given()) for field in INDEXED}))
    with stock.writer() as writer:
        for one in documents:
            terms = analyse(one).terms
            terms["title"] = {Zone.TITLE: terms["chars"][Zone.TITLE]}
            writer.add_document(**{field: json.dumps(terms[field]) for field in INDEXED})
    assert list(postings(open_dir(folder.index))) == list(postings(stock))


def test_small_commits_stay_few_segments_and_deleted_pages_give_space_back(folder):
    def size():
        return sum(path.stat().st_size for path in folder.index.iterdir())

    for night in range(60):
        write(folder, (document(night * 10 + n) for n in range(10)))
    assert len(read_commit(folder.index).segments) <= 2 * MERGE_FACTOR
    before = size()
    write(folder, [], deleted=[id_ for id_ in range(600) if id_ % 10])
    assert size() < before / 3


def test_changes_are_not_seen_without_a_commit(folder):
    write(folder, [document(1)])
    with open_index(folder).writer() as writer:
        writer.delete([1])
        writer.upsert([document(2), document(3)])
    assert open_index(folder).reader(date.today()).count() == 1


def test_an_unchanged_page_is_not_written_again(folder):
    write(folder, [document(1)])
    write(folder, [document(1)])
    [segment] = read_commit(folder.index).segments
    assert segment.live.tolist() == [True]


def test_every_file_is_synced_before_the_commit_can_be_seen(folder, monkeypatch):
    synced_early = set()

    def note(descriptor):
        if not list(folder.index.glob("_MAIN_*.toc")):
            synced_early.add(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(os, "fsync", note)
    write(folder, [document(1)])
    files = [*folder.index.glob("*MAIN*"), Path(folder.index)]
    assert {path.stat().st_ino for path in files} <= synced_early


def test_threads_searching_during_commits_get_the_results_that_one_thread_gets(folder, monkeypatch):
    # So that they also evict each other.
    monkeypatch.setattr("seospider.index.whoosh.terms.TERMS_KEPT", 20_000)
    queries = [" ".join(WORDS[n : n + 2]) for n in range(6)]
    write(folder, map(document, range(40)))
    engine, done = SearchEngine(folder.path), threading.Event()

    def results(one):
        return {
            (typed, tuple((h.url, h.score) for h in one.search(typed).hits)) for typed in queries
        }

    def keep_searching():
        seen = results(engine)
        while not done.is_set():
            seen |= results(engine)
        return seen

    possible = results(SearchEngine(folder.path))
    with ThreadPoolExecutor(4) as pool:
        threads = [pool.submit(keep_searching) for _ in range(4)]
        for version in range(1, MERGE_FACTOR + 2):
            write(folder, (document(id_, version) for id_ in range(version * 3, version * 3 + 4)))
            possible |= results(SearchEngine(folder.path))
        done.set()
    assert set().union(*(thread.result() for thread in threads)) <= possible
    assert results(engine) == results(SearchEngine(folder.path))


def test_a_commit_opens_only_its_new_segments_and_a_signal_none(folder, monkeypatch):
    index, opened, real = open_index(folder), [], Segment.__init__
    write(folder, map(document, range(9)))
    first = index.reader(TODAY)
    write(folder, [document(9)], deleted=[0])
    monkeypatch.setattr(Segment, "__init__", lambda *args: opened.append(args[2]) or real(*args))
    assert index.reader(TODAY).count() == first.count() == 9
    assert [info.count for info in opened] == [1]
    write_signal(folder.index, Signal.AUTHORITY, {9: 1.0})
    [best] = (reader := index.reader(TODAY)).documents(reader.select(EVERYTHING, Order.PRIOR, 1))
    assert (best.id, len(opened)) == (9, 1)


def test_a_search_does_not_wait_for_another_that_opens_a_commit(folder, monkeypatch):
    write(folder, [Document(1, "http://a.cn/1", "放假")])
    engine, real, meanwhile = SearchEngine(folder.path), commit.read_commit, []
    write(folder, [Document(2, "http://a.cn/2", "放假")])

    def read(*args):
        with ThreadPoolExecutor(1) as pool:
            meanwhile.append(pool.submit(engine.search, "放假").result(60).total)
        return real(*args)

    monkeypatch.setattr(commit, "read_commit", read)
    assert (engine.search("放假").total, meanwhile) == (2, [1])


def test_plain_words_are_ranked_without_positions(folder, monkeypatch):
    write(folder, map(document, range(40)))
    monkeypatch.delattr(Segment, "occurrences")
    assert SearchEngine(folder.path).search(" ".join(WORDS[:3]), facets=True).hits


def test_a_segment_has_no_more_pages_than_its_columns_can_number(folder, monkeypatch):
    monkeypatch.setattr(writer, "MOST_PAGES", 4)
    write(folder, map(document, range(9)))
    assert [one.info.count for one in read_commit(folder.index).segments] == [4, 4, 1]


def test_many_phrases_of_common_characters_are_refused_but_a_few_never(folder, monkeypatch):
    monkeypatch.setattr(matching, "MOST_POSTINGS", 10)
    write(folder, map(document, range(40)))
    phrases = [f'"{word}。"' for word in WORDS[: matching.FEW_PHRASES + 1]]
    with pytest.raises(InputError, match="too many exact phrases"):
        SearchEngine(folder.path).search("|".join(phrases))
    assert SearchEngine(folder.path).search("|".join(phrases[1:])).hits


def test_an_old_commit_is_let_go_without_the_garbage_collector(folder):
    write(folder, map(document, range(9)))
    engine = SearchEngine(folder.path, log=False)
    gc.disable()
    try:
        engine.search(f"{WORDS[0]} 社实 xuexiao", facets=True), engine.complete("xue")
        engine.site_name("a.cn")
        old = weakref.ref(engine._use(lambda searcher: searcher.reader._reader._segments))
        write(folder, [document(9)])
        engine.search(WORDS[0])
        assert old() is None
    finally:
        gc.enable()


def test_a_segment_is_not_rewritten_while_more_changes_are_to_come(folder):
    write(folder, map(document, range(10)))
    for more_to_come, counts in ((True, [10]), (False, [5])):
        with open_index(folder).writer() as open_writer:
            open_writer.delete(range(5))
            open_writer.commit(2, more_to_come=more_to_come)
        assert [one.info.count for one in read_commit(folder.index).segments] == counts
