"""The regular expressions of `allow` and `deny`, which no URL can keep busy for long."""

import regex

from seospider.core.errors import InputError
from seospider.core.urls import readable

LONGEST_MATCH = 1.0  # seconds for one URL; an ordinary pattern takes microseconds
# Shaped like the addresses on which nested repeats take exponential time.
_TRIAL = f"http://example.cn/{'a' * 40}/{'a1/' * 15}{'1' * 40}.a!"


def check_pattern(name: str, pattern: str) -> str:
    try:
        regex.compile(pattern)
    except regex.error as error:
        raise InputError(f"{name} is not a regular expression: {error}.") from None
    matches(pattern, _TRIAL)
    return pattern


def matches(pattern: str, url: str) -> bool:
    """Whether the pattern matches the URL, either percent-encoded or decoded."""
    try:
        return any(
            regex.search(pattern, form, timeout=LONGEST_MATCH) for form in {url, readable(url)}
        )
    except TimeoutError:
        raise InputError(
            f"The pattern {pattern} takes too long to match {url}. Give its seed again with a "
            "pattern that has no repeat inside another, as (a+)+ has."
        ) from None
