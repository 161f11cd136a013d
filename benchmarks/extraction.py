"""Content, headline, date and page type, beside the peers. Takes the folder of labelled data."""

import re
import sys
import time
import zlib
from collections import Counter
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


def ours(record):
    page = read(record)
    return page.title, page.text


def with_trafilatura(record):
    if record.get("title"):  # it gives a headline only with all its metadata, which is slower
        found = trafilatura.bare_extraction(record["html"], with_metadata=True)
        return (found.title or "", found.text or "") if found else ("", "")
    return "", trafilatura.extract(record["html"]) or ""


def with_readability(record):
    with suppress(Unparseable):
        document = readability.Document(record["html"])
        return document.short_title(), lxml.html.fromstring(document.summary()).text_content()
    return "", ""


def with_resiliparse(record):
    tree = HTMLTree.parse(record["html"])
    return tree.title, extract_plain_text(tree, main_content=True)


def score(record, title, text):
    return f1(f"{title}\n{text}" if record.get("title") else text, record["text"])


def compare(name, extractor, pages):
    started = time.process_time()
    results = [extractor(record) for record in pages]
    speed = len(pages) / (time.process_time() - started)
    scored = [(page, score(page, *result)) for page, result in zip(pages, results, strict=True)]
    cells = (
        mean(f for page, f in scored if group_of(page) == group and keep(page))
        for keep in (bool, is_held_out)
        for group in GROUPS
    )
    return name, *cells, speed


def fields(pages, typed):
    headlines = [
        TOKEN.findall(read(p).title) == TOKEN.findall(p["title"]) for p in pages if p.get("title")
    ]
    dates = [str(read(p).published)[:10] == p["date"][:10] for p in pages if p.get("date")]
    types = [(read(p).page_type == "content") == (p["page_type"] == "content") for p in typed]
    articles = [read(p).page_type == "content" for p in pages]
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
    extractors = {
        "seospider": ours,
        "trafilatura": with_trafilatura,
        "readability-lxml": with_readability,
        "resiliparse": with_resiliparse,
    }
    header = ("F1", *GROUPS, *(f"{group}, held out" for group in GROUPS), "pages per CPU second")
    table(header, (compare(name, extractor, pages) for name, extractor in extractors.items()))
    table(("field", "pages", "right"), fields(pages, records(data / "page-types.jsonl.gz")))
