import pytest

from seospider.core.errors import InputError
from seospider.core.personal_data import Mask, NumberKind, find_numbers
from tests.numbers import CARD, ID, ID_WITH_X, LONG_CARD, VISA, card, in_groups, resident_id

EVERY_KIND = tuple(NumberKind)
FULL_WIDTH = str.maketrans("0123456789X", "０１２３４５６７８９Ｘ")


def kinds_in(text):
    return [number.kind for number in find_numbers(text, EVERY_KIND)]


@pytest.mark.parametrize(
    ("written", "masked"),
    [
        ("11010519491231002X", "110*************2x"),  # the example in GB 11643
        ("11010519491231002x", "110*************2x"),
        ("11010519491231002X".translate(FULL_WIDTH), "110*************2x"),
        ("110105 19491231 002X", "110*************2x"),
        ("1101 0519 4912 3100 2X", "110*************2x"),
        ("11010519491231002\nX", "110*************2x"),
        ("1101051949\n1231002X", "110*************2x"),
        ("4111–1111–1111–1111", "4111********1111"),
        ("4111111111111111", "4111********1111"),
        ("4111-1111-1111-1111", "4111********1111"),
        (in_groups(LONG_CARD), f"6217***********{LONG_CARD[-4:]}"),
        ("13812345678", "138****5678"),
        ("8613812345678", "138****5678"),
        ("138 1234 5678", "138****5678"),
    ],
)
@pytest.mark.parametrize(
    "around", ["{}", "张三{}，李四", "ID:{} 300", "卡号\n1.{}", "12/{}", "7 {} 2024"]
)
def test_a_number_is_masked_however_it_is_written(written, masked, around):
    assert Mask(EVERY_KIND).over(around.format(written)) == around.format(masked)


@pytest.mark.parametrize(
    "text",
    [
        ID[:-1] + str((int(ID[-1]) + 1) % 10),
        resident_id("11010119901307123"),  # no such month
        resident_id("99010119900307123"),  # no such province
        CARD[:-1] + str((int(CARD[-1]) + 1) % 10),
        card("202403051200001"),  # no issuer's
        resident_id("11010120240307123") + "01",  # an order's
        card("10335120260500010"),  # a diploma's
        "\n".join(["项目编号", *(f"44010620260000{n:02}" for n in range(30))]),
        "\n".join([*(f"44010620260000{n:02}" for n in range(30)), "考试费请汇款至指定账户"]),
        ID[:17],
        f"订单 {ID[:17]}，已发货",
        f"1{CARD}",
        f"https://weibo.example/1/{VISA}",
        f"0.{VISA}",
        f"一月 二月 三月 四月\n{in_groups(VISA)}",
        f"账户余额\n{'一月 二月 ' * 9}\n{in_groups(VISA)}",
        "12012345678",
    ],
)
def test_other_numbers_are_left_alone(text):
    assert kinds_in(text) == []


@pytest.mark.parametrize(
    "text",
    [
        f"公示\n招商银行储蓄卡 {in_groups(CARD)}",
        f"公示\n收款人：王明 借记卡：{in_groups(CARD)}",
        f"姓名 卡号\n{'王明 现金 ' * 9}\n李华 {in_groups(card('955880431805805603'))}",
        f"公示\n卡号：{LONG_CARD[:6]} {in_groups(LONG_CARD[6:])}",
        f"户名/卡号：Wang Ming/{LONG_CARD}",
        f"公示\n姓名 一卡通\n李华 {LONG_CARD[:10]}\n{LONG_CARD[10:]}",
        f"公示\n银行卡号 {' '.join(LONG_CARD)}",
        f"公示\n{card('955100431805805603')}",
        f"{CARD} X光检查费",
        "\n".join(["名单", CARD, *(card(f"{CARD[:13]}{n}0")[:-1] for n in range(9))]),
    ],
)
def test_a_card_is_known_by_the_words_and_the_numbers_around_it(text):
    assert kinds_in(text) == ["card"]


@pytest.mark.parametrize("number", [ID, ID_WITH_X])
def test_an_id_is_found_with_each_digit_in_a_box(number):
    assert Mask().over(f"身份证号 {' '.join(number)}") == Mask().over(f"身份证号 {number}")


@pytest.mark.parametrize("summary", ["张三 卡号 {}", "公示\n张三 卡号 {}……\n更多", "卡号{}..."])
@pytest.mark.parametrize("most", [ID[:17], ID[:14], LONG_CARD[:18]])
def test_a_number_that_a_summary_cuts_short_is_masked(summary, most):
    masked = most[:3] + "*" * (len(most) - 4) + most[-1]
    assert Mask().over(summary.format(most)) == summary.format(masked)


def test_numbers_side_by_side_are_each_found():
    row = f"卡号\n1 {ID} {ID_WITH_X} {in_groups(CARD)} 13812345678 {CARD}"
    assert kinds_in(row) == ["id", "id", "card", "mobile", "card"]


def test_a_public_number_is_known_however_either_is_written():
    mask = Mask.configured_by({"PUBLIC_NUMBERS": [in_groups(CARD), int(LONG_CARD)]})
    text = f"{CARD}，{in_groups(LONG_CARD)}，"
    assert mask.over(text + VISA) == f"{text}4111********1111"


@pytest.mark.parametrize("given", [CARD, ["6222"], ["学费账户"]])
def test_a_mistake_in_the_public_numbers_is_named(given):
    with pytest.raises(InputError, match="PUBLIC_NUMBERS"):
        Mask.configured_by({"PUBLIC_NUMBERS": given})


def test_an_id_is_found_between_cells_that_have_run_together():
    assert Mask().over(f"张三1{ID}500") == f"张三1110*************{ID[-2:]}500"
    assert Mask().covers(f"1{ID}500")
