import struct
import tracemalloc
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_STORED, ZipInfo
from zlib import crc32

import pytest

from seospider.core.page import Role
from seospider.pipelines.extract import reading
from seospider.pipelines.extract.files import package
from seospider.pipelines.extract.reading import UnreadableError
from tests.pipelines.extract.samples import NOTICE, PARAGRAPH, PNG, lines, read, sample, zipped
from tests.sites import html

NAMES = ["申报材料/附件1：报名表.txt", "申报材料/王镕的说明.txt"]
DIRECTORY_ENTRY = b"PK\x01\x02"


def with_raw_names(names, extra=b""):
    """zipfile would set the UTF-8 flag, so the names are put in afterwards."""
    entries = [ZipInfo(chr(ord("Q") + n) * len(name)) for n, name in enumerate(names)]
    entries[0].extra = extra
    body = zipped(dict.fromkeys(entries, "正文"), ZIP_STORED)
    for entry, name in zip(entries, names, strict=True):
        body = body.replace(entry.filename.encode(), name)
    return body


def patched(body, offset, value):
    """With a field changed in the first entry of its directory."""
    start = body.index(DIRECTORY_ENTRY) + offset
    return body[:start] + value + body[start + len(value) :]


@pytest.mark.parametrize(
    "name",
    [
        *("notice.pdf", "notice.doc", "notice.docx", "notice.rtf", "notice.odt"),
        *("table.xls", "table.xlsx", "slides.ppt.gz", "slides.pptx"),
    ],
)
def test_a_member_gives_its_name_as_a_heading_and_then_its_text(name):
    page = read(zipped({"word/": "", "word/附件.bin": sample(name)}))
    assert (page.filetype, page.title) == ("zip", "")
    assert page.blocks[0][:2] == ("word/附件.bin", Role.HEADING)
    assert page.text.endswith(read(sample(name)).text)


def test_text_and_pages_are_read_but_code_and_pictures_only_named():
    members = {
        "a.TXT": PARAGRAPH.encode("gbk"),
        "b.htm": html("水库安全检查", "发现隐患立即整改。"),
        "c.py": "print(1)",
        "d.png": PNG,
        "e.jar": zipped({"META-INF/MANIFEST.MF": "", "A.class": ""}),
    }
    assert lines(zipped(members)) == [
        *("a.TXT", PARAGRAPH, "b.htm", "水库安全检查", "发现隐患立即整改。"),
        *("c.py", "d.png", "e.jar"),
    ]


@pytest.mark.parametrize(
    ("encoding", "slash"), [("gbk", "/"), ("gbk", "\\"), ("utf-8", "/")], ids=str
)
def test_names_without_the_utf8_flag_are_decoded(encoding, slash):
    body = with_raw_names([name.replace("/", slash).encode(encoding) for name in NAMES])
    assert lines(body) == [NAMES[0], "正文", NAMES[1], "正文"]


def test_a_big5_name_may_hold_the_byte_of_a_backslash():
    body = with_raw_names(["成功申請許可.txt".encode("big5")])
    assert read(body, url="http://example.tw/a.zip").blocks[0].text == "成功申請許可.txt"


@pytest.mark.parametrize(("made_for", "name"), [(b"__.txt", "名单.txt"), (b"old.txt", "__.txt")])
def test_the_unicode_path_field_counts_unless_the_file_was_renamed(made_for, name):
    path = struct.pack("<BI", 1, crc32(made_for)) + "名单.txt".encode()
    extra = struct.pack("<HHB", 0x5455, 1, 0) + struct.pack("<HH", 0x7075, len(path)) + path
    assert lines(with_raw_names([b"__.txt"], extra)) == [name, "正文"]


def test_litter_is_skipped():
    litter = ["__MACOSX/a/._b.txt", "a/.DS_Store", "a/~$b.doc", "~WRL1.tmp", "Thumbs.db", ".git/a"]
    assert lines(zipped(dict.fromkeys([*litter, "./a/b.txt"], "正文"))) == ["./a/b.txt", "正文"]


@pytest.mark.parametrize(
    "make",
    [
        lambda parts: zipped(parts | {"甲.doc": sample("notice.doc")[:3000]}),
        lambda parts: zipped(parts | {"甲.doc": sample("password.xlsx")}),
        lambda parts: patched(zipped(parts), 8, b"\x01"),
        lambda parts: patched(zipped(parts), 10, bytes([ZIP_BZIP2])),
        lambda parts: patched(zipped(parts), 16, b"\0\0\0\0"),
        lambda parts: zipped(parts | {"甲.doc": b"a" * 9 * 2**20}),
    ],
    ids=["damaged", "password", "zip password", "bzip2", "checksum", "bomb"],
)
def test_an_unreadable_member_costs_only_its_own_text(make):
    body = make({"甲.doc": sample("notice.doc"), "乙.rtf": sample("notice.rtf")})
    assert lines(body) == ["甲.doc", "乙.rtf", *NOTICE]


def test_zips_within_zips_are_read_to_a_depth():
    body = b""
    for depth in (4, 3, 2, 1):
        body = zipped({f"{depth}.txt": f"第{depth}层", "inner.zip": body})
    assert [line for line in lines(body) if line != "inner.zip"] == [
        *("1.txt", "第1层", "2.txt", "第2层", "3.txt", "第3层", "4.txt")
    ]


def test_members_beyond_the_count_are_only_named(monkeypatch):
    monkeypatch.setattr(reading, "MAX_MEMBERS", 2)
    body = zipped({"a.zip": zipped({"b.txt": "乙", "c.txt": "丙"}), "d.txt": "丁"})
    assert lines(body) == ["a.zip", "b.txt", "乙", "c.txt", "d.txt"]


def test_a_member_too_large_to_hold_is_only_named(monkeypatch):
    monkeypatch.setattr(package, "MAX_PART", 5)
    assert lines(zipped({"a.txt": "甲乙", "b.txt": "丙"})) == ["a.txt", "b.txt", "丙"]


def test_a_long_member_leaves_room_for_the_names_of_the_rest(monkeypatch):
    monkeypatch.setattr(reading, "MAX_TEXT", 1000)
    found = lines(zipped({"a.txt": "长" * 2000, "b.txt": "乙", "c.txt": "丙"}))
    assert found[2:] == ["b.txt", "c.txt"]


def test_nested_zips_share_one_limit_of_size(monkeypatch):
    monkeypatch.setattr(reading, "MAX_UNPACKED", 15_000)
    inner = zipped({"c.txt": "正文" + " " * 10_000})
    assert lines(zipped({"a.zip": inner, "b.zip": inner})) == ["a.zip", "c.txt", "正文", "b.zip"]


def test_overlapping_entries_are_refused():
    body = zipped({"a.txt": "甲", "b.txt": "乙"})
    with pytest.raises(UnreadableError, match=r"^oversized: its files overlap"):
        read(patched(body, 20, struct.pack("<I", 60)))


def test_too_many_entries_are_refused(monkeypatch):
    monkeypatch.setattr(package, "MAX_ENTRIES", 2)
    with pytest.raises(UnreadableError, match=r"^oversized: it holds more than 2 files"):
        read(zipped(dict.fromkeys("abc", "")))


@pytest.mark.parametrize("method", [ZIP_DEFLATED, ZIP_BZIP2], ids=["deflate", "bzip2"])
def test_a_member_that_understates_its_size_is_not_inflated(method):
    body = patched(zipped({"a.txt": bytes(30 * 2**20)}, method), 24, struct.pack("<I", 10))
    tracemalloc.start()
    try:
        assert lines(body) == ["a.txt"]
        assert tracemalloc.get_traced_memory()[1] < 10 * 2**20
    finally:
        tracemalloc.stop()


def test_a_zip_that_is_cut_short_is_damaged():
    with pytest.raises(UnreadableError, match=r"^damaged"):
        read(zipped({"a.pdf": sample("notice.pdf")})[:3000])


def test_a_name_that_is_wrongly_flagged_as_utf8_costs_no_file():
    body = zipped({"名单.txt": "拟录取名单".encode(), "防汛通知.txt": "做好防汛工作".encode()})
    page = read(body.replace("防汛通知".encode(), "防汛工作通知".encode("gbk")))
    assert page.text.split("\n") == ["名单.txt", "拟录取名单", "防汛工作通知.txt", "做好防汛工作"]
