"""What a crawl says when it ends."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from seospider.admin.index_state import index_state
from seospider.admin.warnings import WarningKind, abridged, find_warnings
from seospider.core.folder import DataFolder
from seospider.core.terminal import counted
from seospider.core.urls import readable, site_of
from seospider.crawl.job import Job
from seospider.crawl.loop import CrawlLoop
from seospider.frontier.frontier import Frontier
from seospider.pipelines.extract import ocr
from seospider.pipelines.render import HOW_TO_INSTALL, has_extra
from seospider.store import Store
from seospider.store.runs import Ending
from seospider.store.states import BY_HAND, Outcome, Reason

MOST_NAMED = 5  # sites or seeds named in one summary
_REACHED = BY_HAND | {
    Reason.INDEXED,
    Reason.NOINDEX,
    Reason.UNREADABLE,
    Reason.IRRELEVANT,
    Reason.FILTERED,
    Reason.FEED,
    Reason.JAVASCRIPT,
    Reason.OVER_BUDGET,
}


@dataclass(frozen=True, slots=True)
class Summary:
    ending: Ending
    lines: list[str]
    failure: str | None = None  # set if a person is needed
    silent_sites: tuple[str, ...] = ()  # the sites in trouble, if no site answered


def summarise(
    folder: DataFolder,
    store: Store,
    loop: CrawlLoop,
    job: Job,
    ending: Ending,
    seconds: float,
    sheets_read: int,
) -> Summary:
    frontier = loop.frontier
    waiting = frontier.waiting()
    by_site = frontier.troubles(time.time())
    missed = _missed_seeds(store, frontier, by_site)
    failure = None if ending is Ending.INTERRUPTED else _failure(store, loop, by_site, missed)

    if fetched := loop.fetched:
        kinds = ", ".join(f"{count:,} {reason}" for reason, count in fetched.most_common())
        lines = [f"Fetched {counted(fetched.total(), 'page')} in {seconds:.0f} s: {kinds}."]
    elif waiting or by_site or failure or sheets_read:
        lines = ["Fetched no pages."]
    elif job.revisits:
        lines = ["Nothing is due."]
    else:
        lines = [
            "Nothing to do: these seeds are fully crawled.",
            "To refresh them, run `seospider crawl incremental`.",
        ]
    lines += _index_lines(folder)
    if not failure:
        lines += [f"Not reached: {seed}." for seed in missed[:MOST_NAMED]]
        lines += (
            _warnings(folder, store, frontier, by_site)
            if fetched or by_site or not job.revisits
            else ()
        )
    if evicted := loop.ingest.evicted:
        lines.append(
            f"{counted(evicted, 'page')} left the index, which the seeds' rules no longer "
            "admit or their links no longer reach."
        )
    if shells := loop.fetched[Reason.JAVASCRIPT]:
        lines.append(_unrendered(shells))
    lines += _scans(store, sheets_read, frontier.admission.policy.ocr_seconds)
    if fetched and (trapped := store.urls.count(Reason.TRAP, list(frontier.sites))):
        lines.append(
            f"{counted(trapped, 'URL')} left as spider traps; `seospider audit` shows where."
        )
    if waiting:
        lines.append(_left_over(waiting, ending))
    return Summary(ending, lines, failure, () if loop.responses else tuple(by_site))


def _index_lines(folder: DataFolder) -> list[str]:
    pages, warnings, _ = index_state(folder)
    if pages is None:  # the indexer has said why
        return []
    searchable = f"{counted(pages, 'page')} searchable in {folder.path}."
    return [searchable, *(warning.message for warning in warnings[:MOST_NAMED])]


def _warnings(
    folder: DataFolder, store: Store, frontier: Frontier, troubles: dict[str, str]
) -> list[str]:
    found = find_warnings(folder, store, filter(frontier.scope.rules_for, store.sites.names()))
    warnings = [
        warning
        for warning in abridged(found)
        if warning.kind is not WarningKind.SITE_DOWN or warning.site in troubles
    ]
    lines = [warning.message for warning in warnings[:MOST_NAMED]]
    if rest := len(warnings[MOST_NAMED:]):
        lines.append(f"`seospider status` has {counted(rest, 'more warning')}.")
    return lines


def _failure(
    store: Store, loop: CrawlLoop, troubles: dict[str, str], missed: list[str]
) -> str | None:
    if errors := loop.component_errors:
        return (
            f"Your own code failed on {counted(len(errors), 'URL')}, which will be tried again. "
            f"The first was {errors[0]}."
        )
    seeds = map(store.urls.get, loop.frontier.scope.seeds)
    reached = any(url and url.reason in _REACHED for url in seeds)
    if missed and not reached and not loop.fetched.keys() & {Reason.INDEXED, *Outcome}:
        return f"None of the seeds could be reached. {'; '.join(missed[:MOST_NAMED])}."
    # A site that had nothing due is not known to be in trouble.
    is_down = {*troubles, *store.sites.outages()}.__contains__
    kept = filter(loop.frontier.scope.own_rules, store.sites.with_pages())
    if troubles and not loop.responses and all(map(is_down, kept)):
        named = [f"{site}: {why}" for site, why in troubles.items()][:MOST_NAMED]
        return f"No site answered. {'; '.join(named)}."
    return None


def _missed_seeds(store: Store, frontier: Frontier, troubles: dict[str, str]) -> list[str]:
    missed = []
    for url in filter(None, map(store.urls.get, frontier.scope.seeds)):
        if url.reason is Reason.NEW:
            why = troubles.get(site_of(url.url), "")
        elif url.reason is Reason.REDIRECT:
            why = "it redirects in a loop" if _loops(store, url.url) else ""
        else:
            why = "" if url.reason in _REACHED else f"{url.reason}: {url.detail}".strip(": ")
        if why:
            missed.append(f"{readable(url.url)} ({why})")
    return missed


def _loops(store: Store, start: str) -> bool:
    seen = set()
    url = store.urls.get(start)
    while url and url.reason is Reason.REDIRECT and url.id not in seen:
        seen.add(url.id)
        url = store.urls.get(url.detail)
    return url is not None and url.id in seen


def _scans(store: Store, sheets_read: int, seconds: float) -> Iterator[str]:
    if sheets_read:
        yield f"OCR read {counted(sheets_read, 'page')}."
    if not (unread := store.scans.count_unread()):
        return
    left = f"Scanned files and notices in pictures that are still unread: {unread:,}"
    if not ocr.is_installed():
        yield f"{left}. For OCR, {ocr.HOW_TO_INSTALL}."
    else:
        yield f"{left}. Each run gives OCR {seconds:g} seconds (OCR_SECONDS)."


def _unrendered(shells: int) -> str:
    need = f"{counted(shells, 'page')} {'needs' if shells == 1 else 'need'} JavaScript"
    if not has_extra():
        return f"{need}. To turn rendering on, {HOW_TO_INSTALL}."
    return (
        f"{need}. Rendering takes Chromium and RENDER=true; "
        "`seospider inspect URL` says what stopped it."
    )


def _left_over(waiting: dict[str, int], ending: Ending) -> str:
    causes = {
        Ending.FINISHED: f"Postponed for more than a minute: {', '.join([*waiting][:MOST_NAMED])}",
        Ending.INTERRUPTED: "Interrupted",
    }
    return (
        f"{causes.get(ending, f'Stopped at {ending}')}. {counted(sum(waiting.values()), 'URL')} "
        "left waiting for the next run; the same command carries on."
    )
