"""How public bodies' sites are read and searched. Takes the folder with their pages.

The city has no labelled queries. So articles are looked for by what their own markup gives: the
text of a link to each, and a run of characters from the box that holds its text.
"""

import random
import re
import sys
from collections import defaultdict
from pathlib import Path
from urllib.parse import urljoin

from cssselect import HTMLTranslator

from benchmarks.harness import table
from benchmarks.saved_sites import (
    SHORTEST_BOX,
    box_texts,
    crawled,
    key_of,
    reading,
    saved_records,
    share_kept,
    shares,
)
from seospider import SearchEngine
from seospider.admin import exports

SEARCHES = 500  # of each kind
# Written apart from the extractor's own patterns, so that they can find what those miss.
BYLINE = re.compile(
    r"(?:发布|更新)(?:时间|日期)|来源|作者|(?:浏览|点击|阅读)(?:次?数|量)|分享|二维码|字[号体]"
)
LONGEST_BYLINE = 80  # characters
NUMBERED_LIST = re.compile(r"/(?:index_|list[-_]|\w+_list_)\d+\.s?html?$")
QUOTABLE = re.compile("[\u4e00-\u9fff]{12}")
TITLE_LINK = re.compile(r'<a\s[^>]*?href="([^"#]+)"[^>]*>\s*([\u4e00-\u9fff\d]{10,40})\s*</a>')


def boxes_of(records):
    """The text of each page's labelled box, if its selector matches once."""
    boxes = {}
    for key, record in records.items():
        xpath = record["box"] and HTMLTranslator().css_to_xpath(record["box"])
        if xpath and len(texts := box_texts(record["html"], xpath)) == 1:
            boxes[key] = texts[0]
    return boxes


def is_a_byline(text):
    lines = text.splitlines()
    return bool(lines) and all(len(one) < LONGEST_BYLINE and BYLINE.search(one) for one in lines)


def titles_in_links(records):
    """The pages that each long text of a link leads to."""
    targets = defaultdict(set)
    for (host, path), record in records.items():
        for href, text in TITLE_LINK.findall(record["html"]):
            targets[text].add(
                key_of(urljoin(f"http://{host}{path}", href.replace("https:", "http:")))
            )
    return targets


def found_among(hits, wanted):
    return any(key_of(url) in wanted for hit in hits for url in (hit.url, *hit.duplicates))


def measure(city):
    records, chance = saved_records(city), random.Random(1)
    boxes = boxes_of(records)
    # Drawn from the saved pages alone, so that every version is asked the same.
    quotable = [(key, runs) for key, box in boxes.items() if (runs := QUOTABLE.findall(box))]
    quotes = [chance.choice(runs) for _, runs in chance.sample(quotable, SEARCHES)]
    titled = [pair for pair in titles_in_links(records).items() if pair[1] & records.keys()]
    titles = chance.sample(titled, SEARCHES)
    pages = {key: record["html"] for key, record in records.items()}
    with crawled(pages) as folder, SearchEngine(folder.path, log=False) as engine:
        rows = {key_of(row["url"]): row for row in exports.pages(folder)}
        quoted = [engine.search(f'"{quote}"') for quote in quotes]
        first = [found_among(engine.search(title).hits[:1], wanted) for title, wanted in titles]
    boxed = [(box, rows[key]) for key, box in boxes.items() if key in rows]
    return {
        "saved pages that are indexed": [key in rows for key in records],
        **reading([*rows.values()]),
        "pages that keep four fifths of their box": [
            share_kept(box, row) >= 0.8 for box, row in boxed if len(box) >= SHORTEST_BOX
        ],
        "pages whose text is four fifths from their box": [
            share_kept(text, {"title": "", "text": box}) >= 0.8
            for box, row in boxed
            if len(text := "".join(row["text"].split())) >= SHORTEST_BOX
        ],
        "pages whose text is no mere byline": [not is_a_byline(r["text"]) for r in rows.values()],
        "numbered list pages not typed as articles": [
            row["page_type"] != "content"
            for key, row in rows.items()
            if NUMBERED_LIST.search(key[1])
        ],
        "quotes that find a page": [bool(one.total and not one.corrected) for one in quoted],
        "links' texts that find their page first": first,
    }


def figures(data):
    return shares(measure(data / "city"))


if __name__ == "__main__":
    checks = measure(Path(sys.argv[1]))
    table(("measure", "of", "right"), ((name, len(c), sum(c)) for name, c in checks.items()))
