import json
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from whoosh import analysis, fields, query
from whoosh.index import create_in, open_dir

from seospider import SearchEngine
from seospider.index.document import ZONE_SHIFT, Document, Field
from seospider.index.whoosh import multireader
from seospider.index.whoosh.commit import read_commit
from seospider.index.whoosh.merging import MERGE_FACTOR
from tests.index import exhaustive
from tests.sites import WORDS, prose


def document(id_, version=0):
    def text(part, sentences):
        return prose((id_, version, part), sentences)

    return Document(
        id_,
        f"http://a.cn/{id_}",
        title=text("title", 1)[:8],
        text=text("text", 1 + id_ % 4) + " Linux boxes" * (id_ % 9),
        headings=text("headings", 1)[:4],
        aside=text("aside", id_ % 2),
    )


class Given(analysis.Analyzer):
    """Hands Whoosh the terms and positions that our own writer is given."""

    def __call__(self, value, **options):
        for zone, terms in json.loads(value).items():
            for place, term in enumerate(terms):
                yield analysis.Token(text=term, pos=int(zone) << ZONE_SHIFT | place, boost=1.0)


def postings(index):
    with index.reader() as whoosh:
        for field in map(str, Field):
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


def test_the_bulk_writer_writes_what_whooshs_own_writer_does(write, folder, tmp_path):
    documents = [document(id_) for id_ in range(150)] + [
        Document(150, "http://a.cn/", text="长" * 70_000)
    ]
    write(documents)
    stock = create_in(
        tmp_path, fields.Schema(**{str(field): fields.TEXT(Given()) for field in Field})
    )
    with stock.writer() as writer:
        for one in documents:
            writer.add_document(
                **{str(field): json.dumps(zones) for field, zones in one.terms().items()}
            )
    assert list(postings(open_dir(folder.index))) == list(postings(stock))


def test_whooshs_own_searcher_reads_the_index(write, folder):
    write(
        [Document(1, "http://a.cn/1", text="防火墙"), Document(2, "http://a.cn/2", text="防火墙")]
    )
    write([Document(3, "http://a.cn/3", text="墙火防")], deleted=[1])
    with open_dir(folder.index).searcher() as searcher:
        assert [hit["url"] for hit in searcher.search(query.Phrase("chars", list("防火墙")))] == [
            "http://a.cn/2"
        ]


def test_the_top_ten_equal_an_exhaustive_scorers_through_updates_deletions_and_merges(
    write, folder
):
    chance, held = random.Random(3), {}
    for version in range(2 * MERGE_FACTOR):
        changed = {id_: document(id_, version) for id_ in chance.sample(range(80), 12)}
        deleted = set(chance.sample(range(80), 5)) - set(changed)
        write(changed.values(), deleted)
        held = {id_: one for id_, one in (held | changed).items() if id_ not in deleted}
        for typed in (" ".join(chance.sample(WORDS, 3)), "".join(chance.sample(WORDS, 2)) + " box"):
            expected = exhaustive.scores(held.values(), typed)
            results = SearchEngine(folder.path).search(typed)
            assert results.total == len(expected)
            assert [hit.score for hit in results.hits] == pytest.approx(
                sorted(expected.values(), reverse=True)[:10]
            )
            assert [hit.score for hit in results.hits] == pytest.approx(
                [expected[hit.url] for hit in results.hits]
            )


def test_small_commits_stay_few_segments_and_deleted_pages_give_space_back(write, folder):
    def size():
        return sum(path.stat().st_size for path in folder.index.iterdir())

    for night in range(60):
        write(document(night * 10 + n) for n in range(10))
    assert len(read_commit(folder.index).segments) <= 2 * MERGE_FACTOR
    before = size()
    write([], deleted=[id_ for id_ in range(600) if id_ % 10])
    assert size() < before / 3


def test_an_unchanged_page_is_not_written_again(write, folder):
    write([document(1)])
    write([document(1)])
    [segment] = read_commit(folder.index).segments
    assert segment.live.tolist() == [True]


def test_every_file_is_synced_before_the_commit_can_be_seen(write, folder, monkeypatch):
    synced_early = set()

    def note(descriptor):
        if not list(folder.index.glob("_MAIN_*.toc")):
            synced_early.add(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(os, "fsync", note)
    write([document(1)])
    files = [*folder.index.glob("*MAIN*"), Path(folder.index)]
    assert {path.stat().st_ino for path in files} <= synced_early


def test_threads_searching_during_commits_get_the_answers_that_one_thread_gets(
    write, folder, monkeypatch
):
    monkeypatch.setattr(multireader, "CACHE_BYTES", 20_000)  # so that they also evict each other
    queries = [" ".join(WORDS[n : n + 2]) for n in range(6)]
    write(map(document, range(40)))
    engine, done = SearchEngine(folder.path), threading.Event()

    def answers(one):
        return {
            (typed, tuple((h.url, h.score) for h in one.search(typed).hits)) for typed in queries
        }

    def keep_searching():
        seen = answers(engine)
        while not done.is_set():
            seen |= answers(engine)
        return seen

    possible = answers(SearchEngine(folder.path))
    with ThreadPoolExecutor(4) as pool:
        threads = [pool.submit(keep_searching) for _ in range(4)]
        for version in range(1, MERGE_FACTOR + 2):
            write(document(id_, version) for id_ in range(version * 3, version * 3 + 4))
            possible |= answers(SearchEngine(folder.path))
        done.set()
    assert set().union(*(thread.result() for thread in threads)) <= possible
    assert answers(engine) == answers(SearchEngine(folder.path))
