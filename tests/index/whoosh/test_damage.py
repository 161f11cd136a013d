"""Damage is reported as damage, and nothing else is."""

import pickle
import random
import shutil
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from seospider import SearchEngine
from seospider.admin.backup import back_up
from seospider.core.errors import DamagedIndexError
from seospider.core.page import PageType
from seospider.index.backend import Signal
from seospider.index.document import Document
from seospider.index.whoosh import building, contents, dictionary, segment
from seospider.index.whoosh.signals import signal_path
from seospider.indexer import sync
from seospider.search import planning
from tests.indexes import engine_of, write
from tests.sites import prose

A = "http://a.cn"


class Planted:
    """Creates a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def plant_in_schema(monkeypatch, planted):
    schema = contents.make_schema()
    schema.planted = planted
    monkeypatch.setattr(contents, "make_schema", lambda: schema)


def plant_in_segments(monkeypatch, planted):
    real = segment.SegmentInfo.to_whoosh

    def to_whoosh(info):
        entry = real(info)
        entry.planted = planted
        return entry

    monkeypatch.setattr(segment.SegmentInfo, "to_whoosh", to_whoosh)


def plant_in_term_dictionary(monkeypatch, planted):
    real = dictionary.encode
    monkeypatch.setattr(dictionary, "encode", lambda *args: real(*args[:2], {"planted": planted}))


def plant_in_stored_fields(monkeypatch, planted):
    monkeypatch.setattr(Document, "stored", lambda _: {"id": 1, "url": A, "title": planted})


@pytest.mark.parametrize(
    "plant", [plant_in_schema, plant_in_segments, plant_in_term_dictionary, plant_in_stored_fields]
)
def test_a_planted_pickle_with_good_checksums_is_damage_and_runs_nothing(
    folder, monkeypatch, tmp_path, plant
):
    plant(monkeypatch, Planted(tmp_path / "ran"))
    with pytest.raises(DamagedIndexError) as raised:
        engine_of(folder, page="防火墙").snapshot(f"{A}/page")
    assert isinstance(raised.value.__cause__, pickle.UnpicklingError)
    assert not (tmp_path / "ran").exists()


def test_whatever_a_document_may_hold_is_admitted(folder):
    published = datetime(2024, 3, 5, tzinfo=UTC)
    engine = engine_of(
        folder, page={"text": "防火墙", "published": published, "page_type": PageType.LIST}
    )
    assert engine.search("防火墙").hits[0].published == published


def test_a_changed_byte_anywhere_is_damage_or_does_no_harm(folder, monkeypatch):
    monkeypatch.setattr(segment, "_SEALED", 16)  # so that these small files have a middle
    write(folder, (Document(n, f"{A}/{n}", text=f"学校 {prose(n, 1)}") for n in range(5)))

    def search():
        engine = SearchEngine(folder.path, log=False)
        hits = engine.search('学校 "学校，"|学校').hits
        return hits, [engine.snapshot(hit.url) for hit in hits]

    expected, chance = search(), random.Random(0)
    for suffix in "toc pst _stored.col features doc_values.col ngrams tallies".split():
        [path] = folder.index.glob(f"*.{suffix}")
        original = path.read_bytes()
        for at in chance.sample(range(len(original)), min(len(original), 30)):
            path.write_bytes(original[:at] + bytes([original[at] ^ 0x55]) + original[at + 1 :])
            try:
                assert search() == expected
            except DamagedIndexError:
                continue
        path.write_bytes(original)


def test_damage_that_only_a_merge_meets_is_mended(imported, folder, found, monkeypatch):
    monkeypatch.setattr(segment, "_SEALED", 1)
    imported(*({"url": f"{A}/{n}", "text": f"学校 {prose(n)}"} for n in range(2)))
    [stored] = folder.index.glob("*._stored.col")
    with stored.open("r+b") as file:
        file.seek(20)
        file.write(b"damage")
    imported({"url": f"{A}/1", "text": "学校放假"})
    assert sorted(found("学校")) == [f"{A}/0", f"{A}/1"]


def buggy(*_):
    raise TypeError("a bug")


def test_a_bug_in_a_merge_clears_nothing(imported, found, monkeypatch):
    imported(*({"url": f"{A}/{n}", "text": f"学校 {prose(n)}"} for n in range(2)))
    monkeypatch.setattr(building, "decode_many", buggy)
    with pytest.raises(TypeError, match="a bug"):
        imported({"url": f"{A}/1", "text": "放假"})
    assert len(found("学校")) == 2


def test_a_bug_in_a_search_is_not_called_damage(folder, monkeypatch):
    monkeypatch.setattr(planning, "parse", buggy)
    with pytest.raises(TypeError, match="a bug"):
        engine_of(folder, page="学校").search("学校")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:70]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"(", b"[")),
        lambda path: path.write_bytes(path.read_bytes()[:-12] + b"\xff" + path.read_bytes()[-11:]),
        lambda path: np.save(path, np.arange(3)),
    ],
    ids=["empty", "cut", "garbled header", "garbled row", "wrong dtype"],
)
@pytest.mark.parametrize("signal", Signal)
def test_a_damaged_signal_stops_nothing_and_the_next_run_writes_it_again(
    imported, folder, found, tmp_path, signal, damage
):
    imported(*({"url": f"{A}/{n}", "title": "学校", "text": prose(0)} for n in range(2)))
    path = signal_path(folder.index, signal)
    original = path.read_bytes()
    damage(path)
    assert found("学校")
    back_up(folder, tmp_path / "copy")
    sync.sync_all(folder)
    assert (
        path.read_bytes() == signal_path(tmp_path / "copy/index", signal).read_bytes() == original
    )


def test_restoring_a_backup_mends_an_open_engine(folder, tmp_path):
    engine = engine_of(folder, page="防火墙")
    shutil.copytree(folder.index, tmp_path / "backup", copy_function=shutil.copyfile)
    [tallies] = folder.index.glob("*.tallies")
    with tallies.open("r+b") as file:
        file.seek(-8, 2)
        file.write(b"\7" * 8)
    with pytest.raises(DamagedIndexError):
        engine.search("防火墙 http a cn")
    shutil.rmtree(folder.index)
    (tmp_path / "backup").rename(folder.index)
    assert engine.names("防火墙 http a cn") == ["page"]
