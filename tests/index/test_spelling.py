"""The tables that spelling correction rests on."""

import random
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from seospider.core.text import fold, fold_characters
from seospider.index.analysis.ngrams import NgramCounts, ngram_table, ngrams_of, symbols_of
from seospider.index.analysis.words import STANDARD
from seospider.index.spelling.readings import readings_of
from seospider.index.spelling.sounds import sounds
from seospider.index.spelling.syllables import SYLLABLE, fold_keeping_accents, syllable_of


def test_ngram_counts_add_up_over_segments_and_stop_at_punctuation():
    texts = ["".join(random.Random(seed).choices("一防火\u9fd5，a", k=300)) for seed in range(3)]
    counts = NgramCounts([ngram_table(texts[:2]), ngram_table([]), ngram_table(texts[2:])])
    expected = Counter(t[i : i + n] for t in texts for n in (1, 2, 3) for i in range(301 - n))
    chinese = [gram for gram in expected if not set(gram) & set("，a")]
    grams = np.concatenate([ngrams_of(symbols_of(gram), len(gram)) for gram in chinese])
    assert counts.of(grams).tolist() == [expected[gram] for gram in chinese]


def test_folding_in_bulk_agrees_with_folding_one_by_one():
    characters = [chr(code) for code in range(0x4E00, 0x9FD6)]
    assert fold_characters(characters) == [fold(character) for character in characters]


def test_readings_load_without_importing_pypinyin():
    script = (
        "import sys; from seospider.index.spelling.readings import sounds, word_table;"
        "assert 'lv' in sounds().readings('绿') and word_table()['银行'][1] == [('hang', '2')];"
        "assert 'pypinyin' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("written", "letters", "tone"),
    [
        ("lǜ", "lv", "4"),
        ("lv4", "lv", "4"),
        ("lue", "lve", ""),
        ("jü", "ju", ""),
        ("de5", "de", ""),
    ],
)
def test_a_syllable_is_the_same_however_it_is_written(written, letters, tone):
    assert syllable_of(written) == (letters, tone)


def test_every_syllable_with_a_vowel_has_the_shape_of_one():
    odd = {syllable for syllable in sounds().syllables if not SYLLABLE.fullmatch(syllable)}
    assert odd == {"m", "n", "ng", "hm", "hng"}


def test_keeping_accents_moves_nothing():
    assert fold_keeping_accents("LǛ…Ｓè 綠ñ") == "lǜ...sè 绿n"


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("银行", "yin hang"),
        ("中国银行", "zhong guo yin hang"),
        ("执行业务", "zhi xing ye wu"),  # not as in 行业
        ("乾坤", "qian kun"),  # folded to 干坤
    ],
)
def test_characters_are_read_as_their_words_are(text, read):
    readings = readings_of(fold(text), STANDARD)
    assert [min(costs, key=costs.get).letters for costs in readings] == read.split()
