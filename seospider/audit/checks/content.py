"""Pages that say one thing too often, or that hide something."""

import re
from collections import Counter
from collections.abc import Iterator

from seospider.audit.findings import Fact, Finding, FindingKind, Severity, Verdict, Well, fact
from seospider.audit.reading import Subject
from seospider.audit.survey import Survey
from seospider.audit.tags import Tags
from seospider.core.page import Page
from seospider.core.text import fold
from seospider.index.analysis.words import cut, without_stop_words
from seospider.pipelines.extract.html.layout import SENTENCE
from seospider.pipelines.extract.html.planted import advertises

# (times, share of the words) from which one word may be stuffing.
STUFFED_TEXT, STUFFED_LABEL = (15, 0.15), (6, 0.3)
STUFFED_PART = 0.1  # of the page
NEW_CONTEXTS = 1 / 3  # at most this share of a stuffed word's uses have new neighbours
VARIANTS = 30  # short phrases around one word; a department has fewer courses than this
EXCERPT = 120  # characters
_PHRASE = re.compile(r"\w+")


def keyword_stuffing(page: Page) -> Iterator[Fact]:
    """Block by block, since a table or a list rightly repeats a word down a column."""
    for text in (page.html_title, page.keywords):
        repeated = _dominant_word(text, *STUFFED_LABEL)
        # A county's keywords all name the county.
        if repeated and (repeated[0] not in fold(page.site_name) or repeated[1] >= STUFFED_TEXT[0]):
            yield fact("label", *repeated)
            return
    if repeated := _stuffed(page.description, STUFFED_LABEL):
        yield fact("label", *repeated)
        return
    # One long enumeration, as of Arabic in every country, does not make a long page stuffed.
    content = page.text
    texts = [block.text for block in page.blocks if len(block.text) > STUFFED_PART * len(content)]
    if len(set(lines := content.split("\n"))) <= len(lines) / 2:  # the same lines over and over
        texts.append(content)
    if repeated := next(filter(None, map(_stuffed, texts)), None):
        yield fact("text", *repeated)


def _stuffed(text: str, bar: tuple[int, float] = STUFFED_TEXT) -> tuple[str, int] | None:
    """Prose about one subject, or a roll of schools, repeats a word too, but in new company."""
    if not (repeated := _dominant_word(text, *bar)):
        return None
    word, count = repeated
    words = cut(fold(text))
    contexts = {run for run in zip(words, words[1:], words[2:], strict=False) if run[1] == word}
    phrases = {one for one in _PHRASE.findall(fold(text)) if word in one}
    is_repeated = max(len(contexts), len(phrases)) <= NEW_CONTEXTS * count
    return repeated if is_repeated or _are_queries(phrases, word) else None


def _are_queries(phrases: set[str], word: str) -> bool:
    """A long run such as 特价机票, 机票查询. In a roll, the word has one place in every name."""
    short = [phrase for phrase in phrases if len(phrase) <= len(word) + 6]
    ends = (sum(one.startswith(word) for one in short), sum(one.endswith(word) for one in short))
    return len(short) >= VARIANTS and 4 * min(ends) >= len(short)


def _dominant_word(text: str, least: int, share: float) -> tuple[str, int] | None:
    # Only text that keeps to few characters is worth cutting into words.
    if len(text) < 2 * least:
        return None
    if max(Counter(text.replace(" ", "")).values(), default=0) < max(least, len(text) / 20):
        return None
    words = without_stop_words(cut(fold(text)))
    counts = Counter(w for w in words if len(w) > (2 if w.isascii() else 1) and w.isalpha())
    commonest = counts.most_common(1)
    return next((one for one in commonest if one[1] >= max(least, share * len(words))), None)


def hidden_prose(survey: Survey, subject: Subject, tags: Tags) -> Iterator[Verdict]:
    """What is only closed counts if it is stuffed, or if there is no script that could open it."""
    kind, url, found = FindingKind.HIDDEN_TEXT, subject.url.url, []
    read = "".join(subject.whole.text.split())
    for text, is_concealed in tags.prose:
        if "".join(text.split())[:EXCERPT] in read:
            continue
        if _dominant_word(text, *STUFFED_LABEL) or (is_concealed and advertises(text)):
            found.append((Severity.HIGH, text))
        elif is_concealed or (not tags.has_scripts and SENTENCE.search(text)):
            found.append((Severity.MEDIUM if is_concealed else Severity.LOW, text))
    for grade, text in sorted(found, key=lambda pair: list(Severity).index(pair[0]))[:1]:
        excerpt = survey.mask.over(" ".join(text.split()))[:EXCERPT]
        yield Finding(kind, url, (fact("prose", excerpt),), grade=grade)

    def may_still_be_there(earlier: Finding) -> bool:
        hidden = survey.mask.over(" ".join(" ".join(text for text, _ in tags.prose).split()))
        return bool(earlier.subject) or any(one[-1] in hidden for one in earlier.facts)

    yield Well(kind, url, may_still_be_there)
