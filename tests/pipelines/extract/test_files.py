"""What holds for every format. The samples are a notice, a table and two slides."""

import asyncio
import os
import quopri
import random
import subprocess
import sys
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import pypdfium2
import pytest

from seospider.admin import reports
from seospider.core.fetching import Failure, FetchResult, HttpResponse, Purpose, Task
from seospider.core.file_titles import useful
from seospider.core.page import Page, Role
from seospider.pipelines.extract import reading
from seospider.pipelines.extract.files import pdf
from seospider.pipelines.extract.reading import UnreadableError
from seospider.pipelines.extract.response import strip_noise
from seospider.pipelines.extract.sandbox import ChildError, Sandbox
from seospider.pipelines.strip import StripNoise
from tests.conftest import ROOT
from tests.pipelines.extract.samples import (
    NOTICE,
    OPENXML,
    PARAGRAPH,
    PNG,
    SLIDES,
    TABLE,
    URL,
    edited,
    office_parts,
    read,
    relationships,
    sample,
    unzipped,
    zipped,
)
from tests.sites import Reply, html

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
    ("notice.odt", "odt", "防汛工作通知", NOTICE),
    ("table.ods", "ods", "", TABLE[1:]),
    ("slides.odp", "odp", "", SLIDES),
]


def result(body, label="text/html"):
    return FetchResult(Task(Purpose.PAGE, URL, URL), HttpResponse(200, body, label))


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


def test_slides_give_their_groups_tables_and_smartart_once():
    def text(tag, words):
        return f"<{tag}><a:bodyPr/><a:p><a:r><a:t>{words}</a:t></a:r></a:p></{tag}>"

    def frame(kind, data):
        graphic = f'<a:graphicData uri="{OPENXML}/drawingml/2006/{kind}">{data}</a:graphicData>'
        return f"<p:graphicFrame><a:graphic>{graphic}</a:graphic></p:graphicFrame>"

    diagram = f'xmlns:d="{OPENXML}/drawingml/2006/diagram"'
    shape = f"<p:sp>{text('p:txBody', '新式形状')}</p:sp>"
    cells = "".join(f"<a:tc>{text('a:txBody', word)}</a:tc>" for word in ("沙袋", "500"))
    shapes = (
        f"<p:grpSp><p:grpSp><p:sp>{text('p:txBody', '组合')}</p:sp>"
        f"{frame('table', f'<a:tbl><a:tr>{cells}</a:tr></a:tbl>')}</p:grpSp></p:grpSp>"
        + frame("diagram", f'<d:relIds {diagram} r:dm="diagramData"/>')
        + f'<mc:AlternateContent><mc:Choice Requires="p14">{shape}</mc:Choice>'
        f"<mc:Fallback>{shape}</mc:Fallback></mc:AlternateContent></p:spTree>"
    )
    parts = unzipped(
        edited("slides.pptx", "ppt/slides/slide2.xml", b"</p:spTree>", shapes.encode())
    )
    parts["ppt/slides/_rels/slide2.xml.rels"] = relationships({"diagramData": "../data.xml"})
    parts["ppt/data.xml"] = (
        f'<d:dataModel {diagram} xmlns:a="{OPENXML}/drawingml/2006/main">'
        f"<d:ptLst><d:pt>{text('d:t', '指挥部')}</d:pt></d:ptLst></d:dataModel>"
    )
    assert read(zipped(parts)).text.split("\n") == [
        *SLIDES,
        "组合",
        "沙袋 500",
        "指挥部",
        "新式形状",
    ]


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
        (html("通知", PARAGRAPH).encode("utf-16"), "application/pdf"),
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
            "message/rfc822",
        ),
    ],
    ids=range(8),
)
def test_a_page_is_a_page_whatever_its_label(body, label):
    page = read(body, label)
    assert page.filetype == "html"
    assert PARAGRAPH in page.text


ROWS = "<table><tr><td>姓名<td>学院<tr><td>张三<td>文学院</table>"
FROM_WORD = f'<html><meta name=ProgId content="Word.Document">{ROWS}'
ARCHIVED = (
    'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\n'
    f"Content-Type: text/html; charset=utf-8\n\n{ROWS}\n--b--\n"
)


@pytest.mark.parametrize(
    ("body", "label", "path", "filetype"),
    [
        (ROWS, "application/vnd.ms-excel", "get?id=7", "xls"),
        (ROWS, "text/html", "list.XLS", "xls"),
        (ROWS, "", "list.wps", "doc"),
        (ARCHIVED, "application/msword", "get?id=7", "doc"),
        (FROM_WORD, "application/octet-stream", "get?id=7", "doc"),
        (FROM_WORD, "text/html", "list.htm", "html"),
    ],
    ids=range(6),
)
def test_html_that_is_offered_as_an_office_file_is_one(body, label, path, filetype):
    page = read(body.encode(), label, url=f"http://a.cn/{path}")
    assert page.filetype == filetype
    assert page.blocks[-1].form.cells == ("张三", "文学院")


def test_a_login_form_in_the_place_of_a_file_is_no_file():
    form = '<title>用户登录</title><p>请先登录</p><input type="password">'
    assert read(form.encode(), url="http://a.cn/list.xls").filetype == "html"


@pytest.mark.parametrize("label", ["text/html", "application/pdf", ""])
def test_an_empty_body_is_an_empty_page(label):
    assert read(b"", label) == Page()


@pytest.mark.parametrize(
    ("body", "label"),
    [
        (PNG, "text/html"),
        (random.Random(1).randbytes(4000).replace(b"\0", b""), "text/plain"),
        (zipped({"META-INF/MANIFEST.MF": "", "README.txt": "notes"}), "application/zip"),
        (zipped({"AndroidManifest.xml": "", "assets/a.html": "<p>a"}), "application/zip"),
        (zipped({"mimetype": "application/epub+zip", "a.html": "<p>a"}), "application/zip"),
        (zipped({"[Content_Types].xml": "", "visio/document.xml": ""}), "application/zip"),
        (b'<?xml version="1.0"?><Workbook xmlns="urn:other"/>', "text/xml"),
        (b"p { color: red }", "text/css"),
        (b"document.write('<p>')", "application/javascript"),
        ('{"msg": "成功"}'.encode("gbk"), "text/html"),
        (b'<?xml version="1.0"?><svg/>', "image/svg+xml"),
    ],
    ids=["png", "noise", "jar", "apk", "epub", "visio", "xml", "css", "script", "json", "svg"],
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
        (lambda: edited("notice.docx", "word/document.xml", b"</w:body>", b""), "damaged"),
        (lambda: edited("notice.docx", "_rels/.rels", b"word/", b"lost/"), "damaged"),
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
    paragraph = b"<p>" + b"<r/>x" * 6_000_000 + b"</p>"
    endless = zipped(office_parts("word/document.xml", paragraph), ZIP_STORED)
    huge, *others = stripped_in_sandbox([endless, *(sample(name) for name, *_ in SAMPLES)])
    assert huge.detail.startswith("oversized") and "memory" in huge.detail
    assert [other.page.filetype for other in others] == [row[1] for row in SAMPLES]
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(sys.platform != "linux", reason="memory is limited on Linux only")
def test_a_child_that_ran_out_of_memory_is_replaced():
    async def scenario():
        sandbox = Sandbox(memory=2**28)
        first = await sandbox.call(os.getpid)
        with pytest.raises(ChildError, match="out of memory"):
            await sandbox.call(bytearray, 2**29)
        second = await sandbox.call(os.getpid)
        await sandbox.close()
        return first, second

    first, second = asyncio.run(scenario())
    assert first != second


def test_corrupted_files_are_read_or_refused_in_silence(capfd):
    chance, bodies = random.Random(5), []
    others = ["letterhead.doc.gz", "letterhead.rtf.gz", "shown.xls.gz"]
    for name in [*(row[0] for row in SAMPLES), *others] * 15:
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
        "sys.exit(bool({'anydoc', 'olefile', 'pypdfium2', 'xlfmt', 'xlrd'} & set(sys.modules)))"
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
