"""A file's title, from the names that it goes by."""

from urllib.parse import quote

import pytest

from seospider import SearchEngine
from seospider.core.file_titles import agreed_title
from seospider.core.page import Page, TextBlock
from seospider.indexer.context import title_from_links
from tests.sites import Reply, html

SENTENCE = "请各单位于月底前报送材料。"


@pytest.mark.parametrize(
    ("link", "name", "lines", "saved_as", "title"),
    [
        ("机械设计", "", ["《机械设计》教学大纲"], "《流体力学》教学大纲", "《机械设计》教学大纲"),
        ("", "", ["附件1", "2024年报名表"], "2023年报名表", "2024年报名表"),
        ("2024年报名表.docx", "", [], "2023年报名表", "2024年报名表.docx"),
        ("附件1.docx(25KB)", "", [], "报名表", "报名表"),
        ("", "a8f3k2.pdf", ["青岚大学文件", "关于放假的通知"], "关于放假的通知", "关于放假的通知"),
        ("下载中心", "请假条.doc", ["学生请假条"], "", "学生请假条"),
        ("关于做好防汛工...", "", ["关于做好防汛工作的通知"], "", "关于做好防汛工作的通知"),
        ("", "校历.xls", [], "", "校历"),
        ("", "Notice.pdf", ["NOTICE"], "Minutes", "Notice"),
        ("", "", ["各学院、各单位："], "报送通知", "报送通知"),
        ("", "a8f3k2.pdf", [], "", ""),
        ("", "", ["青岚学院2024年度", "优秀教师推荐表"], "", "青岚学院2024年度优秀教师推荐表"),
        ("", "", ["优秀教师推荐表", "填表指南"], "", "优秀教师推荐表"),
    ],
)
def test_the_name_that_the_others_confirm_is_the_title(link, name, lines, saved_as, title):
    file = Page(saved_as, tuple(map(TextBlock, [*lines, SENTENCE])), filetype="docx")
    assert agreed_title(file, link, name)[0] == title


def test_the_name_that_a_file_is_served_under_is_its_title(cli, serve, folder):
    name = "研究生请假申请表"
    escaped, raw = quote(name), name.encode("gbk").decode("latin-1")
    forms = [
        f"filename=form.txt; filename*=UTF-8''{escaped}.txt",
        f"filename={escaped}.txt",
        f'filename="{raw}.txt"',
        f"filename={raw}.txt",
        f'fileName="{name.encode().decode("latin-1")}.txt"',
        'filename="=?UTF-8?B?56CU56m255Sf6K+35YGH55Sz6K+36KGo?="',
    ]
    files = {
        f"/get?id={n}": Reply(
            f"第{n}号：{SENTENCE}".encode(),
            headers={"Content-Type": "text/plain", "Content-Disposition": f"attachment;{form}"},
        )
        for n, form in enumerate(forms)
    }
    site = serve(files | {"/": html("首页", links=[(path, "点击下载") for path in files])})

    def titles():
        with SearchEngine(folder.path) as engine:
            return [hit.title for hit in engine.search("filetype:txt").hits]

    cli.crawl(site.url)
    assert titles() == [name] * len(forms)
    cli.run("reindex")
    assert titles() == [name] * len(forms)


@pytest.mark.parametrize("text", ["详见附件", "请点击此处查看", "查看原文", "立即下载", "Word版"])
def test_a_link_that_only_says_what_to_do_gives_no_title(text):
    assert title_from_links("http://a.cn/1.docx", [text]) == ""
