"""The word lists that users keep in the data folder.

`userdict.txt` changes how pages are cut, so the index is rebuilt for it and keeps its own copy.
`synonyms.txt` and `stopwords.txt` only change how queries are read, so they apply at once.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.lists import ParsedList, entries, parse_list
from seospider.core.text import fold
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.analysis.words import HAN, UserWord, stem, stop_words

USER_WORDS, SYNONYMS, STOP_WORDS = "userdict.txt", "synonyms.txt", "stopwords.txt"
_CHINESE = re.compile(f"[{HAN}]{{2,}}")


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, entry in entries(path) if (line := fold(entry).strip()))


def read_user_words(folder: DataFolder) -> tuple[UserWord, ...]:
    """jieba's format: a word, then optionally its frequency and its part of speech."""
    words = {}
    for _, line in _lines(folder.path / USER_WORDS):
        frequency = re.search(r"[\s,](\d{1,9})(?:[\s,]+[a-z]+)?$", line)
        # Latin words and numbers are never cut, so only the Chinese of an entry matters.
        for word in _CHINESE.findall(line):
            words[word] = UserWord(word, int(frequency[1]) if frequency else None)
    return tuple(words[word] for word in sorted(words, key=lambda word: (len(word), word)))


def read_lexicon(folder: DataFolder) -> Lexicon:
    lines = (line for _, line in _lines(folder.path / STOP_WORDS))
    stopped = {stem(word) for line in lines for word in re.split(r"[\s,、;]+", line)}
    plain, synonyms = Lexicon(), defaultdict[str, dict[str, None]](dict)
    everyday, parsed = _everyday_words(plain), _parse_synonyms(folder)
    parsed.log_mistakes()
    for phrases in parsed.lines.values():
        if len(phrases) == 1:
            everyday[plain.key_of(phrases[0])] = []  # listed, so no long form is guessed
            continue
        for phrase in phrases:
            synonyms[plain.key_of(phrase)] |= dict.fromkeys(
                other for other in phrases if other != phrase
            )
    for key, official in everyday.items():
        synonyms[key] |= dict.fromkeys(official)
    listed = {key: tuple(others) for key, others in synonyms.items()}
    return Lexicon(stop_words=stop_words() | stopped, synonyms=listed)


def mistakes_in_synonyms(folder: DataFolder) -> list[str]:
    return _parse_synonyms(folder).mistakes


def _parse_synonyms(folder: DataFolder) -> ParsedList[list[str]]:
    """Each line's synonyms, or the one word whose built-in synonyms it cancels."""
    plain = Lexicon()

    def phrases_of(entry: str) -> list[str]:
        if not (line := fold(entry).strip()):
            return []
        if cancelled := re.fullmatch(r"-\s*([^=,、;|\t]+)", line):
            return [cancelled[1]]
        # Spaces part the words only on a line that has nothing else to do it.
        separator = r"=>?|[,、;|\t]" if re.search(r"[=,、;|\t]", line) else r"\s"
        phrases = [phrase.strip() for phrase in re.split(separator, line) if plain.key_of(phrase)]
        if len(phrases) < 2:
            raise InputError("expected two or more words, as in 北大 = 北京大学.")
        return phrases

    return parse_list(folder.path / SYNONYMS, phrases_of)


def _everyday_words(plain: Lexicon) -> dict[str, list[str]]:
    """The built-in list: by each word's key, what officials write for it."""
    lines = Path(__file__).with_name("everyday.txt").read_text("utf-8").splitlines()
    pairs = (line.split(" = ") for line in lines if not line.startswith("#"))
    return {
        plain.key_of(word): written.split(", ")
        for said, written in pairs
        for word in said.split(", ")
    }
