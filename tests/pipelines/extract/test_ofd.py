import random

import pytest

from seospider.pipelines.extract import reading
from seospider.pipelines.extract.files import ofd
from seospider.pipelines.extract.reading import UnreadableError
from tests.pipelines.extract.samples import NOTICE, PARAGRAPH, PNG, lines, read, sample, zipped
from tests.sites import Reply, html

SIZE, LEADING = 5, 10  # mm
PRINTED = [PARAGRAPH[start : start + 20] for start in range(0, len(PARAGRAPH), 20)]


def xml(root, *content, attributes=""):
    return f'<{root} xmlns="http://www.ofdspec.org/2016" {attributes}>{"".join(content)}</{root}>'


def text(words, x=0, y=0, attributes="", steps=""):
    return (
        f'<TextObject Boundary="{x} {y} 200 6" Size="{SIZE}" {attributes}>'
        f'<TextCode X="0" Y="{SIZE}" {steps}>{words}</TextCode></TextObject>'
    )


def by_line(printed, x=0):
    return [text(line, x, 50 + LEADING * row) for row, line in enumerate(printed)]


def by_character(printed):
    return [
        text(character, SIZE * column, 50 + LEADING * row + column % 2 / 10)
        for row, line in enumerate(printed)
        for column, character in enumerate(line)
    ]


def page(*objects, head=""):
    return xml("Page", head, "<Content><Layer>", *objects, "</Layer></Content>")


def parts(*pages, common="", indexes=""):
    """The pages are stored in the reverse of their order."""
    paths = [f"Pages/Page_{len(pages) - number}/Content.xml" for number in range(len(pages))]
    listed = "".join(f'<Page BaseLoc="{path}"/>' for path in paths)
    return {
        "OFD.xml": xml(
            "OFD",
            "<DocBody><DocInfo><Title>防汛通知</Title></DocInfo>"
            "<DocRoot>Doc_0/Document.xml</DocRoot></DocBody>",
        ),
        "Doc_0/Document.xml": xml(
            "Document", f"<CommonData>{common}</CommonData><Pages>{listed}</Pages>{indexes}"
        ),
        **dict(sorted(zip((f"Doc_0/{path}" for path in paths), pages, strict=True))),
    }


def lines_of(*objects):
    return lines(zipped(parts(page(*objects))))


def annotated(*annotations):
    return {
        "Doc_0/Annots/All.xml": xml("Annotations", "<Page><FileLoc>P/1.xml</FileLoc></Page>"),
        "Doc_0/Annots/P/1.xml": xml("PageAnnot", *annotations),
    }


@pytest.mark.parametrize("drawn", [by_line, by_character])
@pytest.mark.parametrize("shuffled", [False, True])
def test_a_sentence_is_whole_across_lines_and_pages(drawn, shuffled):
    pages = [[*drawn(PRINTED[:2]), text("— 1 —", 90, 280)], drawn([*PRINTED[2:], "特此通知"])]
    if shuffled:
        pages = [random.Random(1).sample(objects, len(objects)) for objects in pages]
    found = read(zipped(parts(*(page(*objects) for objects in pages))))
    assert (found.filetype, found.title) == ("ofd", "防汛通知")
    assert found.text == f"{PARAGRAPH}\n特此通知"


def test_one_text_code_may_hold_several_lines_or_cells():
    wrapped = text("甲乙丙丁", steps='DeltaX="5 -5 5" DeltaY="0 10 0"')
    cells = text("1200350", y=30, steps='DeltaX="g 3 2.5 40 g 2 2.5"')
    assert lines_of(wrapped, cells, text("完", y=50)) == ["甲乙", "丙丁", "1200 350", "完"]


def test_gaps_make_spaces_between_words_but_not_within_them():
    words = [text("Dam", 0), text("age", 10.5), text("report", 20), text("第", 36), text("7", 42)]
    assert lines_of(*words, text(r"a\0020b¤ D:\2024", y=20)) == ["Damage report第7", r"a b D:\2024"]


def test_columns_are_read_in_turn_and_tables_by_row():
    assert lines_of(*by_line(PRINTED[:2]), *by_line(PRINTED[2:], x=110)) == [PARAGRAPH]
    cells = [text("水库"), text("库容", 50), text("青山", 0, 10), text("1200", 50, 10)]
    assert lines_of(*cells) == ["水库 库容", "青山 1200"]


def test_text_that_is_drawn_twice_for_bold_or_is_invisible_adds_nothing():
    hidden = text("草稿", y=20, attributes='Visible="false"')
    assert lines_of(text("天"), text("天", 0.1), text("天", 5), hidden) == ["天天"]


def test_turned_text_is_read_in_its_own_direction():
    turned = [text(each, 9, 99 - 5 * n, 'CTM="0 -1 1 0 0 0"') for n, each in enumerate("横排表格")]
    downwards = text("竖排文字", 150, steps='DeltaY="g 3 5"')
    assert lines_of(*turned, downwards) == ["竖排文字", "横排表格"]


def test_blocks_and_composite_objects_are_drawn_in_their_places():
    composite = '<CompositeObject ResourceID="9" Boundary="10 0 9 9" CTM="0.5 0 0 0.5 0 0"/>'
    nested = f"<PageBlock><PageBlock>{text('水库')}</PageBlock></PageBlock>"
    first = page(composite, nested, text("检查", 20), head="<PageRes>Res.xml</PageRes>")
    doubled = text("安全", attributes='CTM="2 0 0 2 0 0"')
    unit = f'<CompositeGraphicUnit ID="9"><Content>{doubled}</Content></CompositeGraphicUnit>'
    resources = {"Doc_0/Pages/Page_1/Res.xml": xml("Res", unit)}
    assert lines(zipped(parts(first) | resources)) == ["水库安全检查"]


def test_a_template_is_read_in_its_place():
    use = '<Template TemplateID="2"/>'
    first = page(text("7号", 25, 20), *by_line(PRINTED[:2]), head=use)
    body = parts(
        first,
        page(*by_line(PRINTED[2:])),
        common='<TemplatePage ID="2" BaseLoc="Tpls/Content.xml"/>',
    )
    body["Doc_0/Tpls/Content.xml"] = page(text("青山市人民政府文件"), text("发文字号：", 0, 20))
    assert lines(zipped(body)) == ["青山市人民政府文件", "发文字号：7号", PARAGRAPH]


def test_a_template_on_every_page_comes_once_and_splits_no_sentence():
    use = '<Template TemplateID="2"/>'
    pages = (page(*by_line(printed), head=use) for printed in (PRINTED[:2], PRINTED[2:]))
    body = parts(*pages, common='<TemplatePage ID="2" BaseLoc="T.xml"/>')
    body["Doc_0/T.xml"] = page(text("政府公报"), text("办公室印发", y=280))
    assert lines(zipped(body)) == ["政府公报", "办公室印发", PARAGRAPH]


def test_annotations_and_attachments_follow_the_pages():
    stamp = f'<Annot><Appearance Boundary="9 9 9 9">{text("已归档")}</Appearance></Annot>'
    hidden = f'<Annot Visible="false"><Appearance>{text("草稿")}</Appearance></Annot>'
    indexes = "<Annotations>Annots/All.xml</Annotations><Attachments>A/All.xml</Attachments>"
    attachment = '<Attachment Name="附件一"><FileLoc>1.docx</FileLoc></Attachment>'
    body = {
        **parts(page(text("正文")), indexes=indexes),
        **annotated(stamp, stamp, hidden, "<Annot><Remark>请阅</Remark></Annot>"),
        "Doc_0/A/All.xml": xml("Attachments", attachment),
        "Doc_0/A/1.docx": sample("notice.docx"),
    }
    assert lines(zipped(body)) == ["正文", "已归档", "请阅", "附件一.docx", "防汛工作通知", *NOTICE]


@pytest.mark.parametrize(
    "path", ["P/1.xml", "/Doc_1/P/1.xml", "Doc_1/P/1.xml", r".\p\1.XML", "../DOC_1/P/1.xml"]
)
def test_a_second_document_is_found_under_any_prefix_and_spelling_of_its_paths(path):
    body = parts(page(text("正文")))
    second = "<DocBody><DocRoot>/Doc_1/Document.xml</DocRoot></DocBody></OFD>"
    body["OFD.xml"] = body["OFD.xml"].replace("</OFD>", second)
    body["Doc_1/Document.xml"] = (
        '<o:Document xmlns:o="http://www.ofdspec.org">'
        f'<o:Pages><o:Page BaseLoc="{path}"/></o:Pages></o:Document>'
    )
    body["Doc_1/P/1.xml"] = page(text("附件"))
    assert lines(zipped(body)) == ["正文", "附件"]


def test_a_broken_page_costs_only_its_own_text():
    assert lines(zipped(parts(page(text("甲")), "<broken", page(text("丙"))))) == ["甲", "丙"]


@pytest.mark.parametrize(
    ("more", "reason"), [({}, "damaged"), ({"Encryptions.xml": ""}, "encrypted")]
)
def test_a_file_without_a_readable_page_says_why(more, reason):
    with pytest.raises(UnreadableError, match=f"^{reason}"):
        read(zipped(parts(b"\x93\x01") | more))


def scan(*pages):
    media = (
        f'<MultiMedia ID="{n}"><MediaFile>{name}</MediaFile></MultiMedia>'
        for n, name in enumerate(["0.png", "/Doc_0/Res/1.png", "lost.png"])
    )
    common, indexes = (
        "<DocumentRes>R.xml</DocumentRes>",
        "<Annotations>Annots/All.xml</Annotations>",
    )
    return zipped(
        {
            **parts(*pages, common=common, indexes=indexes),
            **annotated(f"<Annot><Appearance>{text('水印')}</Appearance></Annot>"),
            "Doc_0/R.xml": xml("Res", *media, attributes='BaseLoc="Res"'),
            "Doc_0/Res/0.png": PNG + b"0",
            "Doc_0/Res/1.png": PNG + b"1",
        }
    )


def picture(number):
    return f'<ImageObject ResourceID="{number}"/>'


def test_pictures_under_a_watermark_are_a_scan():
    with pytest.raises(UnreadableError, match=r"^scanned"):
        read(scan(page(picture(0))))


def test_the_pictures_of_pages_without_text_come_in_order():
    sealed = page(text("正文"), picture(0))
    body = scan(page(picture(1)), sealed, page(picture(2)), page(picture(0), text(" ")))
    assert list(ofd.pictures(body)) == [PNG + b"1", PNG + b"0"]
    assert lines(body) == ["正文", "水印"]


def test_pages_beyond_the_limit_of_text_are_not_opened(monkeypatch):
    opened, unpack = [], reading.Package.read
    monkeypatch.setattr(
        reading.Package, "read", lambda *each: opened.append(each[1]) or unpack(*each)
    )
    monkeypatch.setattr(reading, "MAX_TEXT", 10)
    read(zipped(parts(*[page(*by_line(PRINTED))] * 9)))
    assert sum("Pages/" in path for path in opened) == 2


def test_a_crawl_finds_a_sentence_that_crosses_pages_also_inside_a_zip(cli, serve, found):
    body = zipped(parts(page(*by_character(PRINTED[:2])), page(*by_line(PRINTED[2:]))))
    links = [("/download.jsp?id=1", "正文"), ("/download.jsp?id=2", "全部附件")]
    site = serve(
        {
            "/": html("首页", links=links),
            "/download.jsp?id=1": Reply(body),
            "/download.jsp?id=2": Reply(
                zipped({"通知.ofd": body, "表.xlsx": sample("shown.xlsx")})
            ),
        }
    )
    assert cli.crawl(site.url).stderr == ""
    assert found(f'"{PARAGRAPH[15:50]}" filetype:ofd') == [f"{site.url}download.jsp?id=1"]
    assert found(f'"{PARAGRAPH[15:50]}" "12.5%" filetype:zip') == [f"{site.url}download.jsp?id=2"]
