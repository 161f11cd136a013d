"""A long number is masked for its label, whether or not it checks."""

import pytest

from seospider.audit.checks.compliance import personal_data
from seospider.core.personal_data import Mask
from seospider.indexer.documents import to_document
from seospider.pipelines.extract.files.excel.number_formats import shown
from seospider.pipelines.extract.reading import read
from seospider.search.masking import masked_document

OLD_ID, OTHER_ID = "120101900307123", "120101850921456"
ORDER = "202403051200001234"
UNCHECKED = [
    OLD_ID,
    "120101199003071000",
    shown(120101199003071234.0, "General"),
    shown(120101199003071234.0, "#,##0"),
    "1.20101E+17",
    "1.20101199003071e+17",
    "931586199003070021",
    "93158619900307002X",
    "120101 900307 123",
    "9900 1234 5678 9012 345",
    "１２０１０１９００３０７１２３",
]


@pytest.mark.parametrize("number", UNCHECKED)
@pytest.mark.parametrize(
    "text",
    [
        "身份证号：{}。",
        "张三（身份证号码为{}）的申请",
        "**银行卡号**: {}",
        "ID No. {}",
        "收款人：张三，开户行：工商银行，账号：{}",
        "姓名 身份证号 备注\n1 无\n王五 — 学号待定\n张三 {}",
        "身 份 证 号\n{}",
        "身份证号或学号 {}",
        f"身份证号：{OTHER_ID}、{{}}",
        f"序号 姓名 身份证号 学号 1 张三 {OTHER_ID} 20240001 2 李四 {{}} 20240002",
        "姓名 卡号 金额\n" + "王五 无 100\n" * 40 + "注：以下为补发。\n文学院\n张三 {} 家庭困难。",
        "姓 名 身份证号 学号\n张三 {}",
        "姓名 学号 证件号码 电话\n张三 {} 13800138000",
        "姓名\n身份证号\n学号\n张三\n{}\n20240001",
        "| 姓名 | 身份证号 |\n| --- | --- |\n| 张三 | {} |",
        "姓名,身份证号,金额\n张三,{},五百",
    ],
)
def test_a_number_is_masked_for_its_label(text, number):
    before, after = text.replace(OTHER_ID, "120**********56").split("{}")
    masked = Mask().over(text.format(number))
    assert masked.startswith(before)
    assert masked.endswith(after)
    assert sum(map(str.isdecimal, masked[len(before) : len(masked) - len(after)])) <= 8


@pytest.mark.parametrize(
    "text",
    [
        f"订单 {ORDER}",
        f"收款人：青岚大学，开户行：工商银行，账号：{ORDER}",
        f"姓名：张三，登录账号：{ORDER}",
        f"一、携带身份证\n二、复试名单\n{ORDER} 张三 388",
        f"姓名 身份证号后四位 准考证号 备注\n张三 1234 {ORDER}",
        f"考生编号 姓名 身份证号 成绩 备注\n{ORDER} 张三 120101****1234 388",
        f"身份证号：{OLD_ID}，订单号：{ORDER}",
        f"请核对身份证号。您的凭据是 {ORDER}",
        f"请带身份证，凭订单号 {ORDER} 领取",
        f"姓名 身份证号 凭据 备注\n张三 {OLD_ID} {ORDER}",
        f"姓名 凭据 身份证号\n张三 {ORDER} {OLD_ID}",
        f"姓名 凭据 身份证号\n张三 {ORDER} 1201**********1234",
        f"| 姓名 | 身份证号 | 凭据 |\n| --- | --- | --- |\n| 张三 | {OLD_ID} | {ORDER} |",
        f"姓名 身份证号\n张三 {OLD_ID}\n项目 项目编号\n水库 {ORDER}",
        f"姓名 身份证号\n张三 {OLD_ID}\n本公示的凭据是{ORDER}，请留存。",
    ],
)
def test_an_ordinary_number_beside_one_is_left_alone(text):
    assert Mask().over(text) == text.replace(OLD_ID, "120**********23")


def test_a_number_with_a_label_is_masked_wherever_else_it_stands():
    assert OLD_ID not in Mask().over(f"{OLD_ID}号公告。\n身份证号：{OLD_ID}")


def test_a_public_number_is_shown_after_its_label():
    text = f"卡号：{ORDER}"
    assert Mask.configured_by({"PUBLIC_NUMBERS": [ORDER]}).over(text) == text


@pytest.mark.parametrize("number", ["990012 3456 7890 12345", "120 101 19900307 1000"])
def test_any_grouping_is_one_number_straight_after_its_label(number):
    assert sum(map(str.isdecimal, Mask().over(f"卡号：{number}"))) == 8


def table(*rows):
    return "<table>" + "".join(f"<tr><td>{row.replace('|', '<td>')}" for row in rows) + "</table>"


def shown_and_audited(markup):
    """The text that the public is shown, and whether the audit reports a number."""
    html = f"<h1>公示</h1><div><p>现将有关情况公示如下，如有异议请向办公室反映。</p>{markup}</div>"
    page = read(html.encode(), "http://a.cn/1", "text/html")
    document = masked_document(to_document(1, "http://a.cn/1", page, ()), Mask())
    return document.text, bool([*personal_data(page, None, Mask())])


@pytest.mark.parametrize("number", [OLD_ID, "9900 1234 5678 9012", "120 101 19900307 1000"])
@pytest.mark.parametrize(
    "markup",
    [
        table("姓名|身份<br>证号|金额", "张三|{}|500"),
        table("姓名|<p>银行</p><p>账号</p>|金额", "张三|{}|500"),
        table("姓名|开户行|账号|金额", "张三|工商银行|{}|500"),
        table("姓名|身份证号|事迹", "李四|无|" + "<p>学习努力。</p>" * 4, "张三|{}|500"),
        table("姓名|身份证号|备注", "王五|—|学号待定", "以下按学号排序", "张三|{}|500"),
        table("姓名|身份证号|金额") + table("张三|{}|500"),
        table("姓名|张三|性别|男", "身份<br>证号|{}|500|元"),
        table("收款人|张三", "开户行|工商银行", "账号|{}|500"),
    ],
    ids=range(8),
)
def test_a_number_in_a_table_is_masked_for_its_header(markup, number):
    text, is_reported = shown_and_audited(markup.format(number))
    assert "*******" in text
    assert "500" in text
    assert is_reported


def test_a_number_with_a_cell_for_each_digit_is_masked():
    text, _ = shown_and_audited(table("姓名|张三", "身份证号|" + "|".join(OLD_ID)))
    assert "120**********23" in text


@pytest.mark.parametrize(
    "markup",
    [
        "<p>三、考生凭身份证、准考证入场</p>" + table("序号|考生编号|姓名", "1|{}|张三"),
        "<p>请核对身份证号</p>" + table("姓名|凭据", "张三|{}"),
        table("姓名|身份证后四位|准考证号|备注", "张三|1234|{}|"),
        table("姓名|身份证号|考生编号|成绩|备注", "张三|120101****1234|{}|388|"),
        table("姓名|身份证号|考生编号", "张三||{}"),
        table("姓名|证件类型|考生编号", "张三|身份证|{}"),
        table("姓名|身份证号", "张三|无") + table("姓名|凭据", "张三|{}"),
        table("姓名|身份证号", "张三|无", "项目|项目编号", "水库|{}"),
        table("单位|开户行|账号", "青岚大学|工商银行|{}"),
    ],
    ids=range(9),
)
def test_a_number_in_another_column_is_left_alone(markup):
    text, is_reported = shown_and_audited(markup.format(ORDER))
    assert ORDER in text
    assert not is_reported
