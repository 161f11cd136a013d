"""A baseline for relevance: BM25 in tantivy, over the terms that Lucene's CJK analyzer makes.

Those are pairs of Chinese characters and whole Latin words. The title is counted twice.
"""

import re
from itertools import pairwise

import tantivy

from seospider.core.text import fold

_RUN = re.compile("([\u4e00-\u9fff]{2,})|[\u4e00-\u9fff]|[a-z0-9]+")


def bigrams(text):
    for run in _RUN.finditer(fold(text)):
        yield from map("".join, pairwise(run[0])) if run[1] else [run[0]]


class Baseline:
    def __init__(self, pages):
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("url", stored=True, tokenizer_name="raw")
        builder.add_text_field("terms", tokenizer_name="whitespace")
        self.schema = builder.build()
        index = tantivy.Index(self.schema)
        writer = index.writer(num_threads=1)
        for page in pages:
            text = "\n".join([page.get("title") or ""] * 2 + [page.get("text") or ""])
            writer.add_document(tantivy.Document(url=page["url"], terms=" ".join(bigrams(text))))
        writer.commit()
        index.reload()
        self.searcher = index.searcher()

    def urls(self, query):
        """Of the best ten pages."""
        terms = (tantivy.Query.term_query(self.schema, "terms", term) for term in bigrams(query))
        either = tantivy.Query.boolean_query([(tantivy.Occur.Should, term) for term in terms])
        return [self.searcher.doc(at)["url"][0] for _, at in self.searcher.search(either, 10).hits]
