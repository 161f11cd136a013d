from dataclasses import replace

import pytest

from seospider import SearchEngine
from seospider.index.document import Document
from seospider.index.whoosh.contents import Manifest
from seospider.index.whoosh.writer import open_writer


@pytest.fixture
def write(folder):
    def commit(documents, deleted=()):
        with open_writer(folder.index) as writer:
            writer.update(list(documents), deleted)
            writer.commit(Manifest())

    return commit


@pytest.fixture
def engine_of(folder, write):
    """Pages by name, each a text or a dict of `Document` fields. The name ends its URL."""

    def build(**pages):
        write(
            replace(
                Document(n, f"http://a.cn/{name}"), **({"text": p} if isinstance(p, str) else p)
            )
            for n, (name, p) in enumerate(pages.items())
        )
        engine = SearchEngine(folder.path)
        engine.names = lambda *args, **options: [
            hit.url.rpartition("/")[2] for hit in engine.search(*args, **options).hits
        ]
        return engine

    return build
