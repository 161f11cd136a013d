import pytest

from seospider.pipelines.extract.files.page_numbers import without_page_number
from seospider.pipelines.extract.files.paragraphs import paragraphs

FIRST, SECOND, LAST = (
    "各区县要在汛期到来之前完成水库和堤防的",
    "安全检查，发现隐患的应当立即整改并书面",
    "报送办公室。",
)
WHOLE = FIRST + SECOND + LAST


def joined(*pages):
    return [block.text for block in paragraphs(pages)]


def test_a_sentence_runs_over_page_numbers_and_blank_pages():
    assert joined([FIRST, "— 1 —"], [], [" "], ["第 2 页 共 2 页", SECOND, LAST]) == [WHOLE]


def test_running_headers_and_footers_come_once_and_split_nothing():
    pages = [
        ["青山市政府公报", line, f"办公室印发 第{number}页"]
        for number, line in enumerate([FIRST, SECOND, LAST], 1)
    ]
    assert joined(*pages) == ["青山市政府公报", "办公室印发", WHOLE]


def test_a_long_header_is_still_known_on_a_page_of_short_lines():
    header = "青山市人民政府公报二〇二四年"
    assert joined([header, FIRST, SECOND], [header, LAST]) == [header, WHOLE]


def test_a_header_that_starts_on_the_second_page_splits_nothing():
    assert joined([FIRST], ["政府公报", SECOND], ["政府公报", LAST]) == ["政府公报", WHOLE]


def test_pages_that_say_the_same_keep_their_paragraphs():
    assert joined([FIRST, SECOND, LAST], [FIRST, SECOND, LAST]) == [WHOLE, WHOLE]


def test_only_one_number_at_the_foot_is_the_page_number():
    assert joined(["库容", "1200", "3"]) == ["库容", "1200"]


@pytest.mark.parametrize("line", ["7", "- 7 -", "—  —", "第 页", "共9页，第7页", "Page 7 of 9"])
def test_a_page_number_says_nothing(line):
    assert without_page_number(" ".join(line.split())) == ""


@pytest.mark.parametrize("line", ["青政发〔2024〕7号", "电话 0571-8888-1234", "2024年 第7期"])
def test_other_numbers_stay(line):
    assert without_page_number(line) == line
