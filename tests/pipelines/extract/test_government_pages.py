"""The metas of the standard for government sites, and the table at the head of a document."""

from datetime import datetime

import pytest

from seospider import extract
from tests.sites import prose

URL = "http://a.cn/zwgk/1.html"
TITLE = "青岚市人民政府关于印发养老服务办法的通知"
BODY = f"<div><p>{prose(1)}</p><p>{prose(2)}</p></div>"
FIELDS = {
    "索引号": "001/2024-7",
    "发文机关": "青岚市人民政府",
    "发文字号": "青政发〔2024〕7号",
    "成文日期": "2024-04-01",
}
CELLS = [f"<td>{name}</td><td>{value}</td>" for name, value in FIELDS.items()]
HEADS = [
    f"<table><tr>{CELLS[0]}{CELLS[1]}</tr><tr>{CELLS[2]}{CELLS[3]}</tr></table>",
    "<table><tr><th>{}<tr><td>{}</table>".format("<th>".join(FIELDS), "<td>".join(FIELDS.values())),
    "<ul>{}</ul>".format("".join(f"<li><b>{' '.join(n)}：</b>{v}" for n, v in FIELDS.items())),
    "<dl>{}</dl>".format("".join(f"<dt>{n}：</dt><dd>{v}</dd>" for n, v in FIELDS.items())),
]


def test_the_metas_outrank_guesses():
    metas = {
        "ArticleTitle": TITLE,
        "PubDate": "2024-05-20 09:30",
        "ColumnName": "政府文件",
        "ContentSource": "市政府办公室",
        "SiteName": "青岚市人民政府",
    }
    head = "".join(f'<meta name="{name}" content="{value}">' for name, value in metas.items())
    page = extract(f"<title>政府信息公开</title>{head}<h1>政府信息公开</h1>{HEADS[0]}{BODY}", URL)
    assert (page.title, page.published) == (TITLE, datetime(2024, 5, 20, 9, 30))
    assert (page.column, page.source, page.site_name) == tuple(metas.values())[2:]


@pytest.mark.parametrize("head", HEADS)
def test_the_table_at_the_head_gives_fields_and_is_not_text(head):
    page = extract(f"<title>{TITLE}</title>{head}<h1>{TITLE}</h1>{BODY}", URL)
    assert (dict(page.fields), page.text.split()) == (FIELDS, [prose(1), prose(2)])


def test_a_table_of_documents_is_text_and_gives_no_fields():
    table = """<table><tr><td>序号</td><td>文号</td><td>名称</td></tr>
        <tr><td>1</td><td>青政发〔2020〕3号</td><td>停车收费办法</td></tr></table>"""
    page = extract(f"<title>{TITLE}</title><h1>{TITLE}</h1><div>{BODY}{table}</div>", URL)
    assert page.fields == () and "青政发〔2020〕3号" in page.text


def test_the_title_in_the_table_replaces_the_sites_name():
    head = f"<table><tr>{CELLS[0]}</tr><tr><td>标题</td><td>{TITLE}</td></tr></table>"
    assert extract(f"<title>青岚市人民政府</title>{head}{BODY}", URL).title == TITLE
