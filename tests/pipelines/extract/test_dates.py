from datetime import datetime

import pytest

from seospider import extract
from tests.sites import prose

DAY = datetime(2024, 5, 20)


def published(byline="", head="", after="", url="http://a.cn/1.html"):
    body = f"<p>{prose(1)}</p><p>{prose(2)}</p>"
    html = f"<title>开放通知</title>{head}<div><h1>开放通知</h1><p>{byline}</p>{body}</div>{after}"
    return extract(html, url).published


@pytest.mark.parametrize(
    "byline",
    [
        "二〇二四年五月二十日",
        "二○二四年五月廿日",
        "２０２４年５月２０日",
        "发布时间：20240520",
        "中華民國113年5月20日",
        "民國一百一十三年五月二十日",
        "發布日期：113-05-20",
        "發布日期：1130520",
        "Mon May 20 00:00:00 CST 2024",
        "20/05/2024",
        "20 May 2024",
    ],
)
def test_forms_of_a_byline(byline):
    assert published(byline) == DAY


@pytest.mark.parametrize("name", ["PubDate", "dc.date", "DCTERMS.issued", "citation_date"])
def test_metas(name):
    assert published(head=f'<meta name="{name}" content="2024-05-20">') == DAY


def test_the_day_comes_first_in_hong_kong_and_elsewhere_is_not_guessed():
    assert published("03/05/2024", url="http://a.edu.hk/1.html") == datetime(2024, 5, 3)
    assert published("03/05/2024") is None


@pytest.mark.parametrize("byline", ["编号：20240520", "版本 110.5.2", "2024-13-20"])
def test_other_numbers_are_no_dates(byline):
    assert published(byline) is None


@pytest.mark.parametrize(("byline", "expected"), [("2024-05-20", DAY), ("", None)])
@pytest.mark.parametrize("comments", ['<div class="comments">', "<div><h3>网友评论</h3>"])
def test_a_comment_never_dates_the_page(comments, byline, expected):
    after = f"{comments}<p>游客 发表于 2025-01-02</p><p>很好</p></div>"
    assert published(byline, after=after) == expected


def test_a_credited_date_at_the_foot_comes_before_that_of_an_event():
    assert published("报告时间：2024-11-15 14:00", after="日期：2024-05-20 来源：物理系") == DAY
