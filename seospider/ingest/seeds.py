"""Seeds as people type them, on the command line or in a file, and remembering them."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from seospider.core.errors import InputError
from seospider.core.text_files import read_lines
from seospider.core.urls import has_scheme, host_of, site_of, typed_address
from seospider.frontier.scope import Scope
from seospider.store import Store
from seospider.store.seeds import Rules, Seed

_COMMENT = re.compile(r"(?:^|\s)[#＃].*|^\s*//\s.*")
# An ASCII comma or semicolon may be part of a path, so it splits seeds only where a host follows.
_HOST_AHEAD = (
    r"""["']?(?:[a-z]+[:：][/／]|localhost\b|\[|[\w-]+(?:[.。][\w-]+)+(?:[:/,;，\s"']|$))"""
)
_FILE_AHEAD = r"[\w-]+\.(?:s?html?|php|aspx?|jsp|\d+)(?![.\w])"
_SEPARATOR = re.compile(
    rf"[\s，；]+|、(?={_HOST_AHEAD})|[,;]+(?=\s|$|(?!{_FILE_AHEAD}){_HOST_AHEAD})", re.IGNORECASE
)
_LIST_MARK = re.compile(r"[-*•]|\d+[.)、]?")
_FILE_NAME = re.compile(r"[.~/].*|[^:?]*\.(?:txt|csv|tsv|list|lst)", re.IGNORECASE)


def read_seeds(typed: str, rules: Rules) -> tuple[list[Seed], list[str]]:
    """The good seeds, and a message for each bad one."""
    path = Path(os.path.expanduser(typed))  # noqa: PTH111 - Path's own raises on ~nobody
    if os.path.exists(path) and not path.is_dir():  # noqa: PTH110 - and on a long name
        lines = [(f"{path}, line {n}", line) for n, line in enumerate(read_lines(path), start=1)]
    elif _FILE_NAME.fullmatch(typed) and not re.match(r"//|[\w-]+(?:\.[\w-]+)+/", typed):
        raise InputError(f"There is no seed file at {path.absolute()}.")
    else:
        lines = [("seeds", line) for line in typed.splitlines()]
    seeds: dict[str, Seed] = {}
    problems = []
    for place, line in lines:
        for entry in _entries(line):
            try:
                seed = parse_seed(entry, rules)
                seeds.setdefault(seed.url, seed)
            except InputError as error:
                problems.append(f"{place}: {error}")
    return list(seeds.values()), problems


def _entries(line: str) -> list[str]:
    entries = []
    for part in _SEPARATOR.split(_COMMENT.sub("", line)):
        # Before any path, a comma can only be a separator.
        before_path = re.match(r"(?:[^/,;]*[,;])*", part)
        assert before_path
        entries += [*re.split("[,;]", before_path[0]), part[before_path.end() :]]
    stripped = (entry.strip("\"'“”‘’<>\ufeff\u200b").rstrip("。") for entry in entries)
    return [entry for entry in stripped if entry and not _LIST_MARK.fullmatch(entry)]


def parse_seed(typed: str, rules: Rules) -> Seed:
    address = typed_address(typed)
    site = site_of(address)
    if not has_scheme(typed) and not re.search("[.:]", site) and host_of(site) != "localhost":
        raise InputError(f"{typed!r} is not a web address")
    return Seed(address, rules)


def remember_seeds(store: Store, seeds: Sequence[Seed]) -> None:
    """Store the seeds. Submitted pages within their scope take on their rules."""
    for seed in seeds:
        store.seeds.remember(seed)
        url = store.urls.get(seed.url)
        for address in [hop.url for hop in store.urls.hops(url)] if url else [seed.url]:
            if store.sites.is_dropped(site_of(address)):
                store.sites.set_dropped(site_of(address), dropped=False)
    scope = Scope(store.seeds.with_redirects(seed for seed in seeds if not seed.submitted))
    remembered = store.seeds.typed() if scope.seeds else []
    if covered := [s for s in remembered if s.submitted and scope.own_rules(site_of(s.url))]:
        scope = Scope(store.seeds.with_redirects(s for s in remembered if not s.submitted))
        for seed in covered:
            rules = scope.rules_to_inherit(site_of(seed.url))
            store.seeds.amend(replace(seed, rules=rules, precedence=0))
