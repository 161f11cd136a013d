"""What meta robots and X-Robots-Tag ask of this spider."""

import re
from collections.abc import Iterable

AGENT = "seospider"  # the name that robots.txt and these tags address us by
_OBEYED = frozenset({"noindex", "nofollow", "noarchive"})
_TAKE_A_VALUE = {"unavailable_after", "max-snippet", "max-image-preview", "max-video-preview"}


def directives(tags: Iterable[str]) -> frozenset[str]:
    """Each tag is a list such as `noarchive, googlebot: noindex`."""
    found = set()
    for tag in tags:
        ours = True
        for word, colon in re.findall(r"([a-z][\w-]*)\s*(:?)", tag.lower()):
            if colon and word not in _TAKE_A_VALUE:
                ours = word == AGENT
            elif ours and word == "none" and "max-image-preview" not in tag.lower():
                found |= {"noindex", "nofollow"}
            elif ours and word in _OBEYED:
                found.add(word)
    return frozenset(found)
