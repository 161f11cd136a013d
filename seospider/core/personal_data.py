"""Resident ID numbers, bank card numbers and mobile numbers: finding them, and masking them."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Any, NamedTuple, Self

from seospider.core.errors import InputError


class NumberKind(StrEnum):
    ID = "id"
    CARD = "card"
    MOBILE = "mobile"


class Number(NamedTuple):
    kind: NumberKind
    digits: str  # in ASCII, with no separators, and with an ID's X in lower case
    start: int
    end: int

    @property
    def masked(self) -> str:
        head, tail = _LEFT_VISIBLE[self.kind]
        return self.digits[:head] + "*" * (len(self.digits) - head - tail) + self.digits[-tail:]


# Characters at each end: enough for the owner to tell two numbers apart, and no date of birth.
_LEFT_VISIBLE = {NumberKind.ID: (3, 2), NumberKind.CARD: (4, 4), NumberKind.MOBILE: (3, 4)}
_GAP, _X = "[ \u3000－-]", "[XxＸｘ×Ⅹⅹ]"
_FOUR, _ID_END = rf"\d{{4}}{_GAP}", rf"\d(?:\d|{_X})"
# The ways of writing each kind, the longest first.
SPELLINGS = {
    NumberKind.ID: (
        rf"\d{{6}}{_GAP}?\d{{4}}{_GAP}?\d{{4}}{_GAP}?\d\d{_ID_END}",
        _FOUR * 4 + _ID_END,
    ),
    NumberKind.CARD: (
        r"\d{16,19}",
        _FOUR * 4 + r"\d{1,3}",
        _FOUR * 3 + r"\d{4,7}",
        rf"\d{{6}}{_GAP}\d{{10,13}}",
    ),
    NumberKind.MOBILE: (rf"(?:86)?\d{{3}}{_GAP}?\d{{4}}{_GAP}?\d{{4}}",),
}
_PATTERNS = [
    (kind, re.compile(rf"{one}(?!\d)")) for kind, each in SPELLINGS.items() for one in each
]
_START = re.compile(rf"\d(?<!\d\d)(?=\d\d(?:{_GAP}?\d){{8}})")  # of 11 digits or more

# GB 11643: a province, a date of birth, a serial number and a check digit.
_ID = re.compile(
    r"(?:1[1-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5]|71|8[1-3])\d{4}((?:19|20)\d{6})\d{3}[\dx]"
)
# UnionPay, the large banks' older prefixes, Visa and Mastercard.
_CARD = re.compile(
    r"(?:62|9558|9559|601382|601428|602969|436742|456351|405512|421349|103\d)\d{10,17}"
    r"|(?:4\d|5[1-5])\d{14}"
)
_MOBILE = re.compile(r"1(?:3\d|4[5-9]|5[0-35-9]|6[2567]|7[0-8]|8\d|9[0-35-9])\d{8}")
# One long number in ten has a card's check digit, be it a part of an address or a fraction.
_PART_OF_MORE = re.compile(r"(?:[A-Za-z0-9][/=_]|(?<!\d)0\.)\Z")
_SPEAKS_OF_CARDS = re.compile("[卡账帐賬帳]|[银銀]行|card|account", re.IGNORECASE)


def _is_id(digits: str) -> bool:
    if not (parts := _ID.fullmatch(digits)):
        return False
    try:
        date.fromisoformat(parts[1])
    except ValueError:
        return False
    values = (10 if char == "x" else int(char) for char in reversed(digits))
    return sum(value << place for place, value in enumerate(values)) % 11 == 1


def _is_card(digits: str) -> bool:
    """By its issuer's prefix and Luhn's check."""
    if not (16 <= len(digits) <= 19 and _CARD.fullmatch(digits)):
        return False
    doubled = (int(char) << place % 2 for place, char in enumerate(reversed(digits)))
    return sum(sum(divmod(value, 10)) for value in doubled) % 10 == 0


_TESTS: dict[NumberKind, Callable[[str], object]] = {
    NumberKind.ID: _is_id,
    NumberKind.CARD: _is_card,
    NumberKind.MOBILE: _MOBILE.fullmatch,
}
WITHHELD = (NumberKind.ID, NumberKind.CARD)  # from the public. A mobile number may be a contact.


def digits_of(written: str) -> str:
    return "".join(str(int(c)) if c.isdecimal() else "x" for c in re.findall(rf"\d|{_X}", written))


def find_numbers(text: str, kinds: Collection[NumberKind] = WITHHELD) -> Iterator[Number]:
    # Groups of four digits may also be the cells of a table, which one line alone is not.
    may_group = "\n" not in text or _SPEAKS_OF_CARDS.search(text)
    end = 0
    for start in (found.start() for found in _START.finditer(text)):
        for kind, pattern in _PATTERNS if start >= end else ():
            if kind not in kinds or not (written := pattern.match(text, start)):
                continue
            if kind is not NumberKind.ID and _PART_OF_MORE.search(text, max(start - 3, 0), start):
                continue
            if kind is NumberKind.CARD and " " in written[0] and not may_group:
                continue
            digits = digits_of(written[0])[-11 if kind is NumberKind.MOBILE else 0 :]
            if _TESTS[kind](digits):
                yield Number(kind, digits, start, end := written.end())
                break


def _replaced(text: str, replacements: Mapping[Number, str]) -> str:
    pieces, done = list[str](), 0
    for number, replacement in replacements.items():
        pieces += text[done : number.start], replacement
        done = number.end
    return "".join(pieces) + text[done:]


def ungrouped(text: str) -> str:
    """With each ID or card number as one run of digits, which no piece of it can then match."""
    return _replaced(text, {number: number.digits for number in find_numbers(text)})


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

    def numbers_in(self, text: str) -> list[Number]:
        return [one for one in find_numbers(text, self.kinds) if one.digits not in self.public]

    def over(self, text: str) -> str:
        return _replaced(text, {number: number.masked for number in self.numbers_in(text)})

    def covers(self, token: str) -> bool:
        """Whether the index's token is such a number. An ID's final X is a token of its own."""
        return token.isdecimal() and any(
            _TESTS[kind](digits) and digits not in self.public
            for kind in self.kinds
            for digits in (token, f"{token}x")
        )


NO_MASK = Mask(kinds=())
