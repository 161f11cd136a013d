"""The samples in files/ are a notice, a table and two slides, saved by LibreOffice 7.4."""

import asyncio
import gzip
import os
import quopri
import random
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pypdfium2
import pytest

from seospider.admin import reports
from seospider.core.fetching import Failure, FetchResult, HttpResponse, Purpose, Task
from seospider.core.page import Page, Role
from seospider.pipelines.extract import reading
from seospider.pipelines.extract.files import pdf
from seospider.pipelines.extract.files.titles import useful
from seospider.pipelines.extract.reading import UnreadableError
from seospider.pipelines.extract.response import strip_noise
from seospider.pipelines.extract.sandbox import ChildError, Sandbox
from seospider.pipelines.strip import StripNoise
from tests.conftest import ROOT
from tests.sites import Reply, html

URL = "http://example.com/download.jsp?id=7"
PARAGRAPH = (
    "各区县要在汛期到来之前完成水库、堤防和排水管网的安全检查，发现隐患的应当立即整改，"
    "并且在五月底以前把检查结果和整改情况书面报送市防汛抗旱指挥部办公室。"
)
NOTICE = ["一、总体要求", PARAGRAPH, "联系人：王镕", "青山水库 1200"]
TABLE = ["table", "水库 库容 检查日期 电话 比例", "青山水库 1200 2024-03-05 13800138000 0.125"]
SLIDES = ["防汛演练", "转移群众三百人", "物资清点"]
SAMPLES = [
    ("notice.pdf", "pdf", "防汛工作通知", NOTICE),
    ("owner-password.pdf", "pdf", "防汛工作通知", NOTICE),
    ("notice.doc", "doc", "防汛工作通知", NOTICE),
    ("notice.docx", "docx", "防汛工作通知", NOTICE),
    ("notice.rtf", "doc", "", NOTICE),
    ("table.xls", "xls", "", TABLE),
    ("table.xlsx", "xlsx", "", TABLE),
    ("slides.ppt.gz", "ppt", "", SLIDES),
    ("slides.pptx", "pptx", "", SLIDES),
]


def sample(name):
    body = (Path(__file__).parent / "files" / name).read_bytes()
    return gzip.decompress(body) if name.endswith(".gz") else body


def read(body, label="text/html"):
    return reading.read(body, URL, label)


def result(body, label="text/html"):
    return FetchResult(Task(Purpose.PAGE, URL, URL), HttpResponse(200, body, label))


def zipped(parts):
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


def edited(name, part, old, new):
    archive = ZipFile(BytesIO(sample(name)))
    parts = {entry: archive.read(entry) for entry in archive.namelist()}
    assert old in parts[part]
    return zipped(parts | {part: parts[part].replace(old, new)})


def sparse_sheet(column, row):
    far = f'<row r="{row}"><c r="{column}{row}"><v>1</v></c></row></sheetData>'
    return edited("table.xlsx", "xl/worksheets/sheet1.xml", b"</sheetData>", far.encode())


def pdf_of(notices=0, blanks=0):
    document, saved = pypdfium2.PdfDocument.new(), BytesIO()
    document.import_pages(pypdfium2.PdfDocument(sample("notice.pdf")), [0] * max(notices, 1))
    if not notices:
        document.del_page(0)
    for _ in range(blanks):
        document.new_page(595, 842)
    document.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("padding", [b"", b"\r\n\r\n"])
@pytest.mark.parametrize(("name", "filetype", "title", "lines"), SAMPLES)
def test_a_file_is_read_whatever_its_label(name, filetype, title, lines, padding):
    page = read(padding + sample(name))
    assert (page.filetype, page.title, page.text.split("\n")) == (filetype, title, lines)


def test_word_keeps_its_headings_and_emphasis():
    run = "<w:t>联系人".encode()
    bold = "<w:t>市</w:t></w:r><w:r><w:rPr><w:b/></w:rPr><w:t>联系人".encode()
    blocks = read(edited("notice.docx", "word/document.xml", run, bold)).blocks
    assert [block.role for block in blocks[:2]] == [Role.HEADING, Role.CONTENT]
    assert blocks[2].emphasis == ("联系人：王镕",)


def test_a_hidden_sheet_stays_hidden():
    with pytest.raises(UnreadableError, match="no text"):
        read(edited("table.xlsx", "xl/workbook.xml", b'state="visible"', b'state="hidden"'))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk", "gb18030", "big5"])
def test_plain_text_is_read_in_any_chinese_encoding(encoding):
    text = "各區縣要在汛期到來之前完成水庫的安全檢查。\r\n\r\n  發現隱患 <b> 應當立即整改。"
    page = read(text.encode(encoding), "application/octet-stream")
    assert page.filetype == "txt"
    assert page.text == "各區縣要在汛期到來之前完成水庫的安全檢查。\n發現隱患 <b> 應當立即整改。"


@pytest.mark.parametrize(
    ("body", "label"),
    [
        (html("通知", PARAGRAPH).encode(), "application/pdf"),
        (html("通知", PARAGRAPH).encode("utf-16"), "application/msword"),
        (html("%PDF-1.4", PARAGRAPH).encode("gbk"), "application/octet-stream"),
        (f'<?xml version="1.0"?>\n<!-- 页头 --><html><p>{PARAGRAPH}'.encode(), "text/xml"),
        (f"<div>{PARAGRAPH}</div>\0".encode(), ""),
        (PARAGRAPH.encode(), "text/html"),
        (f"[公告] {PARAGRAPH}".encode(), "text/html"),
        (
            b'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\n'
            b"Content-Type: text/html; charset=gb2312\n"
            b"Content-Transfer-Encoding: quoted-printable\n\n"
            + quopri.encodestring(html("通知", PARAGRAPH).encode("gbk"))
            + b"\n--b--\n",
            "application/msword",
        ),
    ],
    ids=range(8),
)
def test_a_page_is_a_page_whatever_its_label(body, label):
    page = read(body, label)
    assert page.filetype == "html"
    assert PARAGRAPH in page.text


@pytest.mark.parametrize("label", ["text/html", "application/pdf", ""])
def test_an_empty_body_is_an_empty_page(label):
    assert read(b"", label) == Page()


@pytest.mark.parametrize(
    ("body", "label"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0", "text/html"),
        (random.Random(1).randbytes(4000).replace(b"\0", b""), "text/plain"),
        (
            zipped({"word/notes.txt": "notes", "a.docx": sample("notice.docx")}),
            "application/msword",
        ),
        (b"p { color: red }", "text/css"),
        (b"document.write('<p>')", "application/javascript"),
        ('{"msg": "成功"}'.encode("gbk"), "text/html"),
        (b'<?xml version="1.0"?><svg/>', "image/svg+xml"),
    ],
    ids=["png", "noise", "zip", "css", "script", "json", "svg"],
)
def test_other_things_are_not_documents(body, label):
    assert strip_noise(result(body, label)).failure is Failure.NOT_A_DOCUMENT


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: sample("password.pdf"), "encrypted"),
        (lambda: sample("password.xlsx"), "encrypted"),
        (lambda: pdf_of(blanks=2), "scanned"),
        (lambda: sample("notice.pdf")[:300], "damaged"),
        (lambda: sample("notice.doc")[:3000], "damaged"),
        (lambda: sample("notice.docx")[:3000], "damaged"),
        (lambda: sample("table.xls")[:2000], "damaged"),
        (lambda: sparse_sheet("XFD", 1048576), "oversized"),
    ],
)
def test_an_unreadable_file_says_why(make, reason):
    stripped = strip_noise(result(make()))
    assert stripped.failure is Failure.UNREADABLE
    assert stripped.detail.startswith(reason)


def test_a_zip_bomb_is_refused_unopened():
    packed = BytesIO(sample("notice.docx"))
    archive = ZipFile(packed, "a", ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("word/footnotes.xml", "w") as part:
        for _ in range(520):
            part.write(bytes(2**20))
    with pytest.raises(UnreadableError, match=r"^oversized: it unpacks to 520 MB"):
        read(packed.getvalue())


def stripped_in_sandbox(bodies):
    async def scenario():
        stage = StripNoise(Sandbox(seconds=30, memory=2**30))
        visits = [await stage.strip(result(body)) for body in bodies]
        await stage.close_spider()
        return visits

    return asyncio.run(scenario())


@pytest.mark.skipif(sys.platform != "linux", reason="memory is limited on Linux only")
def test_files_are_read_within_the_limits_after_one_that_breaks_them(capfd):
    huge, *others = stripped_in_sandbox(
        [sparse_sheet("CA", 1048576), *(sample(name) for name, *_ in SAMPLES)]
    )
    assert huge.detail.startswith("oversized")
    assert [other.page.filetype for other in others] == [row[1] for row in SAMPLES]
    assert capfd.readouterr() == ("", "")


def test_corrupted_files_are_read_or_refused_in_silence(capfd):
    chance, bodies = random.Random(5), []
    for name, *_ in SAMPLES * 15:
        body = bytearray(sample(name))
        for _ in range(20):
            body[chance.randrange(8, len(body))] = chance.randrange(256)
        bodies.append(bytes(body))
    refused = [each for each in stripped_in_sandbox(bodies) if not each.page]
    reasons = ("damaged", "scanned", "oversized", "encrypted", "not a document")
    assert refused
    assert [each.detail for each in refused if not each.detail.startswith(reasons)] == []
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("job", [(os.abort,), (sys.exit, "last words")])
def test_a_dying_child_prints_nothing(job, capfd):
    with pytest.raises(ChildError, match="crashed"):
        asyncio.run(Sandbox().call(*job))
    assert capfd.readouterr() == ("", "")


def test_reading_stops_at_the_limit_of_text(monkeypatch):
    opened, lines = [], pdf._lines
    monkeypatch.setattr(pdf, "_lines", lambda *page: opened.append(page) or lines(*page))
    monkeypatch.setattr(reading, "MAX_TEXT", 150)
    assert len(read(pdf_of(notices=50)).text) == 150
    assert len(opened) == 3  # two pages of text, and one read ahead


def test_a_pdf_that_is_partly_scanned_gives_the_rest():
    assert read(pdf_of(notices=1, blanks=3)).text.split("\n") == NOTICE


@pytest.mark.parametrize(
    "title",
    [
        *("Microsoft Word - 新建文档.doc", "Sheet1", "untitled", "PowerPoint 演示文稿", "幻灯片 1"),
        *(
            "附件二：",
            "新建 Microsoft Word 文档",
            "無標題",
            "20240305",
            "<4D6963726F736F667420576F>",
        ),
    ],
)
def test_a_placeholder_is_no_title(title):
    assert useful(title) == ""


@pytest.mark.parametrize("title", ["附件1：报名表", "2024年预算", "Word 使用手册", "Notice"])
def test_a_real_title_is_kept(title):
    assert useful(title) == title


def test_pages_alone_load_no_file_library():
    script = (
        "import sys; from seospider.pipelines.extract.response import read;"
        "read(b'<p>a', 'http://a.cn/', '');"
        "sys.exit(bool({'anydoc', 'olefile', 'pypdfium2', 'python_calamine'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


@pytest.mark.usefixtures("either_mode")
def test_a_crawl_finds_a_mislabelled_pdf_and_records_a_damaged_file(cli, serve, folder, found):
    links = [("/download.jsp?id=7", "附件下载"), ("/form.docx", "应聘登记表")]
    site = serve(
        {
            "/": html("首页", links=links),
            "/download.jsp?id=7": Reply(sample("notice.pdf")),
            "/form.docx": Reply(sample("notice.docx")[:3000]),
        }
    )
    assert cli.crawl(site.url).stderr == ""
    assert found(f'"{PARAGRAPH[30:60]}" filetype:pdf') == [f"{site.url}download.jsp?id=7"]
    damaged = reports.inspect(folder, f"{site.url}form.docx")
    assert (damaged["reason"], damaged["detail"][:7]) == ("unreadable", "damaged")
    assert f"{site.url}form.docx" in found("应聘登记表")
