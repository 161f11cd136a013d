import struct

import pytest

from seospider.pipelines.extract import reading
from seospider.pipelines.extract.files.excel.number_formats import shown
from seospider.pipelines.extract.reading import UnreadableError
from tests.pipelines.extract.samples import (
    TABLE,
    edited,
    lines,
    office_parts,
    read,
    sample,
    zipped,
)

MARCH_5 = 45356.0  # 2024, a Tuesday


def xlsx(rows, settings="", **related):
    workbook = (
        f'<workbook xmlns:r="r">{settings}'
        '<sheets><sheet name="Sheet1" sheetId="1" r:id="worksheet"/></sheets></workbook>'
    )
    sheet = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    return zipped(office_parts("xl/workbook.xml", workbook, worksheet=sheet, **related))


@pytest.mark.parametrize("name", ["shown.xlsx", "shown.xls.gz"])
def test_cells_are_as_shown_and_the_text_boxes_of_visible_sheets_follow(name):
    assert lines(sample(name)) == ["进度", "完成率 12.5% 2024年3月5日", "填表说明", "Notes"]


@pytest.mark.parametrize(
    ("number", "code", "text"),
    [
        (0.125, "0.0%", "12.5%"),
        (2.675, "0.00", "2.68"),
        (7, "000", "007"),
        (1234567.891, "#,##0.00", "1,234,567.89"),
        (12.5, "[$¥-804]0.00", "¥12.50"),
        (123456, '0"."0,"万"', "12.3万"),
        (59, '[>=60]"合格";"不合格"', "不合格"),
        (1, '0"aaa"', "1aaa"),
        (202401010001234, "General", "202401010001234"),
        (202401010001234, "GENERAL", "202401010001234"),
        (13800138000, "@", "13800138000"),
        (1.5, "G/通用格式", "1.5"),
        (0.1 + 0.2, "General", "0.3"),
        (1205, "[DBNum2][$-804]General", "壹仟贰佰零伍"),
        (MARCH_5, "yyyy.mm.dd", "2024.03.05"),
        (MARCH_5, 'm"月"d"日" aaaa', "3月5日 星期二"),
        (MARCH_5, "[$-804]aaa;@", "二"),
        (MARCH_5, r"[$-F800]dddd\,\ mmmm\ dd\,\ yyyy", "2024年3月5日"),
        (MARCH_5 + 20, '[DBNum1][$-804]yyyy"年"m"月"d"日"', "二〇二四年三月二十五日"),
        (0.625, '上午/下午h"时"mm"分"', "下午3时00分"),
        (1.5, "[h]:mm", "36:00"),
        (0.5, "yyyy/m/d", "0.5"),
        (0.99999, "0.00E+00", "1.00E+00"),
        (12345, "##0.0E+0", "12.3E+3"),
        (2.25, "# ?/?", "2 1/4"),
        (-5, "0;(0)", "(5)"),
        (-0.001, "0.0", "0.0"),
        (2212345678, "000-0000-0000", "022-1234-5678"),
        (20240305, "yyyy/m/d", "20240305"),
        (float("inf"), "0.0", "inf"),
    ],
)
def test_a_number_is_shown_in_its_format(number, code, text):
    assert shown(number, code) == text


@pytest.mark.parametrize(
    ("settings", "text"),
    [("", "2024/3/5 2024年3月5日"), ('<workbookPr date1904="1"/>', "2028/3/6 2028年3月6日")],
)
def test_built_in_dates_are_those_of_chinese_excel(settings, text):
    styles = '<s><cellXfs><xf numFmtId="14"/><xf numFmtId="31"/></cellXfs></s>'
    row = f'<row><c><v>{MARCH_5}</v></c><c s="1"><v>{MARCH_5}</v></c></row>'
    assert lines(xlsx(row, settings, styles=styles)) == [text]


def test_every_kind_of_cell_is_read():
    strings = (
        "<sst><si><t>a_x000D_b</t></si>"
        "<si><r><t>王</t></r><r><t>镕</t></r><rPh><t>róng</t></rPh></si></sst>"
    )
    row = (
        '<row><c t="s"><v>1</v></c><c t="s"><v>0</v></c><c/><c t="inlineStr"><is><t>男</t></is></c>'
        '<c t="str"><f>A1</f><v>007</v></c><c t="b"><v>1</v></c><c t="e"><v>#N/A</v></c>'
        "<c><v>无</v></c></row>"
    )
    assert lines(xlsx(row, sharedStrings=strings)) == ["王镕 a b 男 007 TRUE 无"]


def test_a_cell_in_the_far_corner_costs_nothing():
    far = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    body = edited("table.xlsx", "xl/worksheets/sheet1.xml", b"</sheetData>", far)
    assert lines(body) == [*TABLE, "1"]


def test_a_sheet_is_not_parsed_beyond_the_limit_of_text(monkeypatch):
    monkeypatch.setattr(reading, "MAX_TEXT", 3)
    assert lines(xlsx("<row><c><v>1</v></c></row>" * 5000 + "<broken")) == ["1", "1"]


def test_a_password_on_an_xls_is_not_damage():
    body = sample("table.xls")
    second_record = body.index(struct.pack("<HHH", 0x809, 16, 0x600)) + 20
    with pytest.raises(UnreadableError, match=r"^encrypted"):
        read(body[:second_record] + b"\x2f\0" + body[second_record + 2 :])  # now FilePass


def test_an_xls_is_read_although_its_authors_name_is_broken():
    body = sample("table.xls")
    author = body.index(struct.pack("<HH", 0x5C, 112)) + 4
    half_a_character = b"\x01\0\x01\0\xd8"
    assert lines(body[:author] + half_a_character + body[author + 5 :]) == TABLE[1:]


def test_excel_2003_xml_is_read():
    def cell(kind, value, style=""):
        return f'<Cell ss:StyleID="{style}"><Data ss:Type="{kind}">{value}</Data></Cell>'

    namespace = "urn:schemas-microsoft-com:office:spreadsheet"
    xml = f"""<?xml version="1.0"?><Workbook xmlns="{namespace}" xmlns:ss="{namespace}">
      <Styles>
        <Style ss:ID="share"><NumberFormat ss:Format="Percent"/></Style>
        <Style ss:ID="bold" ss:Parent="share"/>
        <Style ss:ID="day"><NumberFormat ss:Format="m&quot;月&quot;d&quot;日&quot;"/></Style>
      </Styles>
      <Worksheet ss:Name="进度"><Table><Row>
        {cell("String", "<B>青山</B>水库")}{cell("Number", 0.125, "bold")}{cell("Number", "")}
        {cell("DateTime", "2024-03-05T00:00:00.000", "day")}
      </Row></Table></Worksheet>
      <Worksheet ss:Name="底稿"><Table><Row>{cell("String", "草稿")}</Row></Table>
        <WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions>
      </Worksheet></Workbook>"""
    page = read(xml.encode(), "application/vnd.ms-excel")
    assert (page.filetype, page.text) == ("xls", "进度\n青山水库 12.50% 3月5日")
