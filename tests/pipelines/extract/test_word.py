from base64 import b64encode

import pytest

from seospider.core import numerals
from seospider.core.page import Role
from seospider.pipelines.extract import reading
from seospider.pipelines.extract.files.word.fields import shown_by
from tests.pipelines.extract.samples import OPENXML, PNG, lines, office_parts, read, sample, zipped

NAMESPACES = (
    f'xmlns:w="{OPENXML}/wordprocessingml/2006/main" xmlns:a="{OPENXML}/drawingml/2006/main"'
    f' xmlns:mc="{OPENXML}/markup-compatibility/2006" xmlns:m="{OPENXML}/officeDocument/2006/math"'
)
RUBY_FIELD = r'EQ \* jc2 \* "Font:宋体" \* hps10 \o\ad(\s\up 9(róng),镕)'


def w(names, *content):
    """Nested elements, from the outside in."""
    xml = "".join(content)
    for name in reversed(names.split()):
        xml = f"<w:{name}>{xml}</w:{name}>"
    return xml


def run(text, properties=""):
    return w("r", w("rPr", properties), w("t", text))


def p(text, properties=""):
    return w("p", w("pPr", properties), run(text))


def setting(name, value):
    return f'<w:{name} w:val="{value}"/>'


def field(instruction, result=""):
    begin, separate, end = (
        w("r", f'<w:fldChar w:fldCharType="{kind}"/>') for kind in ("begin", "separate", "end")
    )
    halves = w("r instrText", instruction[:9]) + w("r instrText", instruction[9:])
    return begin + halves + (result and separate + run(result)) + end


def part(*content):
    return f"<w:part {NAMESPACES}>{''.join(content)}</w:part>"


def docx_parts(*body, **related):
    return office_parts("word/document.xml", part(w("body", *body)), **related)


def docx(*body, **related):
    return zipped(docx_parts(*body, **related))


@pytest.mark.parametrize("name", ["letterhead.docx", "letterhead.doc.gz", "letterhead.rtf.gz"])
def test_every_format_gives_headers_text_boxes_wordart_and_the_base_of_ruby(name):
    found = lines(sample(name))
    assert found[:5] == [
        *("青山市人民政府文件", "内部资料"),
        *("一、总体要求", "请联系王镕同志。", "水库安全检查"),
    ]
    assert sorted(found[5:-1]) == sorted(
        ["值班电话", "办理流程", "提交申请", "青山水库 1200", "防汛简报", "脚注的话"]
    )
    assert found[-1] == "市政府办公室印发"


@pytest.mark.parametrize(
    "middle",
    [
        w("r ruby", w("rt", run("róng")), w("rubyBase", run("镕"))),
        field(RUBY_FIELD),
        field(" MERGEFIELD name ", "镕"),
        *(w(wrapper, run("镕")) for wrapper in ("smartTag", "fldSimple", "ins", "hyperlink")),
        w("sdt sdtContent customXml", run("镕")),
        w("del r", w("delText", "荣"), "<w:tab/>") + w("moveFrom", run("荣")) + run("镕"),
        run("荣", "<w:vanish/>") + run("镕", setting("vanish", "0")),
        f"<mc:AlternateContent><mc:Choice>{run('镕')}</mc:Choice>"
        f"<mc:Fallback>{run('镕')}</mc:Fallback></mc:AlternateContent>",
    ],
    ids=range(11),
)
def test_a_phrase_is_whole_whatever_wraps_a_part_of_it(middle):
    assert lines(docx(w("p", run("请联系王"), middle, run("同志")))) == ["请联系王镕同志"]


@pytest.mark.parametrize(
    ("instruction", "text"),
    [
        (r" eq \o\ac(○,12) ", "12"),
        (r"EQ \o(\s\up 8(教育局),\s\do 3(财政局))", "教育局财政局"),
        (r'HYPERLINK "http://example.com/eq "', ""),
    ],
)
def test_only_an_eq_field_shows_its_instruction(instruction, text):
    assert shown_by(instruction) == text


def test_rows_and_cells_inside_content_controls_are_rows_and_cells():
    row = w("tr", w("tc", p("青山水库")), w("sdt sdtContent tc", p("1200")))
    assert lines(docx(w("tbl", row, w("sdt sdtContent", row)))) == ["青山水库 1200"] * 2


def test_breaks_and_fractions_keep_words_and_numbers_apart():
    half = "<m:f><m:num><m:t>1</m:t></m:num><m:den><m:t>2</m:t></m:den></m:f>"
    assert lines(docx(w("p", run("a"), w("r br"), run("b"), w("r tab"), half))) == ["a b 1/2"]


def test_smartart_charts_comments_and_inserted_html_are_read():
    labels = "<strCache><pt><v>东区</v></pt><pt><v>西区</v></pt></strCache>"
    body = docx(
        p("正文"),
        diagramData=part("<a:p><a:r><a:t>指挥部</a:t></a:r></a:p>"),
        chart=part(labels, labels),
        comments=part(w("comment", p("请核对"))),
        aFChunk="<html><meta charset=utf-8><p>网页导出的段落。",
    )
    assert lines(body) == ["正文", "网页导出的段落。", "指挥部", "东区 西区", "请核对"]


def test_a_footer_keeps_its_words_and_loses_its_page_number():
    number = w("p", run("教务处制 第"), field("PAGE", "1"), run("页"))
    footer = part(number, p("- 1 -"), p("教务处制"))
    assert lines(docx(p("正文"), footer=footer)) == ["正文", "教务处制"]


@pytest.mark.parametrize("kind", ["header", "styles", "numbering", "footnotes"])
def test_a_broken_side_part_leaves_the_body(kind):
    assert lines(docx(p("正文"), **{kind: "<broken"})) == ["正文"]


def test_headings_and_emphasis_come_through_styles():
    styles = part(
        f'<w:style w:styleId="1">{setting("name", "heading 1")}{w("rPr b")}</w:style>',
        f'<w:style w:styleId="own">{setting("basedOn", 1)}</w:style>',
        f'<w:style w:styleId="strong">{setting("basedOn", "strong")}{w("rPr b")}</w:style>',
    )
    body = w("p", run("务必", setting("rStyle", "strong")), run("按时", w("i")), run("报送"))
    blocks = read(docx(p("总则", setting("pStyle", "own")), body, styles=styles)).blocks
    assert [block[:3] for block in blocks] == [
        ("总则", Role.HEADING, ()),
        ("务必按时报送", Role.CONTENT, ("务必按时",)),
    ]


def test_numbered_paragraphs_have_the_labels_that_word_shows():
    def level(depth, spelling, pattern):
        settings = setting("start", 1) + setting("numFmt", spelling) + setting("lvlText", pattern)
        return f'<w:lvl w:ilvl="{depth}">{settings}</w:lvl>'

    def item(list_id, depth):
        return p("文", w("numPr", setting("ilvl", depth), setting("numId", list_id)))

    levels = level(0, "chineseCounting", "第%1条") + level(1, "lowerRoman", "(%2)")
    restart = f'<w:lvlOverride w:ilvl="0">{setting("startOverride", 11)}</w:lvlOverride>'
    numbering = part(
        f'<w:abstractNum w:abstractNumId="0">{levels}{level(2, "bullet", "o")}</w:abstractNum>',
        f'<w:num w:numId="1">{setting("abstractNumId", 0)}</w:num>',
        f'<w:num w:numId="2">{setting("abstractNumId", 0)}{restart}</w:num>',
    )
    items = [(1, 0), (1, 1), (1, 1), (1, 2), (1, 0), (1, 1), (0, 0), (2, 0), (2, 0)]
    assert lines(docx(*(item(*each) for each in items), numbering=numbering)) == [
        *("第一条 文", "(i) 文", "(ii) 文", "文", "第二条 文", "(i) 文", "文"),
        *("第十一条 文", "第十二条 文"),
    ]


def test_chinese_numerals():
    spelt = [numerals.chinese(number) for number in (10, 20, 105, 110, 1010, 120_000)]
    assert spelt == ["十", "二十", "一百零五", "一百一十", "一千零一十", "十二万"]


def test_a_docx_is_not_parsed_beyond_the_limit_of_text(monkeypatch):
    monkeypatch.setattr(reading, "MAX_TEXT", 5)
    assert lines(docx(p("正文") * 5000, "<broken")) == ["正文", "正文"]


def test_an_entity_cannot_read_a_local_file(tmp_path):
    (tmp_path / "private").write_text("private")
    doctype = f'<!DOCTYPE x [<!ENTITY file SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    body = office_parts("word/document.xml", doctype + part(w("p", run("正文&file;"), "&file;")))
    assert lines(zipped(body)) == ["正文"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_word_2003_xml_is_read(encoding):
    declared = {"gbk": "gb2312", "utf-8-sig": "utf-8"}.get(encoding, encoding)
    item = p("王镕", w("listPr", '<wx:t wx:val="一、"/>'))
    margins = w("sectPr", w("hdr", p("红头")), w("ftr", p("2")))
    xml = (
        f'<?xml version="1.0" encoding="{declared}"?><?mso-application progid="Word.Document"?>'
        '<w:wordDocument xmlns:w="http://schemas.microsoft.com/office/word/2003/wordml"'
        ' xmlns:wx="wx" xmlns:o="o"><o:DocumentProperties><o:Title>名单</o:Title>'
        f"</o:DocumentProperties><w:body><wx:sect>{item}{margins}</wx:sect></w:body>"
        "</w:wordDocument>"
    )
    page = read(xml.encode(encoding), "application/msword")
    assert (page.filetype, page.title, page.text) == ("doc", "名单", "红头\n一、 王镕")


def test_flat_opc_is_read():
    parts = docx_parts(p("正文"), header=part(p("红头")))
    del parts["[Content_Types].xml"]
    xml = "".join(
        f'<pkg:part pkg:name="/{name}"><pkg:xmlData>{content}</pkg:xmlData></pkg:part>'
        for name, content in parts.items()
    )
    page = read(
        '<?xml version="1.0"?>'
        f'<pkg:package xmlns:pkg="http://schemas.microsoft.com/office/2006/xmlPackage">{xml}'
        f'<pkg:part pkg:name="/word/a.png"><pkg:binaryData>{b64encode(PNG).decode()}'
        "</pkg:binaryData></pkg:part></pkg:package>".encode()
    )
    assert (page.filetype, page.text) == ("docx", "红头\n正文")


@pytest.mark.parametrize("fonts", ["", r"{\fonttbl{\f0\fcharset134 SimSun;}}\f0"])
def test_rtf_as_word_writes_it(fonts):
    def gbk(text):
        return "".join(rf"\'{byte:02x}" for byte in text.encode("gbk"))

    box = rf"\pard {gbk('值班')}\par"
    rtf = (
        rf"{{\rtf1\ansi\ansicpg936{fonts} A\par"
        rf"{{\headerr \pard {gbk('红头')} \}}\par}}{{\headerf {gbk('红头')} \}}\par}}"
        r"{\footerr {\field{\*\fldinst PAGE}{\fldrslt 3}}\par}"
        rf"\pard {gbk('水库')}{{\shp{{\*\shpinst{{\shptxt {box}}}}}"
        rf"{{\shprslt{{\*\do\dptxbx{{\dptxbxtext {box}}}}}}}}}{gbk('检查')}\par}}"
    )
    assert lines(rtf.encode()) == ["红头 }", "A", "水库检查", "值班"]
