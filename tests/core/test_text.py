import re

import jieba
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seospider.core.text import Folded, fold
from seospider.index.analysis.words import HAN, cut, stem
from tests.conftest import ROOT
from tests.sites import prose


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("數據庫", "数据库"),
        ("ＳＳＨ", "ssh"),
        ("〔1〕", "[1]"),
        ("Café", "cafe\u0301"),
        ("看著", "看着"),
    ],
)
def test_forms_of_one_text_fold_alike(one, other):
    assert fold(one) == fold(other)


@given(st.text("乾隆燥…㎡ﬁA\u200b\u0301"), st.data())
def test_a_piece_folds_as_it_does_in_the_whole_and_can_be_traced_back(text, data):
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.integers(start, len(text)))
    before, piece = fold(text[:start]), fold(text[start:end])
    assert before + piece + fold(text[end:]) == fold(text)
    if piece:
        left, right = Folded(text).original_span(len(before), len(before) + len(piece))
        assert fold(text[left:right]) == piece


@pytest.mark.parametrize(
    "pair",
    [
        "box boxes",
        "cache caches",
        "library libraries",
        "class classes",
        "cookie cookies",
        "key keys",
    ],
)
def test_a_plural_meets_its_singular(pair):
    assert len(set(map(stem, pair.split()))) == 1


def test_the_fast_path_cuts_as_jieba_does(tmp_path):
    reference = jieba.Tokenizer()
    reference.tmp_dir = str(tmp_path)
    samples = [path.read_text("utf-8") for path in ROOT.glob("demo/sites/*/*.html")]
    samples += [prose(0, 200), "南京市长江大桥", "他来到了网易杭研大厦", "结婚的和尚未结婚的"]
    runs = re.findall(f"[{HAN}]+", fold(" ".join(samples)))
    assert [cut(run) for run in runs] == [reference.lcut(run) for run in runs]
