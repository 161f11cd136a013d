"""robots.txt, per RFC 9309.

Paths are compared as bytes. Chinese sites write a rule in one encoding and their links in
another, so a rule in Chinese stands for its UTF-8, its GB18030 and its own file's bytes.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from seospider.core.decoding import decode
from seospider.core.directives import AGENT
from seospider.core.urls import path_of, without_route

MAX_ROBOTS_BYTES = 512 * 1024  # the RFC asks for at least 500 KiB
# As in Google's parser, a path may follow its field's name with no colon.
_LINE = re.compile(r"\s*([a-z-]+)(?:\s*[:：]\s*|\s+(?=[/*]))([^#]*)", re.IGNORECASE)
_FIELDS = frozenset({"user-agent", "allow", "disallow", "crawl-delay", "sitemap"})


def _octets(path: bytes) -> bytes:
    """Percent-decode a path, except for `/` and `?`, whose escapes mean something else."""
    parts = re.split(rb"(?i)(%2F|%3F)", path)
    return b"".join(
        part.upper() if n % 2 else unquote_to_bytes(part) for n, part in enumerate(parts)
    )


class Rule(NamedTuple):
    length: int
    allows: bool
    pieces: tuple[bytes, ...]  # the pattern between its stars
    to_the_end: bool
    line: str

    def matches(self, path: bytes) -> bool:
        """Match in linear time, which a regular expression would not for a hostile pattern."""
        first, *rest = self.pieces
        if not path.startswith(first):
            return False
        position = len(first)
        for piece in rest:
            if (position := path.find(piece, position)) < 0:
                return False
            position += len(piece)
        return not self.to_the_end or (path.endswith(rest[-1]) if rest else path == first)


@dataclass(frozen=True, slots=True)
class Robots:
    rules: tuple[Rule, ...] = ()  # the most specific first
    crawl_delay: float = 0.0
    sitemaps: tuple[str, ...] = ()

    def forbidding(self, url: str) -> str | None:
        """The line that forbids `url`, if there is one."""
        if not self.rules:
            return None
        path = _octets(path_of(without_route(url)).encode())
        rule = next((rule for rule in self.rules if rule.matches(path)), None)
        return None if rule is None or rule.allows else rule.line


def is_robots_file(body: bytes, origin: str) -> bool:
    """Whether the body is a robots.txt, and not a page or a notice served in its place."""
    text = decode(body, None, origin)[1]
    lines = [line for line in map(str.strip, text.splitlines()) if line and line[0] != "#"]
    names = (line[1].lower() for line in map(_LINE.match, lines) if line)
    return not lines or not _FIELDS.isdisjoint(names)


def parse_robots(body: bytes, origin: str, agent: str = AGENT) -> Robots:
    encoding, text = decode(body[:MAX_ROBOTS_BYTES], None, origin)
    groups: dict[int, list[tuple[str, str]]] = {}  # by how closely they name the agent
    agents: set[int] = set()
    sitemaps = []
    in_rules = False
    for line in filter(None, map(_LINE.match, re.split(r"[\r\n]", text))):
        name, value = line[1].lower(), line[2].strip()
        if name == "user-agent":
            if in_rules:
                agents, in_rules = set(), False
            if closeness := _closeness(value, agent):
                agents.add(closeness)
                groups.setdefault(closeness, [])
        elif name == "sitemap":
            sitemaps.append(value)
        elif name in ("allow", "disallow", "crawl-delay"):
            in_rules = True
            for closeness in agents:
                groups[closeness].append((name, value))
    ours = groups[max(groups)] if groups else []
    rules = {rule for name, value in ours for rule in _rules(name, value, encoding)}
    delays = (re.match(r"\d+(?:\.\d+)?", value) for name, value in ours if name == "crawl-delay")
    return Robots(
        rules=tuple(sorted(rules, reverse=True)),
        crawl_delay=max((float(delay[0]) for delay in delays if delay), default=0.0),
        sitemaps=tuple(sitemaps),
    )


def _closeness(named: str, agent: str) -> int:
    """How well a User-agent line names the spider, or 0. Baiduspider covers Baiduspider-render."""
    token, name = (" ".join(one.lower().split()) for one in (re.split("[/(]", named)[0], agent))
    if token and token in name and re.search(rf"(?:^|[;(] ?){re.escape(token)}(?![a-z0-9_])", name):
        return 1 + len(token)
    return 1 + len(name) if token.partition(" ")[0] == name else int(token.partition(" ")[0] == "*")


def _rules(name: str, pattern: str, encoding: str) -> Iterator[Rule]:
    if name == "crawl-delay" or not pattern:
        return
    stars = (pattern if pattern[0] in "/*" else f"/{pattern}").removesuffix("$").split("*")
    for codec in ("utf-8", "gb18030", *([] if encoding.startswith("utf") else [encoding])):
        pieces = tuple(_octets(piece.encode(codec, "replace")) for piece in stars)
        length = len(b"*".join(pieces)) + pattern.endswith("$")
        line = f"{name.capitalize()}: {pattern}"
        yield Rule(length, name == "allow", pieces, pattern.endswith("$"), line)
