"""Resident ID numbers, bank card numbers and mobile numbers: finding them, and masking them.

A number with a good check digit is known for what it is wherever it stands, in a query too, so the
public's search for one can be refused. Any other is known only by its label, which a query need
not have. So the index holds it *sealed*, behind a prefix: its bare digits then find nothing, as if
no page had them, and it is the search for a sealed number that is refused.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, Self

from seospider.core.errors import InputError
from seospider.core.long_numbers import GAP, X, digits_of, occurrences
from seospider.core.number_labels import labelled_numbers


class NumberKind(StrEnum):
    ID = "id"
    CARD = "card"
    MOBILE = "mobile"
    CUT_SHORT = "cut short"  # most of an ID or a card, at the end of a summary


class Number(NamedTuple):
    kind: NumberKind
    digits: str  # in ASCII, with no separators, and with an ID's X in lower case
    start: int
    end: int
    checks: bool = True  # its digits alone show what it is

    @property
    def indexed(self) -> str:
        return self.digits if self.checks else sealed(self.digits)

    @property
    def masked(self) -> str:
        head, tail = _LEFT_VISIBLE[self.kind]
        return self.digits[:head] + "*" * (len(self.digits) - head - tail) + self.digits[-tail:]


# Characters at each end: enough for the owner to tell two numbers apart, and no date of birth.
_LEFT_VISIBLE = {
    NumberKind.ID: (3, 2),
    NumberKind.CARD: (4, 4),
    NumberKind.MOBILE: (3, 4),
    NumberKind.CUT_SHORT: (3, 1),
}
_GROUP = re.compile(rf"(\d+)(?:{GAP}?{X})?")
# The rest of an ID or of a UnionPay card, with a digit in each box of a form.
_BOXED = r"(?:\s\d){5}\s(?:1\s9|2\s0)(?:\s\d){9}|(?<=6)\s2(?:\s\d){14}"
# Enough digits for a number, which a space, a dash or the wrapping of a narrow cell may part.
RUN = re.compile(rf"\d(?=\d(?:{GAP}?\d){{9}}|{_BOXED})(?>(?:{GAP}?\d)+)(?:{GAP}?{X})?")
_SEAL = "0" * 24  # digits, so that it makes one token with the number
_MOST_GROUPS = 5
_SHORTEST, _LONGEST = 11, 19  # digits: a mobile number, and the longest card
_ID_LENGTH, _SHORTEST_CARD = 18, 16
_MOST_OF_A_CARD = 14  # digits, from which the rest are soon guessed

# GB 11643: a province, a date of birth, a serial number and a check digit.
_ID_OPENING = re.compile(
    r"(?:1[1-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5]|71|8[1-3])\d{4}((?:19|20)\d{6})"
)
_ID = re.compile(rf"{_ID_OPENING.pattern}\d{{3}}[\dx]")
# UnionPay and the large banks' older prefixes; then Visa and Mastercard too.
_DOMESTIC = re.compile(
    r"(?:62|9551|9558|9559|601382|601428|602969|436742|456351|405512|421349)\d+|103\d{16}"
)
_CARD = re.compile(rf"{_DOMESTIC.pattern}|(?:4\d|5[1-5])\d{{14}}")
_AS_LONG_AS_A_CARD = re.compile(r"(?<![0-9])[0-9]{16,19}(?![0-9])")
_SERIES = 4  # numbers that begin alike and are no cards, to each that might be one
_MOBILE = re.compile(r"1(?:3\d|4[5-9]|5[0-35-9]|6[2567]|7[0-8]|8\d|9[0-35-9])\d{8}")
# One long number in ten has a card's check digit, be it a part of an address or a fraction.
_PART_OF_MORE = re.compile(r"(?:[a-z]{2}[/=_]|\.[a-z]+/[!-~]*|(?<!\d)0\.)\Z")
_SPEAKS_OF_CARDS = re.compile(
    "[卡账帐賬帳][号號户戶]|[行用蓄记記保]卡|一卡通|存折|[汇匯收]款|[户戶][名行]|card|account",
    re.IGNORECASE,
)
_ELLIPSIS = re.compile(r" ?(?:…|\.\.\.)")
_NEARBY = 30  # characters before a number
# An order's number may hold a region and a date too, but a recent one.
_LATEST_BIRTH_INSIDE = "2015"


def _opens_as_an_id(digits: str) -> bool:
    try:
        return bool((parts := _ID_OPENING.match(digits)) and date.fromisoformat(parts[1]))
    except ValueError:
        return False


def _is_id(digits: str) -> bool:
    if not (_ID.fullmatch(digits) and _opens_as_an_id(digits)):
        return False
    values = (10 if char == "x" else int(char) for char in reversed(digits))
    return sum(value << place for place, value in enumerate(values)) % 11 == 1


def _is_card(digits: str) -> bool:
    """Whether the digits are a bank card's, by the issuer's prefix and the Luhn check."""
    if not (_SHORTEST_CARD <= len(digits) <= _LONGEST and _CARD.fullmatch(digits)):
        return False
    doubled = (int(char) << place % 2 for place, char in enumerate(reversed(digits)))
    return sum(sum(divmod(value, 10)) for value in doubled) % 10 == 0


# The kinds that are withheld from the public. A mobile number may be a published contact.
WITHHELD = (NumberKind.ID, NumberKind.CARD, NumberKind.CUT_SHORT)


class _Finder:
    def __init__(self, text: str) -> None:
        self._text = text

    def numbers(self) -> Iterator[Number]:
        for run in RUN.finditer(self._text):
            groups, end = list(_GROUP.finditer(self._text, *run.span())), 0
            parts = [digits_of(group[0]) for group in groups]
            for first, group in enumerate(groups):
                if group.start() < end:
                    continue  # it belongs to the last number
                is_boxed = all(len(part) == 1 for part in parts[first : first + _SHORTEST_CARD])
                ahead = slice(first, first + (_LONGEST if is_boxed else _MOST_GROUPS))
                for number in self._opening(groups[ahead], parts[ahead]):
                    end = number.end
                    yield number

    def _opening(self, groups: list[re.Match[str]], parts: list[str]) -> list[Number]:
        """The longest number that begins with the first group, or else the IDs inside that."""
        start = groups[0].start()
        for count in range(len(groups), 0, -1):
            digits, last = "".join(parts[:count]), groups[count - 1]
            if len(digits) < _SHORTEST:
                break
            if _is_id(digits):
                return [Number(NumberKind.ID, digits, start, last.end())]
            digits = digits.removesuffix("x")
            kind = self._kind_of(digits, parts[:count], start)
            if kind and (self._is_labelled(start) or not self._is_part_of_more(start)):
                return [Number(kind, digits.removeprefix("86"), start, last.end(1))]
        if self._is_cut_short(parts[0], groups[0]):
            return [Number(NumberKind.CUT_SHORT, parts[0], *groups[0].span(), checks=False)]
        # Cells that are laid out by a style sheet run together: a serial number, an ID, an amount.
        inside = (found for found in _ID.finditer(parts[0]) if found[1] < _LATEST_BIRTH_INSIDE)
        return [
            Number(NumberKind.ID, found[0], start + found.start(), start + found.end())
            for found in inside
            if _is_id(found[0])
        ]

    def _kind_of(self, digits: str, parts: list[str], start: int) -> NumberKind | None:
        """A number's kind, if any. Grouped digits may be table cells, so some need a label."""
        is_mobile = _MOBILE.fullmatch(digits.removeprefix("86"))
        if not (is_mobile or _is_card(digits)):
            return None
        sizes = [len(part) for part in parts[:-1]]
        if is_mobile:
            return NumberKind.MOBILE if sizes[parts[0] == "86" :] in ([], [3, 4]) else None
        in_fours = set(sizes) == {4}
        if not sizes:
            is_card = not self._is_of_a_series(digits) or self._is_labelled(start)
        elif set(sizes) == {1}:
            is_card = self._is_labelled(start)
        elif _DOMESTIC.fullmatch(digits):
            is_likely = in_fours or len(sizes) == 1 or sizes[0] == 6
            is_card = (in_fours and len(digits) == _LONGEST) or (
                is_likely and self._speaks_of_cards
            )
        else:
            is_card = in_fours and (self._is_one_line or self._is_labelled(start))
        return NumberKind.CARD if is_card else None

    def _is_cut_short(self, digits: str, group: re.Match[str]) -> bool:
        """Whether it is a truncated ID or card, as ends a summary. The rest can be guessed."""
        start, end = group.span()
        ends_a_line = start > 0 and end == len(self._text) and self._is_one_line
        if not (ends_a_line or _ELLIPSIS.match(self._text, end)) or self._is_part_of_more(start):
            return False
        if _DOMESTIC.fullmatch(digits) and self._is_labelled(start):
            return _MOST_OF_A_CARD <= len(digits) < _LONGEST
        return len(digits) < _ID_LENGTH and _opens_as_an_id(digits)

    def _is_labelled(self, start: int) -> bool:
        return bool(_SPEAKS_OF_CARDS.search(self._text, max(start - _NEARBY, 0), start))

    def _is_part_of_more(self, start: int) -> bool:
        return bool(_PART_OF_MORE.search(self._text, max(start - 100, 0), start))

    def _is_of_a_series(self, digits: str) -> bool:
        """Whether most numbers like this one fail the card check.

        In a list of payees nearly every number passes, and in a list of diplomas one in ten.
        """
        alike = digits[:6], len(digits)
        return self._alike[alike, False] >= _SERIES * max(self._alike[alike, True], 1)

    @cached_property
    def _alike(self) -> Counter[tuple[tuple[str, int], bool]]:
        numbers = set(_AS_LONG_AS_A_CARD.findall(self._text))
        return Counter(((one[:6], len(one)), _is_card(one)) for one in numbers)

    @cached_property
    def _is_one_line(self) -> bool:
        return "\n" not in self._text

    @cached_property
    def _speaks_of_cards(self) -> bool:
        return self._is_one_line or bool(_SPEAKS_OF_CARDS.search(self._text))


def find_numbers(
    text: str, kinds: Collection[NumberKind] = WITHHELD, labelled: Mapping[str, str] | None = None
) -> Iterator[Number]:
    """The numbers of these kinds. If the text is part of a page, `labelled` is the page's."""
    numbers: Iterable[Number] = _Finder(text).numbers()
    if labelled := labelled_numbers(text) if labelled is None else labelled:
        numbers = _with_labelled([*numbers], text, labelled)
    return (number for number in numbers if number.kind in kinds)


def _with_labelled(numbers: list[Number], text: str, labelled: Mapping[str, str]) -> list[Number]:
    """Add each occurrence of a labelled number: a label in one place makes it personal in all."""
    ends, more = [number.end for number in numbers], []
    for digits, start, end in occurrences(labelled, text):
        following = bisect_right(ends, start)
        if following == len(ends) or numbers[following].start >= end:
            more.append(Number(NumberKind(labelled[digits]), digits, start, end, checks=False))
    return sorted([*numbers, *more], key=lambda number: number.start)


def sealed(digits: str) -> str:
    return _SEAL + digits


def _replaced(text: str, replacements: Mapping[Number, str]) -> str:
    pieces, done = list[str](), 0
    for number, replacement in replacements.items():
        pieces += text[done : number.start], replacement
        done = number.end
    return "".join(pieces) + text[done:]


def ungrouped(text: str, labelled: Mapping[str, str] | None = None) -> str:
    """The text with each ID or card number as it is indexed: one token, so no part matches."""
    return _replaced(text, {one: one.indexed for one in find_numbers(text, WITHHELD, labelled)})


@dataclass(frozen=True, slots=True)
class Mask:
    """The numbers to keep from a reader: those of these kinds, except the public ones."""

    kinds: tuple[NumberKind, ...] = WITHHELD
    public: frozenset[str] = frozenset()

    @classmethod
    def configured_by(
        cls, settings: Mapping[str, Any], kinds: tuple[NumberKind, ...] = WITHHELD
    ) -> Self:
        given = settings.get("PUBLIC_NUMBERS", [])
        if not isinstance(given, list) or not all(digits_of(str(one))[10:] for one in given):
            raise InputError('PUBLIC_NUMBERS must be a list of whole numbers: ["6222 0212 …"].')
        return cls(kinds, frozenset(digits_of(str(one)).removeprefix("86") for one in given))

    def numbers_in(self, text: str, labelled: Mapping[str, str] | None = None) -> list[Number]:
        found = find_numbers(text, self.kinds, labelled)
        return [one for one in found if not self.shows(one.digits)]

    def over(self, text: str, labelled: Mapping[str, str] | None = None) -> str:
        return _replaced(text, {one: one.masked for one in self.numbers_in(text, labelled)})

    def shows(self, digits: str) -> bool:
        """Whether the reader may see this number, whatever it is."""
        return not self.kinds or digits.removeprefix("86") in self.public

    def covers(self, token: str) -> bool:
        """Whether the index's token is such a number. An ID's final X is a token of its own."""
        if (digits := token.removeprefix(_SEAL)) != token:
            return not (self.shows(digits) or self.shows(f"{digits}x"))
        return token.isdecimal() and any(map(self.numbers_in, (token, f"{token}x")))


NO_MASK = Mask(kinds=())
