"""A baseline for relevance: BM25 in tantivy, over the terms that Lucene's CJK analyzer makes.

Those are pairs of Chinese characters and whole Latin words. A page scores by its text or
by twice its title, whichever is more, as in the `multi_match` query of OpenSearch.
"""

import re
from itertools import pairwise

import tantivy
from tantivy import Occur, Query

from seospider.core.text import fold

BOOSTS = {"title": 2.0, "text": 1.0}
_RUN = re.compile("([\u4e00-\u9fff]{2,})|[\u4e00-\u9fff]|[a-z0-9]+")


def bigrams(text):
    for run in _RUN.finditer(fold(text)):
        yield from map("".join, pairwise(run[0])) if run[1] else [run[0]]


class Baseline:
    def __init__(self, pages):
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("url", stored=True, tokenizer_name="raw")
        for field in BOOSTS:
            builder.add_text_field(field, tokenizer_name="whitespace")
        self.schema = builder.build()
        index = tantivy.Index(self.schema)
        writer = index.writer(num_threads=1)
        for page in pages:
            terms = {field: " ".join(bigrams(page.get(field) or "")) for field in BOOSTS}
            writer.add_document(tantivy.Document(url=page["url"], **terms))
        writer.commit()
        index.reload()
        self.searcher = index.searcher()

    def urls(self, query):
        """Of the best ten pages."""
        best = Query.disjunction_max_query([self.scored(query, field) for field in BOOSTS])
        return [self.searcher.doc(at)["url"][0] for _, at in self.searcher.search(best, 10).hits]

    def scored(self, query, field):
        terms = (Query.term_query(self.schema, field, term) for term in bigrams(query))
        either = Query.boolean_query([(Occur.Should, term) for term in terms])
        return Query.boost_query(either, BOOSTS[field])
