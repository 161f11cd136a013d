"""Content, headline, date and page type, beside the peers. Takes the folder of labelled data."""

import gc
import re
import sys
import time
import zlib
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from statistics import mean

import lxml.html
import readability
import trafilatura
from readability.readability import Unparseable
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree

from benchmarks.harness import records, table
from seospider import extract

TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
STAND_IN = "http://example.com/a/b.html"  # so that links are resolved, and timed, on every page
GROUPS = ("zh article", "en article", "forum")


def shingles(text):
    tokens = TOKEN.findall(text)
    return Counter(tuple(tokens[n : n + 4]) for n in range(max(len(tokens) - 3, bool(tokens))))


def f1(found, gold):
    found, gold = shingles(found), shingles(gold)
    return 2 * (found & gold).total() / (found.total() + gold.total() or 1)


def group_of(record):
    return "forum" if record["kind"] == "forum" else f"{record['lang']} article"


def is_held_out(record):
    """The constants were tuned on the other half of the hosts."""
    return zlib.crc32(record["host"].encode()) % 2 == 1


def read(record):
    return extract(record["html"], record.get("url") or STAND_IN)


def with_trafilatura(record):
    return "", trafilatura.extract(record["html"]) or ""


def trafilatura_headline(record):
    """It gives a headline only with all its metadata, which is slow, so this is not timed."""
    return trafilatura.extract_metadata(record["html"], extensive=False).title or ""


def with_readability(record):
    with suppress(Unparseable):
        document = readability.Document(record["html"])
        return document.short_title(), lxml.html.fromstring(document.summary()).text_content()
    return "", ""


def with_resiliparse(record):
    tree = HTMLTree.parse(record["html"])
    return tree.title, extract_plain_text(tree, main_content=True)


EXTRACTORS = {
    "seospider": read,
    "trafilatura": with_trafilatura,
    "readability-lxml": with_readability,
    "resiliparse": with_resiliparse,
}


def race(pages):
    """Each reads each page once, in turn, so that none has a warm cache or a quieter machine."""
    results, seconds = defaultdict(list), Counter()
    for record in pages:
        for name, extractor in EXTRACTORS.items():
            started = time.process_time()
            results[name].append(extractor(record))
            seconds[name] += time.process_time() - started
    return results, seconds


def score(record, title, text):
    return f1(f"{title}\n{text}" if record.get("title") else text, record["text"])


def quality(pages, results):
    scored = [(page, score(page, *result)) for page, result in zip(pages, results, strict=True)]
    return (
        mean(f for page, f in scored if group_of(page) == group and keep(page))
        for keep in (bool, is_held_out)
        for group in GROUPS
    )


def fields(pages, found, typed):
    pairs = list(zip(pages, found, strict=True))
    headlines = [
        TOKEN.findall(page.title) == TOKEN.findall(p["title"])
        for p, page in pairs
        if p.get("title")
    ]
    dates = [str(page.published)[:10] == p["date"][:10] for p, page in pairs if p.get("date")]
    types = [(read(p).page_type == "content") == (p["page_type"] == "content") for p in typed]
    articles = [page.page_type == "content" for page in found]
    results = {
        "headline": headlines,
        "date": dates,
        "page type": types,
        "articles typed content": articles,
    }
    return [(name, len(right), sum(right) / len(right)) for name, right in results.items()]


if __name__ == "__main__":
    data = Path(sys.argv[1])
    pages = records(data / "extraction.jsonl.gz")
    gc.freeze()  # or whoever sets off a collection is charged for the data set
    results, seconds = race(pages)
    found = results["seospider"]
    results["seospider"] = [(page.title, page.text) for page in found]
    results["trafilatura"] = [
        (trafilatura_headline(record) if record.get("title") else "", text)
        for record, (_, text) in zip(pages, results["trafilatura"], strict=True)
    ]
    held_out = (f"{group}, held out" for group in GROUPS)
    table(
        ("F1", *GROUPS, *held_out, "pages per CPU second", "times trafilatura"),
        (
            (
                name,
                *quality(pages, results[name]),
                len(pages) / spent,
                seconds["trafilatura"] / spent,
            )
            for name, spent in seconds.items()
        ),
    )
    table(("field", "pages", "right"), fields(pages, found, records(data / "page-types.jsonl.gz")))
