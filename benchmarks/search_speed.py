"""Indexing and searching beside stock Whoosh and tantivy. Takes folders of HTML pages."""

import random
import re
import sys
from dataclasses import replace
from datetime import date
from itertools import cycle, islice
from pathlib import Path

import tantivy
from jieba.analyse import ChineseAnalyzer
from whoosh import fields, qparser
from whoosh.index import create_in

from benchmarks.harness import latencies, scratch, table, timed
from seospider import SearchEngine, extract
from seospider.core.folder import DataFolder
from seospider.core.text import fold
from seospider.index.analysis.documents import analyse
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.analysis.words import cut, without_stop_words
from seospider.index.document import TermField, Zone
from seospider.index.opening import open_index
from seospider.index.query.plan import plan_query
from seospider.index.query.syntax import parse
from seospider.index.query.terms import Shape, terms_of
from seospider.indexer.documents import to_document

SEARCHED_PAGES = 20_000
QUERIES = 300


def load(folders):
    paths = sorted(path for folder in folders for path in Path(folder).rglob("*.html"))
    return [
        to_document(number, f"http://site.example/{number}", extract(path.read_bytes()), [])
        for number, path in enumerate(paths)
    ]


def make_queries(documents):
    """One to four words in a row, from a random Chinese sentence. No query is made twice."""
    chance, queries = random.Random(1), {}
    while len(queries) < QUERIES:
        if runs := re.findall("[\u4e00-\u9fd5]{8,}", chance.choice(documents).text):
            words = [
                word for word in without_stop_words(cut(fold(chance.choice(runs)))) if word[1:]
            ]
            start = chance.randrange(len(words) or 1)
            queries[" ".join(words[start : start + chance.randint(1, 4)]) or "帮助"] = None
    return list(queries)


class Ours:
    def __init__(self, path):
        self.backend = open_index(DataFolder.at(path))

    def index(self, documents):
        with self.backend.writer() as writer:
            writer.upsert(documents)
            writer.commit(1)

    def ranker(self):
        reader, lexicon = self.backend.reader(date.today()), Lexicon()
        return lambda query: reader.match(plan_query(parse(query), lexicon)).top(10)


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
    """Given our characters, bigrams and words. It is spared the closeness of words."""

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
                    tantivy.Query.term_query(self.schema, shape, "".join(tokens)),
                )
                for shape, tokens, _ in terms_of(query, Lexicon())
                if shape in self.NAMES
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


def compare_searching(documents):
    queries = make_queries(documents)
    repeated = enumerate(islice(cycle(documents), SEARCHED_PAGES))
    pages = [replace(page, id=n, url=f"http://site.example/{n}") for n, page in repeated]
    with scratch() as first, scratch() as second, scratch() as third:
        ours, stock, rival = Ours(first), Stock(second), Tantivy(third)
        for engine in (ours, stock, rival):
            engine.index(pages)
        our_ranker, rival_ranker = ours.ranker(), rival.ranker()
        runs = {
            "stock Whoosh, with snippets": stock.searcher(),
            "search(), with snippets": SearchEngine(first).search,
            "ranking, cold": our_ranker,
            "ranking, warm": our_ranker,
            "tantivy, cold": rival_ranker,
            "tantivy, warm": rival_ranker,
        }
        rows = ((name, *latencies(search, queries)) for name, search in runs.items())
        table((f"{len(pages)} pages, {len(queries)} queries", "p50 ms", "p95 ms"), rows)


if __name__ == "__main__":
    loaded = load(sys.argv[1:])
    compare_indexing(loaded)
    compare_searching(loaded)
