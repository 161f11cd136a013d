"""What meta robots and X-Robots-Tag ask of this spider."""

import re
from collections.abc import Iterable

AGENT = "seospider"  # the name that robots.txt and these tags address us by
_OBEYED = frozenset({"noindex", "nofollow", "noarchive"})
# A directive with a value, which for `unavailable_after` is a date that may hold commas and colons.
_WITH_A_VALUE = re.compile(
    r"max-[a-z-]+\s*:\s*[\w-]*|unavailable_after\s*:(?:\s*[a-z]{3,9},)?(?:(?!\bno[infa])[^,;])*"
)


def directives(tags: Iterable[str]) -> frozenset[str]:
    """Each tag is a list such as `noarchive, googlebot: noindex`."""
    found = set()
    for tag in tags:
        ours = True
        for word, colon in re.findall(r"([a-z][\w-]*)\s*(:?)", _WITH_A_VALUE.sub("", tag.lower())):
            if colon:
                ours = word == AGENT
            elif ours and word == "none":
                found |= {"noindex", "nofollow"}
            elif ours and word in _OBEYED:
                found.add(word)
    return frozenset(found)
