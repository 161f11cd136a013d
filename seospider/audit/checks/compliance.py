"""What must not be published: personal data, and the words on the owner's list."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from ahocorasick_rs import AhoCorasick

from seospider.audit.findings import Fact, fact
from seospider.audit.tags import Tags
from seospider.core.lists import entries
from seospider.core.long_numbers import occurrences
from seospider.core.number_labels import labelled_numbers, labelled_on
from seospider.core.page import Origin, Page, Role
from seospider.core.personal_data import Mask, Number, NumberKind
from seospider.core.text import LETTERS, Folded, fold

MOBILE_LIST = 5  # different numbers; fewer are a page's contacts
EXAMPLES, MOST_WORDS = 3, 50
CONTEXT = 15  # characters on each side of a watchword
_SERIAL_NUMBERS = re.compile("[学學考编編证證工][号號]")
_MOBILES = re.compile(
    f"手[机機]|mobile|{_SERIAL_NUMBERS.pattern}.{{0,30}}[电電][话話]", re.IGNORECASE
)
_PAYEE = re.compile(
    r"(?:户名|[开账]户名称|收款[单人方]位?|单位名称)\W*.{0,30}?(?:大学|学[院校]|公司|中心|[基协]金?会|[局厅])"
)
_WITHIN_A_WORD = re.compile(f"[{LETTERS}]{{2}}|[0-9]{{2}}")


def _all_text(page: Page) -> str:
    """The template is left in, since a footer can be at fault too."""
    labels = (page.title, page.html_title, page.keywords, page.description)
    fields = (f"{name}：{text}" for name, text in page.fields)
    pictures = (one.label for one in page.images)
    aside = (
        block.text
        for block in page.blocks
        if block.role is Role.ASIDE and block.origin is not Origin.WITH_HIDDEN
    )
    return "\n".join([*labels, page.text, *fields, *pictures, *aside])


def personal_data(page: Page, tags: Tags | None, mask: Mask) -> Iterator[Fact]:
    text = _all_text(page)
    hidden = "\n".join(block.text for block in page.blocks if block.origin is Origin.WITH_HIDDEN)
    labelled = labelled_on(page)
    if tags and not hidden:
        markup = "\n".join(tags.ids_in_markup)
        text, labelled = f"{text}\n{markup}", labelled | labelled_numbers(markup)
    shown = {number.digits: number for number in mask.numbers_in(text, labelled)}
    # `hidden` repeats the visible text without its tables, whose numbers are judged already.
    guessed = labelled_numbers(hidden)
    judged = {digits for digits, *_ in occurrences(guessed, text)} if guessed else set()
    guessed = {digits: kind for digits, kind in guessed.items() if digits not in judged}
    unseen = {
        one.digits: one for one in mask.numbers_in(hidden, guessed) if one.digits not in shown
    }
    yield from _counted(shown.values(), text, "")
    yield from _counted(unseen.values(), hidden, "hidden_")


def is_a_bodys_account(page: Page, facts: Collection[Fact]) -> bool:
    """Whether all that it has is the account or two into which it asks people to pay."""
    is_little = all(kind == NumberKind.CARD and count in ("1", "2") for kind, count, _ in facts)
    return is_little and bool(_PAYEE.search(page.text))


def _counted(numbers: Collection[Number], text: str, prefix: str) -> Iterator[Fact]:
    for kind in (NumberKind.ID, NumberKind.CARD, NumberKind.MOBILE):
        found = [number for number in numbers if number.kind is kind]
        if found and (kind is not NumberKind.MOBILE or _is_a_list_of_mobiles(found, text)):
            examples = [*(one.masked for one in found[:EXAMPLES]), *["…"] * bool(found[EXAMPLES:])]
            yield fact(prefix + kind, len(found), ", ".join(examples))


def _is_a_list_of_mobiles(numbers: list[Number], text: str) -> bool:
    """A student's number may be as long, and begin with 18 for the year. Those begin alike."""
    begin_alike = len({number.digits[:4] for number in numbers}) <= len(numbers) / 2
    above = text[: sorted(number.start for number in numbers)[len(numbers) // 2]]
    are_serial = begin_alike and _SERIAL_NUMBERS.search(text) and not _MOBILES.search(above)
    return len(numbers) >= MOBILE_LIST and not are_serial


class Watchwords:
    def __init__(self, path: Path, mask: Mask) -> None:
        listed = {" ".join(fold(entry).split()): entry for _, entry in entries(path)}
        listed.pop("", None)
        self._entries, self._mask = [*listed.values()], mask
        self._automaton = AhoCorasick(listed)

    @property
    def listed(self) -> list[str]:
        return self._entries

    def check(self, page: Page) -> Iterator[Fact]:
        if not self._entries:
            return
        text = self._mask.over(_all_text(page), labelled_on(page))
        folded, first = Folded(text), dict[str, tuple[int, int]]()
        for entry, *span in self._automaton.find_matches_as_indexes(folded.text, overlapping=True):
            if not any(end and _WITHIN_A_WORD.match(folded.text, end - 1) for end in span):
                first.setdefault(self._entries[entry], folded.original_span(*span))
        for word, (start, end) in [*first.items()][:EXAMPLES]:
            before = text[max(start - CONTEXT, 0) : start].rpartition("\n")[2]
            after = text[end : end + CONTEXT].partition("\n")[0]
            yield fact("word", word, before + text[start:end] + after)
        if others := [*first][EXAMPLES:]:
            yield fact(
                "others", ", ".join([*others[:MOST_WORDS], *["…"] * bool(others[MOST_WORDS:])])
            )
