import json

import pytest

from seospider import SearchEngine
from seospider.cli import main
from seospider.core.folder import DataFolder
from seospider.index.opensearch import bulk
from tests.index.opensearch.proxy import Proxy
from tests.opensearch_nodes import configure
from tests.sites import prose


class Owner:
    """Works on one data folder through the command line."""

    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys

    def run(self, *arguments, status=0):
        ended = main(["--data", str(self.folder.path), *map(str, arguments)])
        printed = self._capsys.readouterr()
        assert ended == status, printed
        return printed.out + printed.err

    def add(self, *addresses, status=0, **fields):
        """Pages that all have the word 通知."""
        records = (
            {"url": f"http://{one}", "title": "通知", "text": prose(one)} | fields
            for one in addresses
        )
        path = self.folder.path.parent / "pages.jsonl"
        path.write_text("\n".join(map(json.dumps, records)))
        return self.run("import", path, status=status)

    def finds(self, query="通知"):
        with SearchEngine(self.folder.path) as engine:
            hits = engine.search(query, per_page=1000).hits
        return sorted(hit.url.removeprefix("http://") for hit in hits)

    def status(self):
        return json.loads(self.run("status", "--json"))


@pytest.fixture
def owner_at(tmp_path, capsys):
    return lambda name: Owner(DataFolder.at(tmp_path / name), capsys)


@pytest.fixture
def owner_of(owner_at, node, alias):
    """Makes folders that all write to one index."""

    def make(name, url=node.url, **settings):
        configure((owner := owner_at(name)).folder, url, alias, **settings)
        return owner

    return make


@pytest.fixture
def proxy(node, monkeypatch):
    monkeypatch.setattr(bulk, "PAUSES", (0.01,) * 4)
    yield (proxy := Proxy(node.url))
    proxy.close()
