"""How well content, headline, date and page type are read from labelled pages."""

import re
import zlib
from collections import Counter
from statistics import mean

from benchmarks.harness import records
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


def figures(data):
    pages = records(data / "extraction.jsonl.gz")
    found = [*map(read, pages)]
    scores = quality(pages, [(page.title, page.text) for page in found])
    checks = fields(pages, found, records(data / "page-types.jsonl.gz"))
    f1s = {f"F1, {group}": one for group, one in zip(GROUPS, scores, strict=False)}
    return f1s | {name: share for name, _, share in checks}
