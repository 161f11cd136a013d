"""How a university's sites are read and searched. Takes the folder with their pages and queries."""

import json
import re
import sys
from pathlib import Path

from benchmarks.harness import letters, table
from benchmarks.saved_sites import (
    SHORTEST_BOX,
    box_texts,
    crawled,
    key_of,
    reading,
    saved_pages,
    share_kept,
    shares,
)
from seospider import SearchEngine
from seospider.admin import exports

CONTENT_BOX = '//*[contains(@class, "wp_articlecontent") or starts-with(@id, "vsb_content")]'
CMS_NAMES = re.compile("wp_articlecontent|vsb_content|v_news_content")
SNIPPET = 160  # characters of one that count as being on the screen


def rows_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def measure(campus, pages, served):
    """The checks, and the pages as they were read."""
    queries, asks = rows_of(campus / "queries.jsonl"), rows_of(campus / "asks.jsonl")
    with crawled(served) as folder, SearchEngine(folder.path, log=False) as engine:
        rows = list(exports.pages(folder))
        results, answers = ([engine.search(q["query"]) for q in qs] for qs in (queries, asks))
    asked = [*zip(asks, answers, strict=True)]
    unanswerable = [one for q, one in zip(queries, results, strict=True) if q["kind"] == "none"]
    htmls = ((row, pages.get(key_of(row["url"]), "")) for row in rows)
    boxes = [
        (box, row)
        for row, html in htmls
        if CMS_NAMES.search(html)
        for box in box_texts(html, CONTENT_BOX)[:1]
        if len(box) >= SHORTEST_BOX
    ]
    return {
        "saved pages that are indexed": [True] * len(rows) + [False] * (len(pages) - len(rows)),
        **reading(rows),
        "pages that keep half of their CMS's box": [share_kept(*one) >= 0.5 for one in boxes],
        "pages that keep four fifths of it": [share_kept(*one) >= 0.8 for one in boxes],
        **wanted_pages("queries", queries, [[hit.url for hit in one.hits] for one in results]),
        "questions with their page first": [bool(answering(a, one.hits[:1])) for a, one in asked],
        "spoken questions with their page first": [
            bool(answering(ask, one.hits[:1])) for ask, one in asked if ask["kind"] == "spoken"
        ],
        "questions with their answer shown": [is_shown(a, one) for a, one in asked if a["answers"]],
        "answers that are right": [is_right(ask, one.answer) for ask, one in asked if one.answer]
        + [False for one in unanswerable if one.answer],
    }, rows


def wanted_pages(name, queries, results):
    graded = [
        [query["grades"].get("".join(key_of(url))) for url in urls]
        for query, urls in zip(queries, results, strict=True)
        if 2 in query["grades"].values()
    ]
    return {
        f"{name} with the wanted page first": [2 in grades[:1] for grades in graded],
        f"{name} with it in the top three": [2 in grades[:3] for grades in graded],
    }


def answering(ask, hits):
    """A collapsed duplicate counts as its hit."""
    return [
        hit
        for hit in hits
        if any("".join(key_of(url)) in ask["pages"] for url in (hit.url, *hit.duplicates))
    ]


def is_shown(ask, results):
    """In the answer or in a hit for the right page, if that is among the first three."""
    above = results.answer.text if results.answer else ""
    hits = answering(ask, results.hits[:3])
    return any(
        says(ask, text) for hit in hits for text in (above, hit.title + hit.snippet[:SNIPPET])
    )


def is_right(ask, answer):
    """A question that has no short answer is answered by its page."""
    return says(ask, answer.text) if ask["answers"] else "".join(key_of(answer.url)) in ask["pages"]


def says(ask, text):
    return any(letters(answer) in letters(text) for answer in ask["answers"])


def figures(data):
    pages = saved_pages(data / "campus")
    return shares(measure(data / "campus", pages, pages)[0])


def main(campus):
    from benchmarks.baseline import Baseline  # it needs the bench extra

    pages, queries = saved_pages(campus), rows_of(campus / "queries.jsonl")
    # With the names of the content boxes changed, only the general rules can find the text.
    disguised = {key: CMS_NAMES.sub("box", html) for key, html in pages.items()}
    columns = []
    for served in (pages, disguised):
        checks, rows = measure(campus, pages, served)
        found = map(Baseline(rows).urls, (query["query"] for query in queries))
        columns.append(checks | wanted_pages("the baseline's queries", queries, found))
    as_saved, general = columns
    table(
        ("measure", "as saved", "with no CMS known"),
        (
            (name, *(f"{sum(one)} of {len(one)}" for one in (each, general[name])))
            for name, each in as_saved.items()
        ),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
