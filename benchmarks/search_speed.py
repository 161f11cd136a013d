"""Indexing and searching beside stock Whoosh and tantivy.

Takes the output of `seospider export` for some real sites, and a JSON Lines file of queries. The
large index has pages of 40 clauses drawn from those sites. No query is asked twice of one engine.
"""

import json
import random
import re
import sys
from collections import Counter
from dataclasses import replace
from datetime import date, datetime
from itertools import count, islice
from pathlib import Path

import numpy as np
import tantivy
from jieba.analyse import ChineseAnalyzer
from whoosh import fields, qparser
from whoosh.index import create_in

from benchmarks.harness import latencies, scratch, table, timed
from seospider import SearchEngine
from seospider.core.folder import DataFolder
from seospider.core.text import fold
from seospider.index.analysis.documents import analyse
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.analysis.words import cut, without_stop_words
from seospider.index.document import Document, TermField, Zone
from seospider.index.opening import open_index
from seospider.index.query.plan import plan_query
from seospider.index.query.syntax import parse
from seospider.index.query.terms import Shape, terms_of

LARGE, CLAUSES = 100_000, 40
DRAWN_QUERIES = 300


def rows(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").split("\n") if line]


def load(export):
    copied = ("url", "title", "text", "site_name", "column", "page_type")
    return [
        Document(
            number,
            published=row["published"] and datetime.fromisoformat(row["published"]),
            **{name: row[name] or "" for name in copied},
        )
        for number, row in enumerate(rows(export))
    ]


def mixed(documents):
    """Pages without end. Each has the site, column and date of a real one, and a title and a text
    of real clauses."""
    chance = random.Random(0)
    clauses = [one for page in documents for one in re.findall(r"[^\s，。；！？]{4,40}", page.text)]
    articles = [page for page in documents if page.page_type == "content"]
    yield from (page for page in documents if page.page_type == "home")
    for number in count(len(documents)):
        page = chance.choice(articles)
        yield replace(
            page,
            id=number,
            url=f"http://{page.site}/{number}.htm",
            title=chance.choice(clauses),
            text="，".join(chance.choices(clauses, k=CLAUSES)),
        )


def make_queries(documents, given):
    """Those given, and more of one to four words in a row from a random Chinese sentence."""
    chance, queries = random.Random(1), dict.fromkeys(given)
    while len(queries) < len(given) + DRAWN_QUERIES:
        if runs := re.findall("[\u4e00-\u9fd5]{8,}", chance.choice(documents).text):
            words = [
                word for word in without_stop_words(cut(fold(chance.choice(runs)))) if word[1:]
            ]
            start = chance.randrange(len(words) or 1)
            queries[" ".join(words[start : start + chance.randint(1, 4)]) or "帮助"] = None
    return chance.sample(list(queries), len(queries))


def alternatives(documents):
    """Queries as long as are accepted, of the commonest characters."""
    counts = Counter(
        re.findall("[\u4e00-\u9fd5]", "".join(page.text for page in documents[:2_000]))
    )
    common, chance = [character for character, _ in counts.most_common(400)], random.Random(2)
    return ["|".join(chance.sample(common, 250)) for _ in range(5)]


class Ours:
    def __init__(self, path):
        self.backend = open_index(DataFolder.at(path))

    def index(self, documents):
        with self.backend.writer() as writer:
            writer.upsert(documents)
            writer.commit(1)

    def ranker(self):
        reader, lexicon = self.backend.reader(date.today()), Lexicon()
        return lambda query: reader.match(plan_query(parse(query), lexicon)).top(10)()


class Stock:
    def __init__(self, path):
        text = fields.TEXT(stored=True, analyzer=ChineseAnalyzer())
        self.whoosh = create_in(
            path, fields.Schema(url=fields.ID(stored=True), title=text, text=text)
        )

    def index(self, documents):
        with self.whoosh.writer(limitmb=512) as writer:
            for document in documents:
                writer.add_document(url=document.url, title=document.title, text=document.text)

    def searcher(self):
        parser = qparser.MultifieldParser(
            ["title", "text"], self.whoosh.schema, group=qparser.OrGroup
        )
        searcher = self.whoosh.searcher()
        return lambda query: [
            hit.highlights("text") for hit in searcher.search(parser.parse(query))
        ]


class Tantivy:
    """Given our characters, bigrams and words."""

    NAMES = (Shape.CHARACTER, Shape.BIGRAM, Shape.WORD)

    def __init__(self, path):
        builder = tantivy.SchemaBuilder()
        for name in self.NAMES:
            builder.add_text_field(name, tokenizer_name="whitespace")
        self.schema = builder.build()
        self.tantivy = tantivy.Index(self.schema, str(path))

    def index(self, documents):
        writer = self.tantivy.writer(500_000_000, 1)
        for document in documents:
            terms = analyse(document).terms
            chars, words = (
                terms[field].get(Zone.TITLE, []) + terms[field].get(Zone.CONTENT, [])
                for field in TermField
            )
            texts = map(" ".join, (chars, map(str.__add__, chars, chars[1:]), words))
            writer.add_document(tantivy.Document(**dict(zip(self.NAMES, texts, strict=True))))
        writer.commit()
        writer.wait_merging_threads()

    def ranker(self):
        self.tantivy.reload()
        searcher = self.tantivy.searcher()

        def rank(query):
            clauses = [
                (
                    tantivy.Occur.Should,
                    tantivy.Query.term_query(self.schema, term.shape, "".join(term.tokens)),
                )
                for term in terms_of(query, Lexicon())
            ]
            return searcher.search(tantivy.Query.boolean_query(clauses), 10, count=True)

        return rank


def compare_indexing(documents):
    list(ChineseAnalyzer()("预热")), cut("预热")  # load both dictionaries first
    rates = {}
    for engine in (Stock, Tantivy, Ours):
        with scratch() as path:
            rates[engine.__name__] = len(documents) / timed(engine(path).index, documents)
    rows = ((name, rate, rate / rates["Stock"]) for name, rate in rates.items())
    table((f"segmenting and indexing {len(documents)} pages", "pages/s", "times stock"), rows)


def compare_searching(pages, given, queries, with_stock):
    with scratch() as first, scratch() as second, scratch() as third:
        ours, rival = Ours(first), Tantivy(second)
        ours.index(pages)
        rival.index(pages)
        engine = SearchEngine(first, log=False)
        runs = {
            "tantivy, ranking": rival.ranker(),
            "ours, ranking": ours.ranker(),
            "ours, the whole call with facets": lambda query: engine.search(query, facets=True),
        }
        if with_stock:
            (stock := Stock(third)).index(pages)
            runs["stock Whoosh, with snippets"] = stock.searcher()
        # They take turns on each query, so that all meet the same load.
        times = np.array([[timed(run, query) * 1000 for run in runs.values()] for query in queries])
        costly, _ = latencies(
            lambda query: engine.search(query, per_page=100, facets=True), alternatives(pages)
        )
        size = sum(file.stat().st_size for file in first.rglob("*") if file.is_file())
    print(
        f"{len(pages)} pages of {size // len(pages)} bytes; 250 alternatives take {costly:.0f} ms\n"
    )
    is_given = np.isin(queries, given)
    for kind, chosen in (("given", is_given), ("drawn", ~is_given)):
        middle, high = np.percentile(times[chosen], [50, 95], axis=0)
        header = (f"{chosen.sum()} {kind} queries", "p50 ms", "p95 ms", "times tantivy's p95")
        table(header, zip(runs, middle, high, high / high[0], strict=True))


if __name__ == "__main__":
    real = load(sys.argv[1])
    typed = [row["query"] for row in rows(sys.argv[2])]
    asked = make_queries(real, typed)
    compare_indexing(real[:1_000])
    compare_searching(real, typed, asked, with_stock=True)
    compare_searching([*islice(mixed(real), LARGE)], typed, asked, with_stock=False)
