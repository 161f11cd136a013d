"""What the store knows, as plain data: the whole crawl, its seeds, or one URL."""

import json
import time
from dataclasses import asdict
from datetime import datetime
from typing import Any

from seospider.admin.health import find_troubles, is_crawling
from seospider.admin.index_state import index_state
from seospider.admin.lookup import find_url
from seospider.admin.warnings import abridged
from seospider.core.audience import Audience
from seospider.core.folder import DataFolder
from seospider.core.page import Page, Source, fields_by_name
from seospider.core.urls import site_of
from seospider.frontier.order import UNLINKED
from seospider.indexer.audiences import Audiences, rules_in_force
from seospider.indexer.context import Context
from seospider.indexer.opening import open_store
from seospider.indexer.sync import open_following
from seospider.indexer.templates import OwnPages
from seospider.ingest.recrawl.planning import DAY, plan
from seospider.search.log import LoggedSearches
from seospider.store import Store
from seospider.store.states import Reason, UrlClass
from seospider.store.urls import Url

RUNS_SHOWN = 5
WORKERS_LIFETIME = 15  # seconds
Report = dict[str, Any]


def iso(moment: float | None) -> str | None:
    if not moment:
        return None
    return datetime.fromtimestamp(moment).astimezone().isoformat(timespec="seconds")


def status(folder: DataFolder) -> Report:
    with open_following(folder) as store, store.transaction(writing=False):
        index, sessions = index_state(folder), store.sites.session_parameters()
        warnings = abridged(find_troubles(folder, store, index, time.time()))
        reasons, outages = store.urls.count_by_reason(), store.sites.outages()
        if duplicates := store.duplicates.count_fetched_duplicates():
            reasons |= {
                Reason.INDEXED: reasons[Reason.INDEXED] - duplicates,
                Reason.DUPLICATE: duplicates,
            }
        return {
            **{str(name): count for name, count in store.urls.count_by_class().items()},
            "indexed": index.pages,
            "reasons": reasons,
            "seeds": [seed.url for seed in store.seeds.typed()],
            "warnings": [warning.as_dict() for warning in warnings],
            "workers": _workers(store),
            "runs": [
                run._asdict() | {"started": iso(run.started)}
                for run in store.runs.latest(RUNS_SHOWN)
            ],
            "sites": [
                {
                    "site": site,
                    "pages": pages,
                    "overdue": overdue,
                    "in_doubt": pending,
                    "down_since": iso(outages[site].since) if site in outages else None,
                    "session_parameters": sessions.get(site, []),
                    "oldest_visit": iso(oldest),
                    "latest_visit": iso(latest),
                }
                for site, pages, overdue, pending, oldest, latest in store.schedule.staleness(
                    time.time()
                )
            ],
        }


def running_crawl(folder: DataFolder) -> Report | None:
    """The running crawl's start and, by site, its fetched and waiting URLs. None if idle."""
    with open_store(folder) as store:
        for run in store.runs.latest(1):
            if run.ending is None and is_crawling(folder):
                return {
                    "started": iso(run.started),
                    "sites": store.urls.progress_since(run.started),
                }
    return None


def _workers(store: Store) -> list[Report]:
    """The workers as the coordinator last recorded them, or none if it has stopped."""
    noted = json.loads(store.note("workers") or "{}")
    return noted["workers"] if noted and time.time() - noted["at"] < WORKERS_LIFETIME else []


def seeds(folder: DataFolder) -> list[Report]:
    with open_store(folder) as store:
        remembered = store.seeds.all()
    return [
        {"url": s.url, **asdict(s.rules), "redirected_from": s.redirected_from} for s in remembered
    ]


def _visits(folder: DataFolder, store: Store, url: Url) -> Report:
    """The URL's past visits, and the next as an incremental crawl would now plan it."""
    recrawl = store.schedule.get(url.id)
    if recrawl is None or url.reason.url_class is UrlClass.WAITING:
        waiting = url.reason.url_class is UrlClass.WAITING
        due, why = (max(url.due, time.time()), "it is queued") if waiting else (None, None)
    elif recrawl.fixed_because:
        due, why = recrawl.next_visit or time.time(), recrawl.fixed_because
    else:
        latest = recrawl._replace(interest=LoggedSearches(folder).interest(url.url))
        days, why = plan(url, latest, store.sites.price(site_of(url.url)), time.time())
        due = (url.fetched_at or 0) + days * DAY
    return {
        "changes": recrawl.changes if recrawl else 0,
        "visits": [
            visit._asdict() | {"at": iso(visit.at)}
            for visit in (recrawl.history if recrawl else ())
        ],
        "next_visit": iso(due),
        "next_visit_why": why,
    }


def description_of(page: Page | None, *, is_imported: bool = False) -> Report:
    """What was made of a page, and where each part came from."""
    if page is None:
        return dict.fromkeys(("title", "page_type", "published"))
    sources = {
        name: Source.USER
        if name in page.overridden or (is_imported and not source)
        else source or Source.FILE
        for name, source in page.sources._asdict().items()
        if getattr(page, name)
    }
    return {
        "title": page.title,
        "page_type": page.page_type,
        "published": page.published and page.published.isoformat(),
        "site_name": page.site_name,
        "column": page.column,
        "fields": fields_by_name(page.fields, page.lists),
        "cut": page.cut,
        "sources": sources,
        "selectors": [match._asdict() for match in page.matches],
    }


def inspect(folder: DataFolder, typed: str) -> Report:
    with open_store(folder) as store, store.transaction(writing=False):
        url = find_url(store, typed)
        stored, head = store.pages.get(url.id), store.duplicates.head_of(url.id)
        audiences = Audiences(store, rules_in_force(folder, store))
        seen = Context(store, OwnPages(store), audiences).of(url, stored)
        page, parent = stored and seen.page, store.urls.parent_of(url)
        original = store.urls.by_id(head).url if head != url.id else None
        return {
            "url": url.url,
            "class": url.reason.url_class,
            "reason": Reason.DUPLICATE if original else url.reason,
            "duplicate_of": original,
            "detail": url.detail,
            "status": url.status,
            **description_of(page, is_imported=url.reason is Reason.IMPORTED),
            "audience": str(seen.ruling.audience),
            "audience_why": seen.ruling.why,
            "hidden": seen.ruling.audience is Audience.NOBODY and stored is not None,
            "private": url.is_private,
            "depth": url.depth if url.depth < UNLINKED else None,
            "found_on": parent and parent.url,
            "listed_in": store.mentions.listing(url.url),
            "unlinked_since": iso(url.unlinked_since),
            "value": round(url.cash, 6),
            "site_weight": round(store.sites.weight(site_of(url.url)), 3),
            "links_in": store.links.count_into(url.id),
            "anchors": seen.anchors,
            "first_seen": iso(url.first_seen),
            "fetched_at": iso(url.fetched_at),
            **_visits(folder, store, url),
        }
