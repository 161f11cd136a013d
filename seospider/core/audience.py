"""Who may see a page, going by its own address and the way in which it was fetched.

`indexer/audiences.py` adds what the store knows: takedowns, and the pages that link to a file.
"""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from seospider.core.errors import InputError
from seospider.core.site_config import AccessRule, keys_of, names_site_of


class Audience(IntEnum):
    """Who may see a page. Each audience includes those before it."""

    NOBODY = 0
    OWNER = 1
    INTERNAL = 2  # visitors from INTERNAL_NETWORKS
    PUBLIC = 3

    def __str__(self) -> str:
        return self.name.lower()

    @classmethod
    def of_viewer(cls, name: object) -> "Audience":
        """Parse a viewer's audience. They see its pages and those of every wider one."""
        for audience in (cls.PUBLIC, cls.INTERNAL, cls.OWNER):
            if name in (audience, str(audience)):
                return audience
        raise InputError(f"An audience is 'public', 'internal' or 'owner', not {name!r}.")


class Ruling(NamedTuple):
    audience: Audience
    why: str
    linker: str = ""  # for a file, the page whose link gives it so wide an audience


AccessRules = Mapping[str, AccessRule]  # by key
_UNRESTRICTED = Ruling(Audience.PUBLIC, "nothing restricts it")


def own_audience(rules: AccessRules, url: str, *, with_headers: bool, intranet: bool) -> Ruling:
    """A URL's audience by `sites.toml` and how it was fetched.

    The most specific key decides each setting. A value that shows pages to more people reaches
    only the site that its key names, while one that restricts them also reaches subdomains.
    """
    hiding = opened = internal = external = ""  # the keys that decide
    for key in keys_of(url) if rules else ():
        if rule := rules.get(key):
            is_near = rule.wildcard or names_site_of(key, url)
            if rule.hide is not None:
                hiding = key if rule.hide else ""
            if rule.public is False or (rule.public and is_near):
                opened = key if rule.public else ""
            if rule.internal or (rule.internal is False and is_near):
                internal, external = (key, "") if rule.internal else ("", key)
    if hiding:
        return Ruling(Audience.NOBODY, f"sites.toml hides {hiding}")
    if with_headers and not opened:
        return Ruling(Audience.OWNER, "it was fetched with the headers in sites.toml")
    if internal:
        return Ruling(Audience.INTERNAL, f"sites.toml marks {internal} as internal")
    if intranet and not external:
        return Ruling(Audience.INTERNAL, "it was fetched from a private address")
    if with_headers or intranet:
        return Ruling(Audience.PUBLIC, f"sites.toml opens {opened if with_headers else external}")
    return _UNRESTRICTED


def changed_keys(before: AccessRules, after: AccessRules) -> set[str]:
    return {key for key, _ in before.items() ^ after.items()}


def widest_of(first: AccessRules, second: AccessRules) -> AccessRules:
    """Rules that restrict a page only where both sets do."""

    def restricts(one: bool | None, other: bool | None) -> bool | None:
        return False if False in (one, other) else one and other

    widest = {}
    for key in first.keys() | second.keys():
        a, b = first.get(key, AccessRule()), second.get(key, AccessRule())
        public = a.public or b.public or (False if a.public is b.public is False else None)
        said = restricts(a.hide, b.hide), restricts(a.internal, b.internal), public
        if said != (None, None, None):
            widest[key] = AccessRule(*said, a.wildcard or b.wildcard)
    return widest
