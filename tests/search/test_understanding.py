"""Short forms, steering words, editions, numbers and look-alike characters."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.sites import prose


def dated(year, title, **more):
    return {"title": title, "published": datetime(year, 5, 1), **more}


@pytest.mark.parametrize(
    ("query", "page", "long"),
    [
        ("社实", {"title": "暑期社会实践报名"}, "社会实践"),
        ("专家房申请", {"title": "专家保障住房管理办法"}, "专家保障住房"),
        ("高教所", {"title": "高等教育研究所"}, "高等教育研究所"),
        ("北大", {"text": "他毕业于北京大学。"}, "北京大学"),
    ],
)
def test_a_short_form_is_found_among_titles_and_words(engine_of, query, page, long):
    engine = engine_of(wanted=page, other={"title": "实验室社团大会", "text": "北方的房子"})
    results = engine.search(query)
    assert (results.hits[0].url, results.synonyms) == ("http://a.cn/wanted", (long,))
    assert not results.suggestion


@pytest.mark.parametrize(
    ("short", "definition"),
    [
        ("青创", "我校设立青年教师创业扶持计划（以下简称“青创”）。"),
        ("青创", "根据《青年教师创业扶持计划》(简称青创)，"),
        ("星火班", "一、青年教师创业扶持计划（以下简称「星火班」）"),
        ("YTP", "青年教师创业扶持计划（以下简称：YTP）"),
    ],
)
def test_a_page_can_define_one(engine_of, short, definition):
    engine = engine_of(rules=definition, list="青年教师创业扶持计划的名单", other="青年教师")
    assert {h.url[12:] for h in engine.search(short).hits if not h.missing} == {"rules", "list"}


def test_an_ordinary_word_is_no_short_form(engine_of):
    engine = engine_of(
        contract="青岚建筑公司（以下简称甲方）",
        course={"title": "通用知识"},
        **{f"n{n}": {"title": f"第{n}号通知"} for n in range(2)},
    )
    assert engine.search("甲方").synonyms == engine.search("通知").synonyms == ()


def test_the_owner_can_cancel_a_guess(engine_of, folder):
    engine = engine_of(page={"title": "社会实践"})
    (folder.path / "synonyms.txt").write_text("-社实", "utf-8")
    assert engine.names("社实") == []


def test_only_a_synonym_that_a_hit_has_is_mentioned(engine_of):
    assert engine_of(card="一卡通充值").search("饭卡").synonyms == ("一卡通",)


def test_a_hidden_or_forbidden_page_lends_no_long_form(engine_of, folder):
    unread = {"title": "薪资待遇", "address_only": True, "forbidden": True}
    engine = engine_of(hidden={"title": "社会实践"}, unread=unread, plain="社会 实践 薪资 待遇")
    (folder.path / "sites.toml").write_text('["a.cn/hidden"]\nhide = true')
    assert engine.search("社实").synonyms == engine.search("薪待").synonyms == ()


@pytest.fixture
def news(engine_of):
    return engine_of(
        old=dated(2019, "最新讲座时间表", text="最新讲座如下。最新消息。"),
        talk=dated(2024, "人工智能讲座", text=prose(1, 5)),
        trip=dated(2025, "春游", images=(("http://a.cn/1.jpg", "合影"),)),
        list=dated(2025, "新闻列表", page_type="list"),
        plan={"title": "预告", "published": datetime.now() + timedelta(400)},
    )


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        *((query, "trip talk old") for query in ("最新", "最新消息", "latest news")),
        *((query, "talk old") for query in ("最新 讲座", "最新讲座", "讲座 最新", "近期的讲座")),
        *((query, "trip") for query in ("图片", "照片", "最新 图片")),
        ('"最新"', "old"),
    ],
)
def test_a_steering_word_is_not_the_subject(news, query, expected):
    assert news.names(query) == expected.split()


@pytest.mark.parametrize("query", ["最新 校历", "校历"])
def test_dates_with_and_without_a_time_zone_are_compared(engine_of, query):
    newer = {"title": "校历", "published": datetime(2024, 9, 1, tzinfo=UTC)}
    assert engine_of(older=dated(2024, "校历"), newer=newer).names(query) == ["newer", "older"]


def test_asking_for_pictures_alone_shows_some(news):
    assert [picture.label for picture in news.search("图片").blocks[0].pictures] == ["合影"]


def test_asking_for_a_download_prefers_a_file(engine_of):
    engine = engine_of(page={"title": "请假条"}, file={"title": "请假条", "filetype": "doc"})
    first = engine.search("请假条下载").hits[0]
    assert (first.filetype, first.missing, "kind" in first.parts) == ("doc", (), True)


def test_a_column_is_found_by_its_name_among_many_pages_that_say_it(engine_of):
    pages = {f"n{n}": {"title": f"就业服务{prose(n)[:4]}", "text": "就业服务"} for n in range(50)}
    column = {"title": "就业服务", "text": prose(1, 9), "page_type": "list"}
    first = engine_of(column=column, **pages).search("就业服务").hits[0]
    assert (first.url, "column" in first.parts) == ("http://a.cn/column", True)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("夏令营通知", "y2025"),
        ("2024 夏令营通知", "y2024"),
        ("化学夏令营通知", "chemistry"),
    ],
)
def test_editions_may_differ_a_little_but_not_in_what_was_asked(engine_of, query, first):
    engine = engine_of(
        column={"title": "夏令营通知", "page_type": "list"},
        chemistry=dated(2022, "2022年化学夏令营通知"),
        y2023=dated(2023, "第八届夏令营通知", text="夏令营通知，2024年另行通知。"),
        y2024=dated(2024, "第九届夏令营通知", text=prose(2, 5)),
        y2025=dated(2025, "第十届夏令营的通知", text=prose(3, 9)),
    )
    assert engine.names(query)[0] == first


@pytest.mark.parametrize("query", ["IT", "it", "IT工程师", "IT 工程师"])
def test_it_in_capitals_is_a_name(engine_of, query):
    engine = engine_of(
        job={"title": "招聘IT工程师", "text": prose(1, 5)},
        other={"title": "招聘工程师"},
        english={"title": "Use it", "text": "Take it and keep it, if you like it."},
    )
    first, *others = engine.search(query).hits
    assert (first.url, first.missing) == ("http://a.cn/job", ())
    assert all(hit.missing for hit in others)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("长江", "⻓江"),
        ("青年人民", "⾭年⼈⺠"),
        ("约翰·史密斯", "约翰•史密斯"),
        ("约翰・史密斯", "约翰‧史密斯"),
        ("账号", "帳號"),
        ("周报", "週報"),
        ("35412", "35,412"),
        ("1234567", "１，２３４，５６７"),
        ("第3届", "第三届"),
        ("1号线", "一号线"),
        ("80周岁", "八十周岁"),
        ("2024年", "二○二四年"),
    ],
)
def test_what_a_reader_takes_for_the_same_matches_and_is_marked_whole(engine_of, one, other):
    engine = engine_of(one=f"共 {one} 。", other=f"共 {other} 。", parts="35 岁，412 室")
    for query in (one, other):
        results = engine.search(query)
        marked = {hit.snippet[slice(*hit.highlights[0])] for hit in results.hits}
        assert (marked, results.full_matches, results.synonyms) == ({one, other}, 2, ())


@pytest.mark.parametrize(
    ("query", "wanted", "newer"),
    [
        ("养犬管理条例", "青岚市养犬管理条例", "《青岚市养犬管理条例》解读"),
        ("事业单位招聘公告", "2023年事业单位招聘公告", "2023年事业单位招聘递补公告"),
        ("一中招生简章", "第一中学2023年招生简章", "第二中学2023年招生简章"),
        ("国土空间规划", "国土空间规划（2025-2030年）", "国土空间规划（2021-2035年）"),
    ],
)
def test_a_related_notice_is_no_later_edition(engine_of, query, wanted, newer):
    engine = engine_of(wanted=dated(2023, wanted), newer=dated(2024, newer, text=prose(1)))
    assert engine.names(query)[0] == "wanted"


@pytest.mark.parametrize(
    ("short", "title"),
    [("复学", "复旦大学来访"), ("网购", "网络分析仪采购"), ("会考", "会计师资格考试")],
)
def test_two_characters_stand_only_for_the_words_that_they_begin(engine_of, short, title):
    assert engine_of(page={"title": title}).search(short).synonyms == ()


@pytest.mark.parametrize(
    "query", ["成绩单是多少", "下载 成绩单", "请问一下成绩单在哪", "本科 最新 成绩单"]
)
def test_no_page_lacks_a_word_that_only_steers(engine_of, query):
    assert engine_of(page="本科成绩单").search(query).full_matches == 1


def test_with_no_pictures_the_word_is_searched_for(engine_of):
    assert engine_of(page="身份证照片要求").names("照片") == ["page"]


def test_a_pages_definition_adds_to_the_built_in_meaning_of_a_word(imported, found):
    imported(
        {
            "url": "http://a.cn/1",
            "title": "办法",
            "text": "大学生创意大赛（以下简称“大创”）每年举办。",
        },
        {"url": "http://a.cn/2", "title": "大学生创意大赛报名", "text": "即日起报名。"},
    )
    assert sorted(found("大创")) == ["http://a.cn/1", "http://a.cn/2"]
