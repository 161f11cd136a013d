"""What kind of page each is, and what that does for a search."""

from datetime import datetime

import pytest

from seospider import InputError, SearchEngine
from seospider.core.page import PageType
from tests.indexer.stored import article, save
from tests.sites import prose

DAY = datetime(2024, 5, 1)
GUIDE, NEWS, TENDER = (f"http://a.cn/{name}/1.html" for name in ("guide", "news", "tender"))


@pytest.fixture
def engine(folder, backend):
    save(
        folder,
        {
            GUIDE: article(f"班车每天七点发车。{prose(1)}", title="出行指南"),
            NEWS: article(
                f"班车司机参加了会议。{prose(2)}",
                title="后勤集团召开班车安全工作座谈会",
                published=DAY,
            ),
            TENDER: article(
                f"采购班车两辆。{prose(3)}", title="班车采购项目招标公告", published=DAY
            ),
        },
    )
    with SearchEngine(folder.path) as engine:
        yield engine


@pytest.mark.parametrize(
    ("title", "more", "category"),
    [
        ("居住证办理流程", {}, "service"),
        ("关于2024年寒假安排的通知", {}, "notice"),
        ("实验室设备采购项目成交公告", {}, "notice"),
        ("关于印发《学生住宿管理办法》的通知", {}, "policy"),
        ("青岚市养犬管理条例", {}, "policy"),
        ("我校举行2024届毕业典礼暨学位授予仪式", {"published": DAY}, "news"),
        ("王芳", {}, "person"),
        ("现任领导", {}, "person"),
        ("办事指南", {"page_type": PageType.HOME}, "other"),
        ("历史沿革", {}, "other"),
    ],
)
def test_a_page_is_given_its_category(folder, title, more, category):
    save(folder, {GUIDE: article(f"教授，{prose(4)}", title=title, **more)})
    with SearchEngine(folder.path) as engine:
        assert engine.search(title).hits[0].category == category


@pytest.mark.parametrize(
    ("query", "first"), [("班车", GUIDE), ("班车招标", TENDER), ("班车安全工作座谈会", NEWS)]
)
def test_the_standing_guide_is_first_unless_a_mention_is_asked_for(engine, query, first):
    assert engine.search(query).hits[0].url == first


def test_a_category_is_a_filter_and_a_facet(engine):
    results = engine.search("班车", category="notice", facets=True)
    assert [hit.url for hit in results.hits] == [TENDER]
    assert results.facets.categories == {"service": 1, "notice": 1, "news": 1}
    with pytest.raises(InputError, match="service, notice"):
        engine.search("班车", category="tender")


def test_the_owners_category_holds_at_once_and_until_it_is_taken_back(engine, folder):
    folder.sites_file.write_text('["a.cn/news/"]\ncategory = "policy"')
    assert [hit.url for hit in engine.search("班车", category="policy").hits] == [NEWS]
    folder.sites_file.write_text("")
    assert [hit.url for hit in engine.search("班车", category="news").hits] == [NEWS]
