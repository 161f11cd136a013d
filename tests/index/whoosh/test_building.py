"""However a segment came to be, it is the one that indexing its pages afresh would give."""

import os
from dataclasses import replace
from datetime import date, datetime

import numpy as np
import pytest

from seospider.core.audience import Audience
from seospider.core.errors import DamagedIndexError
from seospider.core.text import fold, tokens
from seospider.index.analysis import inversion
from seospider.index.analysis.words import STANDARD
from seospider.index.document import Document, Zone
from seospider.index.opening import open_index
from seospider.index.query.conditions import Equals
from seospider.index.whoosh import building, segment
from seospider.index.whoosh.commit import read_commit
from seospider.index.whoosh.merging import MERGE_FACTOR
from tests.index.exhaustive import document
from tests.indexes import write

ODD = [
    Document(901, "http://a.cn/empty"),
    Document(902, "http://a.cn/long", "Ａ" * 130, "长" * 700 + " 1" * 300, anchors="𠀀 a\u3000b"),
    Document(903, "http://a.cn/unread", "未读的文件", address_only=True, fields=(("文号", "1"),)),
    Document(904, "http://a.cn/words", text="自己的词", words=("自己的词", "a b")),
]


@pytest.fixture(autouse=True)
def _small_parts(monkeypatch):
    monkeypatch.setattr(inversion, "PART", 500)


def files_of(folder):
    [only] = read_commit(folder).segments
    return {path.name.partition(".")[2]: path.read_bytes() for path in only.files(folder)}


def afresh(folder, documents):
    folder.mkdir()
    built = building.from_documents(folder, documents, STANDARD)
    return {path.name.partition(".")[2]: path.read_bytes() for path in built.files(folder)}


def stop_analysis(monkeypatch):
    monkeypatch.delattr(building, "analyse")


def test_a_merge_analyses_nothing_and_keeps_no_trace_of_deleted_pages(
    folder, tmp_path, monkeypatch
):
    documents = [*ODD, *map(document, range(4 * MERGE_FACTOR - len(ODD)))]
    deleted = {ODD[2].id, 0, 1, 9, 20}
    expected = afresh(tmp_path / "fresh", [one for one in documents if one.id not in deleted])
    with open_index(folder).writer() as writer:
        for start in range(0, len(documents), 4):
            writer.upsert(documents[start : start + 4])
        writer.delete(deleted)
        stop_analysis(monkeypatch)
        writer.commit(1, more_to_come=True)
    assert files_of(folder.index) == expected


@pytest.mark.parametrize("has_hard_links", [True, False])
def test_new_metadata_analyses_nothing(folder, tmp_path, monkeypatch, has_hard_links):
    documents = [*ODD, *map(document, range(20))]
    changes = (
        {"audience": int(Audience.INTERNAL), "lenders": ("http://b.cn/list/",)},
        {"site_name": "教务处", "column": "通知", "published": datetime(2020, 1, 2)},
        {},
    )
    later = [replace(one, **changes[n % 3]) for n, one in enumerate(documents)]
    expected = afresh(tmp_path / "fresh", later)
    write(folder, documents)
    stop_analysis(monkeypatch)
    if not has_hard_links:
        monkeypatch.setattr(os, "link", lambda *_: (_ for _ in ()).throw(PermissionError()))
    write(folder, reversed(later))
    assert files_of(folder.index) == expected


def test_new_metadata_shows_at_the_commit_and_brings_no_deleted_page_back(folder):
    index, internal = open_index(folder), Equals("audience", int(Audience.INTERNAL))
    write(folder, map(document, range(9)))
    write(folder, [], deleted=[0])
    before = index.reader(date.today())
    with index.writer() as writer:
        writer.upsert([replace(document(n), audience=int(Audience.INTERNAL)) for n in (1, 2)])
        assert open_index(folder).reader(date.today()).count(internal) == 0
        writer.commit(9)
    after = index.reader(date.today())
    assert [(one.count(), one.count(internal)) for one in (before, after)] == [(8, 0), (8, 2)]


@pytest.mark.parametrize("suffix", ["pst", "trm", "tallies", "exact", "features", "_stored.col"])
def test_a_merge_hands_on_no_damage(folder, tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(segment, "_SEALED", 1)
    documents = [*map(document, range(6))]
    write(folder, documents)
    expected = afresh(tmp_path / "fresh", documents)
    [path] = folder.index.glob(f"*.{suffix}")
    original = path.read_bytes()
    for at in range(1, len(original), len(original) // 12):
        path.write_bytes(original[:at] + bytes([original[at] ^ 0x55]) + original[at + 1 :])
        try:
            merged = building.merged(tmp_path, read_commit(folder.index).segments)
        except DamagedIndexError:
            continue
        files = {one.name.partition(".")[2]: one.read_bytes() for one in merged.files(tmp_path)}
        # A compressed page has a few bits of padding, which mean nothing.
        assert [*map(merged.document, range(6))] == documents
        assert files | {"_stored.col": b""} == expected | {"_stored.col": b""}


def test_texts_are_inverted_as_their_tokens_are():
    every = fold("".join(map(chr, range(0x3100))))
    pages = [
        {Zone.TITLE: "", Zone.CONTENT: every},
        {},
        {Zone.TITLE: "a" * 130 + "1" * 65 + "a", Zone.ASIDE: " 𠀀 c++ 3.14 ", Zone.ADDRESS: "a"},
    ]
    inverter = inversion.Inverter()
    for zones in pages:
        inverter.add({zone: tokens(text) for zone, text in zones.items()})
    np.testing.assert_equal(tuple(inversion.invert_texts(pages)), tuple(inverter.occurrences()))
