"""What the owner says of each site, in `sites.toml`.

A key is a domain, a host, a site, or a site with a path. Of the keys that cover a URL, the more
specific overrides the less, setting by setting.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntFlag, auto
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from seospider.core import urls
from seospider.core.text import fingerprint

LOGO_SUFFIXES = (".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico")
FETCH_SETTINGS = ("headers", "render", "allow_post")
READING_SETTINGS = ("title", "date", "content", "drop", "fields")
_LOGOUT = re.compile(r"(?:log|sign)[_-]?(?:out|off)|loginout", re.IGNORECASE)


class AccessRule(NamedTuple):
    """What one key says about who may see its pages: see `audience.py`. None is unset."""

    hide: bool | None = None
    internal: bool | None = None
    public: bool | None = None  # visitors may find what was fetched with the key's headers
    wildcard: bool = False  # the key was typed as *.example.cn


class FetchMode(IntFlag):
    """How a URL's fetch differs from the default. A page is fetched again when that changes."""

    PLAIN = 0
    CREDENTIALS = auto()
    ALWAYS_RENDER = auto()
    NEVER_RENDER = auto()
    POST = auto()


@dataclass(frozen=True, slots=True)
class SiteConfig:
    """The settings that apply to one URL."""

    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)  # all taken for secrets
    render: Literal["auto", "always", "never"] = "auto"
    allow_post: bool = False
    name: str = ""
    logo: str = ""  # the name of a file in the data folder
    category: str = ""
    boost: float = 1.0
    # CSS selectors
    title: str = ""
    date: str = ""
    content: str = ""
    drop: tuple[str, ...] = ()
    fields: tuple[tuple[str, str], ...] = ()

    @property
    def rules(self) -> int:
        """A fingerprint of its selectors, or 0 if it has none."""
        selectors = [getattr(self, name) for name in READING_SETTINGS]
        return fingerprint(repr(selectors)) if any(selectors) else 0

    @property
    def mode(self) -> FetchMode:
        return FetchMode(
            FetchMode.CREDENTIALS * bool(self.headers)
            | FetchMode.ALWAYS_RENDER * (self.render == "always")
            | FetchMode.NEVER_RENDER * (self.render == "never")
            | FetchMode.POST * self.allow_post
        )


DEFAULT_CONFIG = SiteConfig()


@dataclass(frozen=True, slots=True)
class SiteTable:
    """One key's part of the file."""

    values: Mapping[str, Any] = field(repr=False)
    scheme: str = ""  # if the key was typed with one
    wildcard: bool = False  # the key was typed as *.example.cn
    access: AccessRule | None = None
    names: tuple[str, ...] = ()  # the path of TOML table names that leads to it

    def shares_headers(self, key: str, url: str, *, https_only: bool) -> bool:
        """Whether the key's headers go to a URL. Unlike other settings, they skip subdomains."""
        if url.startswith("http:") and self.scheme != "http" and (https_only or self.scheme):
            return False
        return self.wildcard or names_site_of(key, url)


class SiteConfigs:
    def __init__(self, tables: Mapping[str, SiteTable] | None = None) -> None:
        self.is_missing = tables is None  # there is no file, which is not the same as an empty one
        self._tables = dict(sorted((tables or {}).items(), key=lambda pair: specificity(pair[0])))
        self.access_rules = {key: one.access for key, one in self._tables.items() if one.access}

    def names_of(self, key: str) -> tuple[str, ...]:
        """The path of TOML table names to the key's table, or to where a new one would go."""
        return self._tables[key].names if key in self._tables else (key,)

    def setting(self, key: str, name: str) -> Any:
        """The value that this exact key gives a setting, without inheritance, or None."""
        if name in AccessRule._fields:
            return getattr(self.access_rules.get(key), name, None)
        return self._tables[key].values.get(name) if key in self._tables else None

    def for_url(self, url: str, *, https_only: bool = False) -> SiteConfig:
        """The URL's settings. With `https_only` (an https site), http URLs get no headers."""
        values: dict[str, Any] = {}
        for key in keys_of(url) if self._tables else ():
            if table := self._tables.get(key):
                values |= table.values
                if "headers" in table.values and not table.shares_headers(
                    key, url, https_only=https_only
                ):
                    del values["headers"]
        if "headers" in values and _LOGOUT.search(urls.path_of(url)):  # it would end the session
            del values["headers"]
        return SiteConfig(**values)

    def naming_none_of(self, sites: Iterable[str]) -> list[str]:
        """The keys that cover none of the sites. A key with a path covers only its own site."""
        bare = {site.removeprefix("www."): site for site in sites} if self._tables else {}
        hosts = {host for site in bare.values() for host in _hosts_of(site)}
        return [
            key for key in self._tables if key.split("/")[0] not in (bare if "/" in key else hosts)
        ]

    def given(self, name: str, site: str | None = None) -> Iterator[tuple[str, Any]]:
        """Each key that has this setting, with its value, the least specific first."""
        hosts = site and _hosts_of(site)
        for key, table in self._tables.items():
            if name in table.values and (not hosts or key.partition("/")[0] in hosts):
                yield key, table.values[name]


def sites_under(keys: Iterable[str], sites: Iterable[str]) -> list[str]:
    """The sites that any of the keys covers, or covers a part of."""
    hosts = {key.partition("/")[0] for key in keys}
    return [site for site in sites if not hosts.isdisjoint(_hosts_of(site))]


def _hosts_of(site: str) -> set[str]:
    """How a key that covers the site, or a part of it, can begin."""
    return {*domains_of(f"http://{site}/"), site.removeprefix("www.")}


def names_site_of(key: str, url: str) -> bool:
    """Whether the key names the URL's own site, with or without `www.`."""
    named = key.partition("/")[0]
    return urls.site_of(url) in (named, f"www.{named}")


def own_site_key(site: str) -> str:
    """How the index names a site without its subdomains. No key of the file ends in a slash."""
    return f"{site}/"


def indexed_keys_of(url: str) -> tuple[str, ...]:
    site = urls.site_of(url)
    return (*keys_of(url), *map(own_site_key, dict.fromkeys((site, urls.bare(site)))))


def key_for(url: str) -> str:
    """The key that names just this site, or this part of it."""
    return (urls.site_of(url), *sections_of(url))[-1]


def keys_of(url: str) -> tuple[str, ...]:
    """All the keys that cover the URL, the least specific first."""
    return (*domains_of(url), *sections_of(url))


def domains_of(url: str) -> tuple[str, ...]:
    """The keys without a path that cover the URL: its domains, its host, and then its site."""
    site = urls.site_of(url)
    labels = urls.host_of(site).split(".")
    domains = (".".join(labels[n:]) for n in reversed(range(len(labels))))
    return tuple(dict.fromkeys([*domains, site]))


def sections_of(url: str) -> tuple[str, ...]:
    """The keys with a path that cover the URL, from its first folder down to the URL itself."""
    first, *steps = re.split("(?=[/?#])", urls.bare(urls.key(url)))
    prefixes = (prefix.rstrip("/") for prefix in accumulate(steps, initial=first))
    return tuple(dict.fromkeys(prefix for prefix in prefixes if prefix != first))


def specificity(key: str) -> tuple[int, int, bool]:
    """Of two keys that cover one URL, the one that overrides sorts later."""
    site, slash, path = key.partition("/")
    return len(re.findall("[/?#]", slash + path)), site.count("."), site != urls.host_of(site)
