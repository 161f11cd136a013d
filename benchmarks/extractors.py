"""Extraction beside its peers. Takes the folder of labelled data."""

import gc
import sys
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import lxml.html
import readability
import trafilatura
from readability.readability import Unparseable
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree

from benchmarks.extraction import GROUPS, fields, quality, read
from benchmarks.harness import records, table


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
