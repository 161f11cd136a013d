"""What a crawl has been asked to do: its `-a` arguments, checked."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from seospider.core.errors import InputError
from seospider.frontier.patterns import check_pattern
from seospider.ingest.seeds import parse_seed, read_seeds
from seospider.store.seeds import Reach, Rules, Seed

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}
RULE_ARGUMENTS = ("scope", "allow", "deny", "max_depth")
ARGUMENTS = ("seeds", *RULE_ARGUMENTS, "max_pages", "max_time")


@dataclass(frozen=True, slots=True)
class Job:
    seeds: list[Seed] = field(default_factory=list)  # none means every remembered seed
    bad_seeds: list[str] = field(default_factory=list)
    rules_given: frozenset[str] = frozenset()  # by name; a seed keeps its other rules
    needs_topic: bool = False
    examples: list[Seed] = field(default_factory=list)  # pages that the topic is learnt from
    max_pages: int | None = None
    max_time: float = math.inf
    revisits: bool = False
    refresh: bool = False  # revisit everything, due or not
    forever: bool = False
    wants_items: bool = False  # the user's components or feeds would miss a page that gives a 304


def parse_job(given: Mapping[str, object], accepted: tuple[str, ...] = ARGUMENTS) -> Job:
    clears_topic = given.get("topic") == ""  # which any spider may do
    if unknown := sorted(set(given) - set(accepted) - ({"topic"} if clears_topic else set())):
        raise InputError(f"There is no argument {unknown[0]!r}. Use: {', '.join(accepted)}.")
    arguments = {
        name: "\n".join(value) if isinstance(value, list | tuple) else str(value).strip()
        for name, value in given.items()
    }
    words, examples = _topic(arguments.get("topic", ""))
    rules = Rules(
        scope=_scope(arguments.get("scope") or Reach.SITE),
        allow=check_pattern("allow", arguments.get("allow", "")),
        deny=check_pattern("deny", arguments.get("deny", "")),
        max_depth=_number(arguments, "max_depth", least=0) if arguments.get("max_depth") else None,
        topic=words,
    )
    rules_given = [name for name in (*RULE_ARGUMENTS, "topic") if name in arguments]
    seeds: list[Seed] = []
    bad_seeds: list[str] = []
    if "seeds" in arguments:
        seeds, bad_seeds = read_seeds(arguments["seeds"], rules) if arguments["seeds"] else ([], [])
        if not seeds:
            raise InputError("; ".join(["There is no usable seed", *bad_seeds[:10]]) + ".")
    elif rules_given:
        raise InputError(f"{rules_given[0]} belongs to a seed, so give -a seeds=... as well.")
    return Job(
        seeds=seeds,
        bad_seeds=bad_seeds,
        rules_given=frozenset(rules_given),
        needs_topic="topic" in accepted and not clears_topic,
        examples=examples,
        max_pages=_number(arguments, "max_pages", least=1),
        max_time=_duration(arguments["max_time"]) if "max_time" in arguments else math.inf,
        refresh=_switch(arguments, "refresh", on=("all",), off=("due",)),
        forever=_switch(arguments, "forever", on=("1", "true", "yes"), off=("0", "false", "no")),
    )


def _topic(typed: str) -> tuple[tuple[str, ...], list[Seed]]:
    """The topic's words, and its example pages."""
    parts = re.findall(r"https?://(?:(?!,https?:)[^\s，、])+|[^\s,，、;；]+", typed)
    examples = [parse_seed(part, Rules(max_depth=0)) for part in parts if "://" in part]
    return tuple(part for part in parts if "://" not in part), examples


def _switch(
    arguments: Mapping[str, str], name: str, on: tuple[str, ...], off: tuple[str, ...]
) -> bool:
    typed = arguments.get(name, off[0]).lower()
    if typed not in on + off:
        raise InputError(f"{name} must be {on[0]} or {off[0]}, not {typed!r}.")
    return typed in on


def _scope(typed: str) -> Reach:
    try:
        return Reach(typed.lower())
    except ValueError:
        raise InputError(f"scope must be site, domain or web, not {typed!r}.") from None


def _number(arguments: Mapping[str, str], name: str, least: int) -> int | None:
    if (typed := arguments.get(name)) is None:
        return None
    if not re.fullmatch(r"\d{1,15}", typed) or int(typed) < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {typed!r}.")
    return int(typed)


def _duration(typed: str) -> float:
    if not re.fullmatch(r"(?:\d+(?:\.\d+)?[smhd])*(?:\d+(?:\.\d+)?)?", typed.lower()) or not typed:
        raise InputError(f"max_time must look like 90s, 30m or 1h30m, not {typed!r}.")
    parts = re.findall(r"([\d.]+)([smhd]?)", typed.lower())
    return sum(float(amount) * _SECONDS[unit] for amount, unit in parts)
