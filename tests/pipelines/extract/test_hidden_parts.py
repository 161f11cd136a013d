"""What a file's reader does not see is not read, except for the audit.

In the files named hidden.*, whatever is hidden starts with 隐.
"""

import re
import struct
from io import BytesIO
from zipfile import ZipFile

import pytest

from seospider.pipelines.extract import reading
from seospider.pipelines.extract.files import ole
from seospider.pipelines.extract.reading import text_with_hidden
from tests.pipelines.extract.samples import URL, edited, lines, office_parts, read, sample, zipped
from tests.pipelines.extract.test_excel import xlsx

HIDDEN_ID = "11010519491231002X"
SPREADSHEET = "urn:schemas-microsoft-com:office:spreadsheet"
EXCEL_2003 = f"""<Workbook xmlns="{SPREADSHEET}" xmlns:ss="{SPREADSHEET}">
  <Styles><Style ss:ID="blank"><NumberFormat ss:Format=";;;"/></Style></Styles>
  <Worksheet><Table>
    <Column ss:Index="3" ss:Hidden="1" ss:Span="1"/><Column ss:Width="0"/>
    <Row><Cell ss:MergeAcross="1">[张三]</Cell><Cell>[隐列]</Cell><Cell>[{HIDDEN_ID}]</Cell>
      <Cell>[隐窄]</Cell><Cell>[文学院]</Cell></Row>
    <Row ss:Hidden="1"><Cell>[隐行]</Cell></Row><Row ss:Height="0"><Cell>[隐矮]</Cell></Row>
    <Row><Cell>[李四]</Cell><Cell ss:StyleID="blank">[隐格式]</Cell><Cell ss:Index="4">[隐列]</Cell>
      <Cell ss:Index="6">[法学院]</Cell></Row>
  </Table></Worksheet></Workbook>""".replace("[", '<Data ss:Type="String">').replace("]", "</Data>")
EXCEL_HTML = f"""<html xmlns:x="urn:schemas-microsoft-com:office:excel"><meta charset="utf-8">
  <xml><o:DocumentProperties><o:Author>隐作者</o:Author></o:DocumentProperties></xml>
  <style><!-- .xl1 {{color:red}} .xl2 {{display:none}} --></style>
  <table><col><col span="2" style="display:none"><col width="0"><col>
    <tr><td rowspan="2">张三</td><td>隐列</td><td>{HIDDEN_ID}</td><td>隐窄</td><td>文学院</td></tr>
    <tr><td colspan="3">隐列</td><td>李四</td></tr>
    <tr style="display:none"><td>{"隐藏的一行写着很长的原因。" * 9}</td></tr>
    <tr class="xl2"><td>隐类</td></tr><tr height="0"><td>隐矮</td></tr>
    <tr><td colspan="2">法学院</td></tr>
  </table></html>"""
SAVED = "doc.gz docx odp ods odt ppt.gz pptx rtf.gz xls.gz xlsx".split()
FILES = {name.removesuffix(".gz"): sample(f"hidden.{name}") for name in SAVED}
FILES |= {"2003.xls": EXCEL_2003.encode(), "html.xls": EXCEL_HTML.encode()}


@pytest.mark.parametrize("in_a_zip", [False, True])
@pytest.mark.parametrize("name", FILES)
def test_only_the_audit_reads_what_is_hidden(name, in_a_zip):
    body = zipped({f"list.{name}": FILES[name]}) if in_a_zip else FILES[name]
    page = read(body)
    assert re.findall("张三|文学院|李四|法学院", page.text) == ["张三", "文学院", "李四", "法学院"]
    assert re.findall(f"隐.*|{HIDDEN_ID}", repr(page)) == []
    assert HIDDEN_ID in text_with_hidden(body, URL, "text/html")


@pytest.mark.parametrize("name", ["doc", "docx", "odt", "xls", "xlsx"])
def test_the_audit_reads_the_properties(name):
    assert "隐作者" in text_with_hidden(FILES[name], URL, "")


def test_html_is_a_workbook_by_its_name_or_its_label():
    table = '<table><col><col style="display:none"><tr><td>Ann<td>unseen</table>'
    assert read(table.encode(), url="http://a.cn/list.xls").text == "Ann"
    assert read(table.encode(), "application/vnd.ms-excel").text == "Ann"
    assert read(table.encode()).text == "Ann unseen"  # as a browser shows it


def test_an_ods_cell_with_a_blank_format_is_hidden():
    with ZipFile(BytesIO(FILES["ods"])) as saved:
        parts = {name: saved.read(name) for name in saved.namelist()}
    cell = (
        b'<table:table-cell office:value-type="string" office:string-value="unseen">'
        b"<text:p/></table:table-cell>"
    )
    content = re.sub(rb"<table:table-row[ >][^>]*>", rb"\g<0>" + cell, parts["content.xml"])
    body = zipped(parts | {"content.xml": content})
    assert "unseen" not in read(body).text
    assert "unseen" in text_with_hidden(body, URL, "")


def test_a_cell_with_no_room_or_a_blank_format_is_hidden():
    styles = (
        '<s><numFmts><numFmt numFmtId="164" formatCode=";;;"/></numFmts>'
        '<cellXfs><xf/><xf numFmtId="164"/></cellXfs></s>'
    )
    rows = (
        '<cols><col min="2" max="2" width="0"/></cols><row ht="0"><c><v>1</v></c></row><row>'
        '<c><v>2</v></c><c><v>3</v></c><c s="1"><v>4</v></c><c s="1" t="str"><v>a</v></c></row>'
    )
    body = xlsx(rows, styles=styles)
    assert (lines(body), text_with_hidden(body, URL, "")) == (["2"], "1\n2 3 4 a")


def test_a_very_hidden_sheet_is_hidden():
    assert (
        "隐"
        not in read(edited("hidden.xlsx", "xl/workbook.xml", b'"hidden"', b'"veryHidden"')).text
    )


def test_words_hidden_rows_and_boxes_are_hidden():
    def paragraph(text):
        return f"<p><r><t>{text}</t></r></p>"

    content = (
        f"{paragraph('张三')}<tbl><tr><trPr><hidden/></trPr><tc>{paragraph('隐行')}</tc></tr></tbl>"
        f"<p><r><rPr><vanish/></rPr><pict>{paragraph('隐框')}</pict></r>"
        f'<r><drawing><anchor><docPr hidden="1"/>{paragraph("隐图")}</anchor></drawing></r></p>'
    )
    assert lines(zipped(office_parts("word/document.xml", f"<d>{content}</d>"))) == ["张三"]


def test_a_hidden_shape_on_a_slide_is_hidden():
    shape = b"<p:sp><p:nvSpPr><p:cNvPr "
    body = edited("hidden.pptx", "ppt/slides/slide1.xml", shape, shape + b'hidden="1" ')
    assert lines(body) == ["李四法学院"]


def test_hidden_text_in_an_rtf_lasts_until_it_is_switched_off():
    assert lines(rb"{\rtf1 a\v b\{\v0 c{\v d{\b e}}f\v g\plain h\par}") == ["acfh"]


@pytest.mark.parametrize(
    ("code_page", "kind", "encoding"),
    [
        (936, 0x1E, "gbk"),
        (65001, 0x1E, "utf-8"),
        (1200, 0x1E, "utf-16-le"),
        (1200, 0x1F, "utf-16-le"),
    ],
)
@pytest.mark.parametrize("overstated", [1, 3])
def test_a_title_does_not_run_into_the_next_property(code_page, kind, encoding, overstated):
    def string(text):
        encoded = f"{text}\0".encode(encoding)
        return struct.pack("<II", kind, overstated * len(encoded)) + encoded

    values = {1: struct.pack("<II", 2, code_page), 2: string("硕士研究生复试大纲")}
    values |= {4: string("LILI"), 7: string("Normal")}
    index, data = b"", b""
    for id_, value in values.items():
        index, data = index + struct.pack("<II", id_, 40 + len(data)), data + value
    name, body = "\x05SummaryInformation", FILES["doc"]
    old = ole.stream_of(body, name)
    new = old[:48] + struct.pack("<II", 40 + len(data), len(values)) + index + data
    body = ole.with_stream(body, name, new.ljust(len(old), b"\0"))
    assert read(body).title == "硕士研究生复试大纲"


def test_a_file_says_where_it_was_cut(monkeypatch):
    monkeypatch.setattr(reading, "MAX_TEXT", 99)
    row = "<row><c><v>123456789</v></c></row>"
    assert read(xlsx(row * 10)).cut == ""
    assert "from line 11 on" in read(xlsx(row * 11)).cut
    assert "list.xlsx" in read(zipped({"a.txt": "a", "list.xlsx": xlsx(row * 11)})).cut


def test_a_zip_names_a_file_that_it_had_no_room_for(monkeypatch):
    monkeypatch.setattr(reading, "MAX_MEMBERS", 1)
    assert read(zipped({"a.txt": "a", "b.png": "b"})).cut == ""
    assert "b.txt and 1 other file" in read(zipped({f"{n}.txt": n for n in "abc"})).cut


def test_a_page_says_that_it_has_too_many_links():
    links = "".join(f'<a href="/{n}">{n}</a>' for n in range(10_001))
    assert "links" in read(f"<html>{links}".encode()).cut
