"""A long number is masked for its label, whether or not it checks."""

import pytest

from seospider.core.personal_data import Mask
from seospider.pipelines.extract.files.excel.number_formats import shown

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
