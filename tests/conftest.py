import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from seospider import SearchEngine
from seospider.admin.importing import import_records
from seospider.cli import main
from seospider.core.folder import DataFolder
from seospider.pipelines.render import HOW_TO_INSTALL, find_browser, has_extra
from tests.opensearch_nodes import Nodes, configure
from tests.redis_server import RedisServer
from tests.simulation import Simulation
from tests.sites import Site

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


SLOW_FIXTURES = {"cli", "browser", "redis_server"}
SLOW_FOLDERS = (
    "tests/commands/",
    "tests/console/",
    "tests/fetch/",
    "tests/ingest/convergence/",
    "tests/indexer/upgrade/",
    "tests/test_packaging.py",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """What starts crawls, servers or a browser is slow. The manual's examples are a smoke test."""
    for item in items:
        is_slow = SLOW_FIXTURES.intersection(item.fixturenames) or item.nodeid.startswith(
            SLOW_FOLDERS
        )
        if is_slow and not item.nodeid.startswith("tests/test_docs.py"):
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def folder(tmp_path):
    return DataFolder.at(tmp_path / "data")


@pytest.fixture
def serve():
    sites = []

    def start(pages, **options):
        sites.append(Site(pages, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def simulation(folder):
    simulation = Simulation(folder)
    yield simulation
    simulation.store.close()


@pytest.fixture
def found(folder):
    """The URLs that a query finds in the test's data folder, best first."""

    def search(query, **options):
        with SearchEngine(folder.path) as engine:
            return [hit.url for hit in engine.search(query, per_page=1000, **options).hits]

    return search


@pytest.fixture
def imported(folder, tmp_path):
    def load(*records):
        path = tmp_path / "pages.jsonl"
        path.write_text("\n".join(map(json.dumps, records)))
        assert import_records(path, folder.path).problems == []

    return load


@pytest.fixture
def run(folder, capsys):
    def command(*arguments, status=0):
        assert main(["--data", str(folder.path), *map(str, arguments)]) == status
        return capsys.readouterr()

    return command


class Cli:
    """Runs seospider as a user would, on one data folder."""

    def __init__(self, folder):
        self.folder = folder
        self.started = []
        self.settings = {"DOWNLOAD_DELAY": 0}

    def start(self, *arguments, env=None, **options):
        process = subprocess.Popen(
            [sys.executable, "-m", "seospider", *map(str, arguments)],
            env={**os.environ, "SEOSPIDER_DATA": str(self.folder.path), **(env or {})},
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": ROOT} | options,
            text=True,
        )
        self.started.append(process)
        return process

    def run(self, *arguments, status=0, **options):
        return self.finish(self.start(*arguments, **options), status)

    def finish(self, process, status=0):
        out, err = process.communicate(timeout=150)
        assert process.returncode == status, err
        assert "Traceback" not in (err or ""), err
        if "REDIS_URL" in self.settings:  # how soon a worker is up depends on the machine
            err = re.sub(".*waiting for workers.*\n", "", err)
        return subprocess.CompletedProcess(process.args, status, out, err)

    def crawl_command(self, seeds=None, spider="batch", settings=None, **arguments):
        settings = self.settings | (settings or {})
        arguments |= {"seeds": seeds} if seeds else {}
        return [
            *("crawl", spider),
            *(f"-a{name}={value}" for name, value in arguments.items()),
            *(f"-s{name}={value}" for name, value in settings.items() if value is not None),
        ]

    def crawl(self, *args, status=0, env=None, **kwargs):
        return self.run(*self.crawl_command(*args, **kwargs), status=status, env=env)

    def start_crawl(self, *args, **kwargs):
        return self.start(*self.crawl_command(*args, **kwargs))

    def start_worker(self, **settings):
        """In an empty folder of its own, since it shares no data with the coordinator."""
        home = self.folder.path.parent / f"worker{len(self.started)}"
        home.mkdir()
        modules = os.pathsep.join([str(ROOT), str(self.folder.path)])  # the user's own are there
        command = self.crawl_command(spider="worker", settings={"DOWNLOAD_DELAY": None} | settings)
        return self.start(*command, cwd=home, env={"SEOSPIDER_DATA": "", "PYTHONPATH": modules})

    def stop_all(self):
        for process in self.started:
            process.kill()
            process.communicate()


@pytest.fixture
def cli(folder):
    cli = Cli(folder)
    yield cli
    cli.stop_all()


@pytest.fixture
def redis_server(cli, tmp_path):
    """Every crawl and worker that `cli` starts will use it."""
    server = RedisServer(tmp_path)
    cli.settings["REDIS_URL"] = server.url
    yield server
    server.stop()


@pytest.fixture(scope="session")
def node():
    """One OpenSearch node for all the tests. Its limit on a request is low enough to be met."""
    with Nodes(**{"http.max_content_length": "1mb"}) as nodes:
        yield nodes


@pytest.fixture
def alias(node):
    name = f"test-{os.urandom(4).hex()}"
    yield name
    node.ask("DELETE", f"/{name}*")


@pytest.fixture(params=["whoosh", pytest.param("opensearch", marks=pytest.mark.opensearch)])
def backend(request, folder):
    """Its name. The test's data folder keeps its index there."""
    if request.param == "opensearch":
        configure(folder, request.getfixturevalue("node").url, request.getfixturevalue("alias"))
    return request.param


@pytest.fixture(params=["alone", "cluster"])
def either_mode(request, cli):
    if request.param == "cluster":
        request.getfixturevalue("redis_server")
        cli.start_worker()


@pytest.fixture
def browser():
    if not (has_extra() and find_browser({"RENDER_BROWSER": None})):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(HOW_TO_INSTALL)
