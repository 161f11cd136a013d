"""The full story of one page: how it was found, what was made of it, and how it ranks."""

import math
from collections import Counter
from contextlib import suppress
from datetime import date

from seospider.admin import reports
from seospider.admin.lookup import find_url
from seospider.admin.reports import Report
from seospider.core.errors import IndexUnavailableError, NoIndexError
from seospider.core.folder import DataFolder
from seospider.core.page import Page, Role
from seospider.core.text import fold
from seospider.core.urls import origin_of
from seospider.frontier.robots import parse_robots
from seospider.index.analysis.words import without_stop_words
from seospider.index.opening import open_index
from seospider.index.query.conditions import EVERYTHING, Word
from seospider.index.query.request import MAX_PER_PAGE
from seospider.indexer.opening import open_store
from seospider.indexer.templates import OwnPages
from seospider.search.engine import SearchEngine
from seospider.store import Store
from seospider.store.urls import Url

MOST_LINKS, MOST_TERMS, MOST_RIVALS, LONGEST_PATH = 100, 12, 5, 100


def story(
    folder: DataFolder, typed: str, query: str | None = None, agent: str | None = None
) -> Report:
    report = reports.inspect(folder, typed)
    with open_store(folder) as store, store.transaction(writing=False):
        url = find_url(store, typed)
        whole, own = store.pages.get(url.id), OwnPages(store).get(url)
        report |= {
            "weight": url.rank,
            "path": _path(store, url),
            "links": [
                {
                    "url": store.urls.by_id(link.source).url,
                    "anchor": link.anchor,
                    "region": link.region.name.lower(),
                    "nofollow": link.nofollow,
                }
                for link in store.links.into(url.id, MOST_LINKS)
            ],
        }
        if whole and own:
            kept = set(own.blocks)
            report |= reading_of(own) | {
                "template": [block.text for block in whole.blocks if block not in kept],
                "top_terms": _top_terms(folder, own),
            }
        if agent:
            file = store.sites.robots(origin_of(url.url))
            report["robots"] = robots_verdict(file.body if file else None, url.url, agent)
    if query is not None:
        with SearchEngine(folder.path, log=False) as engine:
            report["ranking"] = ranking(engine, url.url, query)
    return report


def reading_of(page: Page) -> Report:
    return {
        "canonical": page.canonical,
        "text": page.text,
        "noise": [block.text for block in page.blocks if block.role is Role.ASIDE],
    }


def robots_verdict(body: bytes | None, url: str, agent: str) -> Report:
    """`allowed` is None if the site's robots.txt has not been fetched."""
    rule = None if body is None else parse_robots(body, origin_of(url), agent).forbidding(url)
    return {"agent": agent, "allowed": None if body is None else rule is None, "rule": rule}


def _path(store: Store, url: Url) -> list[str]:
    """The shortest known path of links from a seed to the URL."""
    path = [url]
    while (before := store.urls.parent_of(path[0])) and len(path) < LONGEST_PATH:
        if before in path:
            break
        path.insert(0, before)
    return [step.url for step in path]


def _top_terms(folder: DataFolder, page: Page) -> list[str]:
    """The page's top terms by TF-IDF."""
    with suppress(NoIndexError, IndexUnavailableError):
        reader = open_index(folder).reader(date.today())
        words = reader.checkpoint.segmenter.cut(fold(f"{page.title}\n{page.text}"))
        counts = Counter(
            word for word in without_stop_words(words) if word[1:] and not word.isdigit()
        )
        common = dict(counts.most_common(10 * MOST_TERMS))
        total, *pages = reader.counts([EVERYTHING, *map(Word, common)])
        tf_idf = {
            word: math.sqrt(count) * math.log(1 + total / (1 + having))
            for (word, count), having in zip(common.items(), pages, strict=True)
        }
        return sorted(tf_idf, key=tf_idf.__getitem__, reverse=True)[:MOST_TERMS]
    return []


def ranking(engine: SearchEngine, url: str, query: str) -> Report:
    """`rank` is None if the page is not among the first thousand hits."""
    results = engine.search(query, per_page=MAX_PER_PAGE)
    hits = [] if results.corrected else results.hits
    place = next((n for n, hit in enumerate(hits) if url in (hit.url, *hit.duplicates)), None)
    ours = {} if place is None else hits[place].parts
    above = []
    for rank, hit in enumerate(hits[:place][:MOST_RIVALS], start=1):
        leads = {name: hit.parts.get(name, 0) - ours.get(name, 0) for name in hit.parts | ours}
        more = {name: lead for name, lead in sorted(leads.items(), key=lambda p: -p[1]) if lead > 0}
        above.append(
            {"rank": rank, "url": hit.url, "title": hit.title, "score": hit.score, "more": more}
        )
    return {
        "query": query,
        "total": 0 if results.corrected else results.total,
        "rank": None if place is None else place + 1,
        "shown_as": None if place is None else hits[place].url,
        "score": None if place is None else hits[place].score,
        "parts": ours,
        "above": above,
    }
