"""The word lists that users keep in the data folder.

`userdict.txt` changes how pages are cut, so the index is rebuilt for it and keeps its own copy.
`synonyms.txt` and `stopwords.txt` only change how queries are read, so they apply at once.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.lists import ParsedList, entries, parse_list
from seospider.core.text import fold
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.analysis.words import HAN, UserWord, stem, stop_words

USER_WORDS, SYNONYMS, STOP_WORDS = "userdict.txt", "synonyms.txt", "stopwords.txt"
_CHINESE = re.compile(f"[{HAN}]{{2,}}")
_SEPARATOR, _ARROW = r"[=,、;|\t]", re.compile("[-=＝][>＞]|[→⇒]")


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
    plain, own = Lexicon(), defaultdict[str, dict[str, None]](dict)
    synonyms, parsed = dict(everyday_words()), _parse_synonyms(folder)
    parsed.log_mistakes()
    for said, written in parsed.lines.values():
        for phrase in said:
            own[plain.key_of(phrase)] |= dict.fromkeys(one for one in written if one != phrase)
            if not written:
                synonyms[plain.key_of(phrase)] = ()  # still listed, so that no long form is guessed
    for key, others in own.items():
        synonyms[key] = tuple(others | dict.fromkeys(synonyms.get(key, ())))
    return Lexicon(stop_words=stop_words() | stopped, synonyms=synonyms)


def mistakes_in_synonyms(folder: DataFolder) -> list[str]:
    return _parse_synonyms(folder).mistakes


def _parse_synonyms(folder: DataFolder) -> ParsedList[tuple[list[str], list[str]]]:
    return parse_list(folder.path / SYNONYMS, parse_synonym)


def parse_synonym(entry: str) -> tuple[list[str], list[str]]:
    """Some words, and what they are also searched as. That is nothing if the entry cancels a
    word's built-in synonyms."""
    plain = Lexicon()

    def phrases_of(text: str, separator: str) -> list[str]:
        return [phrase.strip() for phrase in re.split(separator, text) if plain.key_of(phrase)]

    line, *one_way = map(fold, _ARROW.split(entry, maxsplit=1))
    if not (line := line.strip()) and not one_way:
        return [], []
    if not one_way and (cancelled := re.fullmatch(r"-\s*([^=,、;|\t]+)", line)):
        return [cancelled[1]], []
    # Spaces part the words only on a line that has nothing else to do it.
    separator = _SEPARATOR if one_way or re.search(_SEPARATOR, line) else r"\s"
    said = phrases_of(line, separator)
    written = phrases_of(one_way[0], separator) if one_way else said
    if not (said and written) or len({*said, *written}) < 2:
        raise InputError("expected two or more words, as in 北大 = 北京大学.")
    return said, written


@cache
def everyday_words() -> Mapping[str, tuple[str, ...]]:
    """The built-in lists: by each word's key, what officials write for it. They are folded."""
    plain, words = Lexicon(), dict[str, tuple[str, ...]]()
    for path in sorted(Path(__file__).with_name("everyday").glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            said, is_entry, written = line.partition(" = ")
            official = tuple(written.split(", "))
            for word in said.split(", ") if is_entry else ():
                key = word if _CHINESE.fullmatch(word) else plain.key_of(word)
                words[key] = (
                    tuple(dict.fromkeys(words[key] + official)) if key in words else official
                )
    return words
