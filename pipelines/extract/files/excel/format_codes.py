"""Applying an Excel format code, such as `#,##0.00` or `yyyy"年"m"月"`, to a number."""

import calendar
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from operator import eq, ge, gt, le, lt, ne

_TOKEN = re.compile(
    r""""[^"]*"?|[\\_*].|\[[^]]*\]|General|G/通用格式|AM/PM|A/P|上午/下午|E[+-]"""
    r"|y+|e+|m+|d+|h+|s+(?:\.0+)?|a{3,4}|.",
    re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?[\d.]+)\]")
_COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "<>": ne}
_OF_A_DATE = re.compile(r"[ymdhs]|e+$|aaa|\[(?:h+|m+|s+)\]", re.IGNORECASE)
_GENERAL, _HALVES = ("general", "g/通用格式", "@"), ("am/pm", "a/p", "上午/下午")
_DIGIT = ("0", "#", "?")


def in_general_format(number: float) -> str:
    """All the 15 digits that Excel keeps, so that a student's number is not 2.02401E+11."""
    text = f"{number:.15g}"
    return f"{Decimal(text):f}" if 1e15 <= abs(number) < 1e21 else text


def apply(code: str, number: float, *, from_1904: bool) -> str:
    """Raises `ArithmeticError` or `ValueError` where Excel would show only ####."""
    tokens, is_signed = _section_for(code, number)
    if any(map(_OF_A_DATE.match, tokens)):
        return _as_a_date(tokens, number, from_1904=from_1904)
    sign, size = "-" * (is_signed and number < 0), abs(number)
    if any(token.lower() in _GENERAL for token in tokens):
        general = in_general_format(size)
        return sign + "".join(general if t.lower() in _GENERAL else _literal(t) for t in tokens)
    text = _as_a_fraction(tokens, size) if _is_a_fraction(tokens) else _as_a_number(tokens, size)
    return sign * bool(re.search("[1-9]", text)) + text


@lru_cache(maxsize=256)  # as many formats as Excel allows in a workbook
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        sections.append([]) if token == ";" else sections[-1].append(token)
    return sections[:3]  # a fourth is for text


def _section_for(code: str, number: float) -> tuple[list[str], bool]:
    """The section's tokens, and whether to add a minus sign: one for negatives has its own."""
    sections = [one for one in _sections(code) if "@" not in one] or [["@"]]
    tests = [next(filter(None, map(_CONDITION.fullmatch, one)), None) for one in sections]
    if any(tests):
        met = (not t or _COMPARISONS[t[1]](number, float(t[2])) for t in tests)
        return next((one for one, is_met in zip(sections, met, strict=True) if is_met), ["@"]), True
    place = 1 if number < 0 else 2 if number == 0 else 0
    return (sections[place], place != 1) if place < len(sections) else (sections[0], True)


def _literal(token: str) -> str:
    """What a token that stands for no part of the number shows."""
    if token.startswith("[$"):  # a currency, then a locale
        return token[2:-1].partition("-")[0]
    shown = {'"': token.strip('"'), "\\": token[1:], "_": " ", "*": "", "[": ""}
    return shown.get(token[0], token)


def _as_a_number(tokens: list[str], size: float) -> str:
    mark = next((n for n, token in enumerate(tokens) if token.upper() in ("E+", "E-")), len(tokens))
    point = tokens.index(".") if "." in tokens[:mark] else mark
    whole, part = tokens[:point], tokens[point + 1 : mark]
    skeleton = "".join(token for token in tokens[:mark] if token in (*_DIGIT, ","))
    thousands = len(skeleton) - len(skeleton.rstrip(","))  # each comma at the end divides by 1,000
    value = Decimal(f"{size:.15g}").scaleb(2 * tokens.count("%") - 3 * thousands)
    places, exponent = sum(token in _DIGIT for token in part), ""
    if tokens[mark:]:
        step = max(sum(token in _DIGIT for token in whole), 1)
        rounded = Context(step + places, ROUND_HALF_UP).plus(value)  # 9.999 is 1.00E+01
        power = rounded.adjusted() // step * step if value else 0
        sign = "-" if power < 0 else "+" * tokens[mark].endswith("+")
        value, exponent = value.scaleb(-power), f"E{sign}{_filled(tokens[mark + 1 :], abs(power))}"
    value = value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
    before, _, after = f"{value:f}".partition(".")
    digits = iter(after.rstrip("0"))
    decimals = (
        next(digits, "0" * (t == "0")) if t in _DIGIT else _literal(t) for t in part if t != ","
    )
    is_grouped = "," in skeleton.strip(",")
    return (
        _filled(whole, int(before), is_grouped=is_grouped)
        + "." * (point < mark)
        + "".join(decimals)
        + exponent
    )


def _filled(tokens: list[str], number: int, *, is_grouped: bool = False) -> str:
    """The digits go in from the right, and the first place takes all that are left."""
    places = [n for n, token in enumerate(tokens) if token in _DIGIT]
    least = len(places) - next((k for k, n in enumerate(places) if tokens[n] == "0"), len(places))
    digits = str(number or "").zfill(least)
    shown = ["" if token in (*_DIGIT, ",") else _literal(token) for token in tokens]
    if is_grouped:
        digits, places = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", digits), places[:1]
    for n in reversed(places):
        shown[n], digits = (digits, "") if n == places[0] else (digits[-1:], digits[:-1])
    return "".join(shown)


def _is_a_fraction(tokens: list[str]) -> bool:
    return "/" in tokens and "?" in tokens


def _as_a_fraction(tokens: list[str], size: float) -> str:
    above, _, below = "".join(tokens).partition("/")
    whole, rest = divmod(size, 1) if " " in above.strip() else (0, size)
    if fixed := re.match(r"[1-9]\d*", below):
        top, bottom = round(rest * int(fixed[0])), int(fixed[0])
    else:
        top, bottom = (
            Fraction(rest).limit_denominator(10 ** below.count("?") - 1).as_integer_ratio()
        )
    if top in (0, bottom):
        return str(int(whole) + bool(top))
    return f"{int(whole) or ''} {top}/{bottom}".strip()


def _as_a_date(tokens: list[str], days: float, *, from_1904: bool) -> str:
    codes = [token.lower() for token in tokens]
    if days < 0 or (days < 1 and not from_1904 and any(code[0] in "yed" for code in codes)):
        raise ValueError("a date before the first day")
    seconds = round(days * 86400, max(len(c.partition(".")[2]) * (c[0] == "s") for c in codes))
    # Excel counts a 29 February 1900, which there was not.
    first_day = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 if days >= 61 else 31)
    when = first_day + timedelta(seconds=seconds)
    units = [(n, code.strip("[")[0]) for n, code in enumerate(codes) if _OF_A_DATE.match(code)]
    # An m is the minutes after an hour or before the seconds, and elsewhere the month.
    minutes = {
        n
        for k, (n, unit) in enumerate(units)
        if unit == "m"
        and ((k and units[k - 1][1] == "h") or [u for _, u in units[k + 1 : k + 2]] == ["s"])
    }
    hour = (when.hour - 1) % 12 + 1 if any(code in _HALVES for code in codes) else when.hour

    def shown(n: int, code: str) -> str:
        if code in _HALVES:
            return tokens[n].split("/")[when.hour >= 12]
        if not _OF_A_DATE.match(code):
            return _literal(tokens[n])
        if code[0] == "[":
            return f"{int(seconds // {'h': 3600, 'm': 60, 's': 1}[code[1]]):0{len(code) - 2}}"
        return f"{when.minute:0{len(code)}}" if n in minutes else _part_of(when, hour, code)

    return "".join(shown(n, code) for n, code in enumerate(codes))


def _part_of(when: datetime, hour: int, code: str) -> str:
    unit, length, day = code[0], len(code), when.weekday()
    if unit in "ye":
        return str(when.year)[2 * (unit == "y" and length <= 2) :]
    if unit == "a":
        return "星期" * (length == 4) + "一二三四五六日"[day]
    if unit == "s":
        whole, point, part = code.partition(".")
        return f"{when.second:0{len(whole)}}{point}" + f"{when.microsecond:06}"[: len(part)]
    if unit in "md" and length > 2:
        name = calendar.month_name[when.month] if unit == "m" else calendar.day_name[day]
        return name if length == 4 else name[: 3 if length == 3 else 1]
    return f"{ {'m': when.month, 'd': when.day, 'h': hour}[unit]:0{min(length, 2)}}"
