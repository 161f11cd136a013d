"""What every back end must do. Only `seospider.index.backend` is relied on."""

import random
import shutil
from datetime import date, datetime
from functools import partial

import pytest
from msgspec import structs

from seospider import NoIndexError
from seospider.core.folder import DataFolder
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.analysis.words import UserWord
from seospider.index.backend import Checkpoint, Order, Signal, Wanted
from seospider.index.document import Document, TermField, Zone
from seospider.index.features import Features
from seospider.index.opening import open_index
from seospider.index.query.conditions import (
    EVERYTHING,
    NOTHING,
    AtLeast,
    Between,
    Equals,
    Not,
    Phrase,
    Word,
    all_of,
    any_of,
)
from seospider.index.query.plan import plan_query
from seospider.index.query.syntax import parse
from seospider.index.query.terms import Shape, Term
from tests.index import exhaustive
from tests.indexes import commit, documents_of
from tests.sites import WORDS, prose

TODAY = date(2025, 6, 1)
PAGES = documents_of(
    home={"title": "青岚大学", "text": "欢迎光临", "page_type": "home", "site_name": "主站"},
    rules={
        "title": "奖学金评定办法",
        "text": "青岚大学的奖学金每年评定一次。words 字",
        "published": datetime(2024, 3, 5, 9, 30),
        "column": "规章",
        "fields": (("文号", "青大发〔2024〕7号"), ("单位", "学工部")),
        "images": (("http://a.cn/1.jpg", "颁奖"),),
    },
    form={
        "url": "http://jwc.b.cn:81/form",
        "title": "申请表",
        "text": "奖学金申请",
        "published": datetime(2025, 1, 1),
        "filetype": "pdf",
        "column": "规章",
        "fields": (("单位", "教务处"), ("a=b", "c")),
    },
    unread={"title": "机密", "anchors": "奖学金名单", "address_only": True, "forbidden": True},
)


@pytest.fixture
def index(backend, folder):
    folder.path.mkdir(exist_ok=True)
    return open_index(folder)


@pytest.fixture
def reader(index):
    commit(index, PAGES)
    return index.reader(TODAY)


def names(reader, keys):
    return [document.url.rpartition("/")[2] for document in reader.documents(keys)]


def meeting(reader, condition=EVERYTHING):
    return sorted(names(reader, reader.select(condition, Order.SHORTEST, 1000)))


def match(reader, typed, lexicon=None):
    return reader.match(plan_query(parse(typed), lexicon or Lexicon()))


def top(reader, matches, limit=10, sort="relevance"):
    return names(reader, [candidate.key for candidate in matches.top(limit, sort)()])


def facet(matches, field, limit=10):
    return matches.facets({field: limit, "filetype": 1})()[field]


def described(matches, **wanted):
    keys = [hit.key for hit in matches.top(10)()]
    return matches.describing(keys, Wanted(**wanted))(keys)


def set_signals(index, **signals):
    with index.writer() as writer:
        writer.set_signals({Signal(name): values for name, values in signals.items()})
    return index.reader(TODAY)


def test_the_last_boost_that_a_page_meets_multiplies_its_score(reader):
    plan = plan_query(parse("奖学金"), Lexicon())
    boosts = ((Equals("column", "规章"), 0.5), (Equals("filetype", "pdf"), 4.0))
    plain, boosted = (
        {names(reader, [hit.key])[0]: hit.score for hit in reader.match(one).top(10)()}
        for one in (plan, structs.replace(plan, boosts=boosts))
    )
    factors = {name: boosted[name] / score for name, score in plain.items()}
    assert factors == pytest.approx({"rules": 0.5, "form": 4, "unread": 1})


def test_an_invited_page_needs_none_of_the_words_but_must_meet_the_constraints(reader):
    def found(typed):
        plan = plan_query(parse(typed), Lexicon())
        return top(reader, reader.match(structs.replace(plan, invited=Equals("page_type", "home"))))

    assert (found("申请"), found("申请 filetype:pdf")) == (["form", "home"], ["form"])


class TestWriting:
    def test_there_is_no_index_until_the_first_commit(self, index):
        with index.writer() as writer:
            assert writer.checkpoint == Checkpoint()
        with pytest.raises(NoIndexError):
            index.reader(TODAY)

    def test_an_index_with_no_documents_answers(self, index):
        commit(index)
        reader = index.reader(TODAY)
        matches = match(reader, "学校")
        assert (reader.count(), matches.top(10)(), facet(matches, "site")) == (0, [], {})

    def test_the_checkpoint_is_committed_with_the_documents(self, index, folder):
        words = (UserWord("青岚大学", 5),)
        with index.writer() as writer:
            writer.clear(Checkpoint("store", 0, words))
            writer.upsert(PAGES)
            writer.commit(7)
        reader = open_index(folder).reader(TODAY)
        assert reader.checkpoint == Checkpoint("store", 7, words)
        assert meeting(reader, Word("青岚大学")) == ["home", "rules"]

    def test_without_a_commit_the_checkpoint_stays(self, index, reader):
        with index.writer() as writer:
            writer.upsert([Document(9, "http://a.cn/new")])
        with index.writer() as writer:
            assert writer.checkpoint == reader.checkpoint

    def test_documents_come_back_as_they_were_given(self, reader):
        keys = [
            key for page in PAGES for key in reader.select(Equals("id", page.id), Order.PRIOR, 9)
        ]
        assert list(reader.documents(keys)) == PAGES
        assert list(reader.features(keys)) == [*map(Features.of, PAGES)]

    def test_upserts_and_deletions_can_be_repeated(self, index, reader):
        for _ in range(2):
            commit(index, [Document(1, "http://a.cn/moved", text="放假"), PAGES[0]], [2, 99])
            assert meeting(index.reader(TODAY)) == ["home", "moved", "unread"]
        assert meeting(index.reader(TODAY), Word("奖学金")) == []

    def test_clearing_drops_everything(self, index, reader):
        with index.writer() as writer:
            writer.clear(Checkpoint("other"))
            writer.commit(1)
        assert index.reader(TODAY).count() == 0

    def test_the_reader_changes_only_when_the_index_or_the_day_does(self, index, reader, folder):
        assert index.reader(TODAY) is reader
        commit(open_index(folder), deleted=[0])
        later = index.reader(TODAY)
        assert later.count() == len(PAGES) - 1
        assert index.reader(date(2026, 1, 1)) is not later

    def test_the_old_index_answers_until_a_rebuild_is_whole(self, index, reader):
        batches = iter([{"documents": documents_of(kept="甲", removed="乙")}, {"deleted": [1]}])

        def catch_up(new):
            commit(new, **next(batches))
            assert index.reader(TODAY).count() == len(PAGES)

        index.rebuild(catch_up)
        assert meeting(index.reader(TODAY)) == ["kept"]
        assert index.reader(TODAY).checkpoint.revision == 2

    def test_a_rebuild_that_fails_changes_nothing(self, index, reader):
        def catch_up(new):
            commit(new, documents_of(new="甲"))
            raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            index.rebuild(catch_up)
        assert meeting(index.reader(TODAY)) == meeting(reader)

    def test_a_copy_has_the_documents_and_the_signals(self, index, reader, folder, tmp_path):
        reader = set_signals(index, authority={1: 1.0})
        backup = DataFolder.at(tmp_path / "backup")
        backup.path.mkdir()
        for settings in folder.path.glob("*.toml"):
            shutil.copy(settings, backup.path)
        index.copy_to(backup)
        copy = open_index(backup).reader(TODAY)
        assert match(copy, "奖学金").top(10)() == match(reader, "奖学金").top(10)()

    def test_it_is_not_idle_while_a_writer_works(self, index):
        with index.writer(), pytest.raises(BlockingIOError), index.idle():
            pass
        with index.idle():
            pass

    def test_a_signal_is_replaced_whole(self, index, reader):
        def priors(reader):
            parts = described(match(reader, "申请表"), parts=True)[0].parts
            return parts.keys() & {"authority", "site"}

        with index.writer() as writer:
            assert not writer.has_signal(Signal.SITE)
        assert priors(set_signals(index, authority={2: 0.5})) == {"authority"}
        assert priors(set_signals(index, authority={}, site={"jwc.b.cn:81": 1})) == {"site"}
        with index.writer() as writer:
            assert writer.has_signal(Signal.AUTHORITY)


class TestConditions:
    @pytest.mark.parametrize(
        ("condition", "expected"),
        [
            (EVERYTHING, "form home rules unread"),
            (NOTHING, ""),
            (Phrase.of("奖学金", Zone.TITLE, Zone.ANCHORS), "rules unread"),
            (Phrase.of("金学奖", *Zone), ""),
            (Phrase.of("", *Zone), ""),
            (Phrase.of("奖学金", Zone.CONTENT, at_start=True), "form"),
            (Phrase.of("(2024)7号", Zone.FIELDS), "rules"),
            (Phrase.of("号学工部", *Zone), ""),
            (Phrase.of("|", *Zone), ""),
            (Phrase.of("b.cn:81", Zone.ADDRESS), "form"),
            (Word("奖学金"), "form rules"),
            (Word("的"), ""),
            (all_of(Word("字"), Phrase.of("words 字", *Zone)), "rules"),
            (all_of(Word("字"), Phrase.of("words 奖", *Zone)), ""),
            (Equals("url", "http://a.cn/home"), "home"),
            (Equals("domains", "b.cn"), "form"),
            (Equals("column", "规章"), "form rules"),
            (Equals("column", "规"), ""),
            (Equals("fields.单位", "学工部"), "rules"),
            (Equals("fields.文号", "学工部"), ""),
            (Equals("fields.a=b", "c"), "form"),
            (Equals("fields.a", "b=c"), ""),
            (Equals("fields.单位", "\ud800"), ""),
            (Equals("has_images", True), "rules"),
            (Between("published"), "form rules"),
            (Between("published", last=datetime(2024, 3, 5, 9, 30)), "rules"),
            (Between("published", datetime(2024, 3, 5, 9, 30, 1)), "form"),
            (Not(Between("published")), "home unread"),
            (AtLeast(((Word("奖学金"), 2), (Word("大学"), 1), (Word("申请"), 1)), 3), "form rules"),
            (AtLeast(((Word("奖学金"), 2), (Word("申请"), 1.5)), 2.5), "form"),
            (any_of(Equals("forbidden", True), Equals("filetype", "pdf")), "form unread"),
        ],
    )
    def test_what_meets_one(self, index, condition, expected):
        commit(index, [*PAGES, Document(9, "http://b.cn/deleted", "奖学金", column="规章")])
        commit(index, deleted=[9])
        reader = index.reader(TODAY)
        assert meeting(reader, condition) == expected.split()
        assert reader.count(condition) == len(expected.split())

    def test_selecting_takes_the_first_in_order(self, index, reader):
        assert names(reader, reader.select(Word("奖学金"), Order.SHORTEST, 1)) == ["form"]
        reader = set_signals(index, authority={0: 1.0})
        assert names(reader, reader.select(EVERYTHING, Order.PRIOR, 2)) == ["home", "form"]


class TestMatches:
    def test_the_best_or_the_newest_come_first(self, reader):
        matches = match(reader, "奖学金")
        assert (matches.total()(), top(reader, matches)) == (3, ["rules", "form", "unread"])
        assert top(reader, matches, 2, "date") == ["form", "rules"]

    def test_the_parts_add_up_to_the_score(self, reader):
        matches = match(reader, "助学 名单", Lexicon(synonyms={"助学": ("奖学金",)}))
        scores = [hit.score for hit in matches.top(10)()]
        parts = [one.parts for one in described(matches, parts=True)]
        assert [sum(one.values()) for one in parts] == pytest.approx(scores)
        assert {"synonyms", "anchors", "freshness", "page type"} <= set().union(*parts)

    def test_narrowing_keeps_the_scores(self, reader):
        matches = match(reader, "奖学金")
        first, second, _ = matches.top(10)()
        assert matches.top(10, among=Equals("filetype", "pdf"))() == [second]
        assert matches.top(10, "date", Between("published"))() == [second, first]

    def test_hits_are_held_against_several_conditions(self, reader):
        conditions = [Word("申请"), Word("评定"), NOTHING]
        matches = match(reader, "奖学金")
        assert matches.meeting([one.key for one in matches.top(10)()], conditions)().tolist() == [
            [False, True, False],
            [True, False, False],
            [False, False, False],
        ]

    def test_a_term_weighs_more_the_fewer_pages_have_it(self, reader):
        weights = match(reader, "奖 评").weights()
        rare, common = (weights[Term(Shape.CHARACTER, (one,))] for one in "评奖")
        assert rare > common > 0

    @pytest.mark.parametrize(
        ("field", "counts"),
        [
            ("site", {"a.cn": 2, "jwc.b.cn:81": 1}),
            ("column", {"规章": 2}),
            ("site_name", {}),
        ],
    )
    def test_a_facet_counts_what_choosing_it_gives(self, reader, field, counts):
        matches = match(reader, "奖学金")
        assert facet(matches, field) == counts
        assert {one: matches.filtered(Equals(field, one)).total()() for one in counts} == counts
        assert [*facet(matches, field, 1).values()] == [*counts.values()][:1]

    def test_of_duplicates_the_one_with_most_of_the_query_and_then_the_original_stands(self, index):
        commit(index, documents_of(copy="放假通知", original="放假通知", reprint="放假通知 转载"))
        reader = set_signals(
            index, group=dict.fromkeys(range(3), 5), canonical_rank={1: 0, 0: 1, 2: 2}
        )
        [hit] = match(reader, "放假").top(10)()
        assert names(reader, [hit.key]) == ["original"]
        for most, listed in ((9, ("copy", "reprint")), (1, ("copy",))):
            [about] = described(match(reader, "放假"), duplicates=most)
            assert about.duplicates == tuple(f"http://a.cn/{name}" for name in listed)
        assert top(reader, match(reader, "放假 转载")) == ["reprint"]
        assert top(reader, match(reader, "放假 inurl:copy")) == ["copy"]
        assert reader.count(Word("通知")) == 3

    def test_a_filter_brings_back_a_duplicate_and_a_facet_counts_it(self, index):
        columns = {"original": "新闻", "copy": "通知", "again": "通知"}
        commit(
            index, documents_of(**{n: {"text": "放假", "column": c} for n, c in columns.items()})
        )
        ranks = {0: 0, 1: 1, 2: 2}
        reader = set_signals(index, group=dict.fromkeys(ranks, 5), canonical_rank=ranks)
        matches, notices = match(reader, "放假"), Equals("column", "通知")
        assert (matches.total()(), facet(matches, "column")) == (1, {"新闻": 1, "通知": 1})
        assert top(reader, matches.filtered(notices)) == ["copy"]
        assert matches.top(10, among=notices)() == []

    def test_many_duplicates_are_collapsed_and_counted_however_far_one_pages(self, index):
        ids = range(900)
        commit(index, [Document(n, f"http://a.cn/{n}", text=f"放假{'了' * (n % 7)}") for n in ids])
        reader = set_signals(
            index,
            group={n: 1 + n // 3 for n in ids[30:]},
            canonical_rank={n: 2 - n % 3 for n in ids[30:]},
        )
        assert match(reader, "放假").total()() == 320
        kept = top(reader, match(reader, "放假"), 1000)
        assert sorted(map(int, kept)) == [*ids[:30], *ids[32::3]]
        for limit in (5, 150):
            assert top(reader, match(reader, "放假"), limit) == kept[:limit]

    def test_ties_do_not_depend_on_the_order_of_writing(self, index):
        def order(documents):
            commit(index, deleted=range(9))
            commit(index, documents)
            return top(index.reader(TODAY), match(index.reader(TODAY), "放假"), 4)

        documents = documents_of(**{f"p{n}": "放假" for n in range(9)})
        assert order(documents) == order(documents[::-1])

    def test_the_top_ten_equal_an_exhaustive_scorers_through_updates_and_deletions(self, index):
        # Lucene rounds lengths, and takes their average over deleted pages too.
        near = partial(pytest.approx, rel=None if index.is_embedded else 0.08)
        chance, held = random.Random(3), {}
        for version in range(20):  # enough commits for segments to merge
            changed = {n: exhaustive.document(n, version) for n in chance.sample(range(80), 12)}
            deleted = set(chance.sample(range(80), 5)) - set(changed)
            commit(index, changed.values(), deleted)
            held = {n: one for n, one in (held | changed).items() if n not in deleted}
            reader = index.reader(TODAY)
            spaced, joined = " ".join(chance.sample(WORDS, 3)), "".join(chance.sample(WORDS, 2))
            for typed in (spaced, f"{joined} box"):
                expected, matches = exhaustive.scores(held.values(), typed), match(reader, typed)
                keys, scores = zip(
                    *((hit.key, hit.score) for hit in matches.top(10)()), strict=True
                )
                assert matches.total()() == len(expected)
                assert scores == near(sorted(expected.values(), reverse=True)[:10])
                assert scores == near([expected[d.url] for d in reader.documents(keys)])


class TestTerms:
    def test_the_vocabulary_can_be_looked_up(self, reader):
        assert reader.known_terms(TermField.CHARS, ["words", "wards", "奖"]) == ["words", "奖"]
        assert reader.terms_starting(TermField.WORDS, "奖", 10) == {"奖学金": 2}
        assert reader.terms_starting(TermField.WORDS, "申", 10, then="表") == {"申请表": 1}
        every = reader.terms_starting(TermField.WORDS, "", 99)
        for word in (min(every), max(every)):
            assert reader.terms_starting(TermField.WORDS, word, 1) == {word: every[word]}
        assert reader.terms_starting(TermField.WORDS, "龟", 10) == {}

    def test_ngrams_come_from_the_pages_that_were_read(self, reader):
        assert reader.ngrams.cover("奖学金评定", 3)
        assert not reader.ngrams.cover("机密", 2)

    def test_given_words_stay_the_pages_words_through_later_commits(self, index):
        commit(index, [Document(0, "http://a.cn/own", text="放假通知", words=("假通", "休息"))])
        for n in range(1, 12):  # enough for segments to merge
            commit(index, [Document(n, f"http://a.cn/{n}", text=prose(n, 1))])
        reader = index.reader(TODAY)
        held = [w for w in ("放假", "假通", "休息") if "own" in meeting(reader, Word(w))]
        assert held == ["假通", "休息"]
