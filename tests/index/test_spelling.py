"""The tables that spelling correction rests on."""

import random
import subprocess
import sys
from collections import Counter

import numpy as np

from seospider.core.text import fold, fold_characters
from seospider.index.analysis.ngrams import NgramCounts, ngram_table, ngrams_of, symbols_of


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


def test_readings_load_without_the_phrase_tables():
    script = (
        "import sys; from seospider.index.spelling.sounds import sounds;"
        "assert 'lv' in sounds().readings('绿') and 'pypinyin' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
