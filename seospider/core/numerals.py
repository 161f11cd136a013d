"""Numbers as Word, Excel and browsers spell them."""

from string import ascii_uppercase

_DIGITS = str.maketrans("0123456789", "〇一二三四五六七八九")
_FINANCIAL = str.maketrans("〇一二三四五六七八九十百千", "零壹贰叁肆伍陆柒捌玖拾佰仟")
_UNITS = {10**8: "亿", 10**4: "万", 1000: "千", 100: "百", 10: "十"}
_ROMAN = {
    1000: "M",
    900: "CM",
    500: "D",
    400: "CD",
    100: "C",
    90: "XC",
    50: "L",
    40: "XL",
    10: "X",
    9: "IX",
    5: "V",
    4: "IV",
    1: "I",
}


def chinese_digits(digits: str) -> str:
    """Digit by digit: 2024 is 二〇二四."""
    return digits.translate(_DIGITS)


def chinese(number: int) -> str:
    """A number in Chinese: 12 is 十二, and 105 is 一百零五."""
    spelt = _in_full(number)
    return spelt[1:] if spelt.startswith("一十") else spelt


def financial(number: int) -> str:
    """A number in financial numerals: 12 is 壹拾贰."""
    return _in_full(number).translate(_FINANCIAL)


def financial_digits(digits: str) -> str:
    return chinese_digits(digits).translate(_FINANCIAL)


def letter(number: int) -> str:
    """A to Z, and then digits."""
    return ascii_uppercase[number - 1] if 0 < number <= len(ascii_uppercase) else str(number)


def roman(number: int) -> str:
    spelt = ""
    for value, letters in _ROMAN.items():
        count, number = divmod(number, value)
        spelt += letters * count
    return spelt


def _in_full(number: int) -> str:
    for value, unit in _UNITS.items():
        if number >= value:
            count, rest = divmod(number, value)
            gap = "零" if rest < value // 10 else ""
            return _in_full(count) + unit + (gap + _in_full(rest) if rest else "")
    return chinese_digits(str(number))
