"""Indexes written straight from documents, with no store behind them."""

from dataclasses import replace

from seospider import SearchEngine
from seospider.index.document import Document
from seospider.index.opening import open_index


def commit(index, documents=(), deleted=()):
    with index.writer() as writer:
        writer.delete(deleted)
        writer.upsert(list(documents))
        writer.commit(writer.checkpoint.revision + 1)


def write(folder, documents=(), deleted=()):
    commit(open_index(folder), documents, deleted)


def documents_of(**pages):
    """Pages by name, each a text or a dict of `Document` fields. The name ends its URL."""
    return [
        replace(Document(n, f"http://a.cn/{name}"), **({"text": p} if isinstance(p, str) else p))
        for n, (name, p) in enumerate(pages.items())
    ]


def engine_of(folder, /, **pages):
    """An engine for the pages, whose `names` searches and gives the names of the hits."""
    write(folder, documents_of(**pages))
    engine = SearchEngine(folder.path)
    engine.names = lambda *args, **options: [
        hit.url.rpartition("/")[2] for hit in engine.search(*args, **options).hits
    ]
    return engine
