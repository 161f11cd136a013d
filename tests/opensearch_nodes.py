"""Real OpenSearch nodes on loopback, started from the installation in $OPENSEARCH_HOME."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from tests.redis_server import free_port
from tests.waiting import wait_for

USER = "nobody" if os.geteuid() == 0 else None  # OpenSearch refuses to run as root
# Tests are short, so the quick compiler alone serves them best.
SMALL = "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1"


def ask(url, method="GET", body=None):
    """The answer, even to a request that fails."""
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    request = Request(url, data, {"Content-Type": "application/json"}, method=method)
    try:
        return json.load(build_opener(ProxyHandler({})).open(request, timeout=120))
    except HTTPError as error:
        return json.load(error)


def configure(folder, url, alias, **settings):
    folder.path.mkdir(exist_ok=True)
    settings |= {"OPENSEARCH_URL": url, "OPENSEARCH_INDEX": alias}
    lines = (
        f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in settings.items()
    )
    folder.settings_file.write_text("".join(lines), "utf-8")
    return folder


class Node:
    def __init__(self, home, java_options, settings):
        """It has a home of its own, since a node writes to its home."""
        installed = Path(os.environ["OPENSEARCH_HOME"])
        for name in ("logs", "plugins", "tmp"):
            (home / name).mkdir(parents=True)
        for name in ("bin", "config"):
            shutil.copytree(installed / name, home / name)
        for name in ("agent", "lib", "modules", "jdk"):
            if (installed / name).exists():
                (home / name).symlink_to(installed / name)
        (home / "config/opensearch.yml").write_text(json.dumps(settings))
        for path in (home, *home.rglob("*")) if USER else ():
            if not path.is_symlink():
                shutil.chown(path, USER)
        self.url, self._home = f"http://127.0.0.1:{settings['http.port']}", home
        self._environment = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_JAVA_OPTS": java_options,
            "OPENSEARCH_TMPDIR": str(home / "tmp"),
        }
        if java := os.environ.get("OPENSEARCH_JAVA_HOME"):
            self._environment["OPENSEARCH_JAVA_HOME"] = java
        self.start()

    def start(self):
        with (self._home / "logs/console.log").open("a") as log:
            self.process = subprocess.Popen(
                [self._home / "bin/opensearch"],
                env=self._environment,
                cwd=self._home,
                user=USER,
                stdout=log,
                stderr=log,
            )

    def kill(self):
        self.process.kill()
        self.process.wait()

    def answers(self, nodes):
        assert self.process.poll() is None, (self._home / "logs/console.log").read_text()[-3000:]
        with suppress(OSError):
            health = ask(f"{self.url}/_cluster/health?wait_for_nodes={nodes}&timeout=1s")
            return health.get("timed_out") is False


class Nodes:
    """One cluster."""

    def __init__(self, count=1, java_options=SMALL, **settings):
        self._folder = Path(tempfile.mkdtemp(prefix="opensearch-"))
        self._folder.chmod(0o755)
        ports = {f"node{n}": free_port() for n in range(count)}
        shared = settings | {
            "network.host": "127.0.0.1",
            "discovery.seed_hosts": [f"127.0.0.1:{port}" for port in ports.values()],
            "cluster.initial_cluster_manager_nodes": [*ports],
            "cluster.routing.allocation.disk.threshold_enabled": False,
        }
        self.nodes = [
            Node(
                self._folder / name,
                java_options,
                shared | {"node.name": name, "transport.port": port, "http.port": free_port()},
            )
            for name, port in ports.items()
        ]
        self.url = self.nodes[0].url

    def wait(self):
        wait_for(lambda: all(node.answers(len(self.nodes)) for node in self.nodes), seconds=400)

    def ask(self, method, path, body=None):
        return ask(self.url + path, method, body)

    def __enter__(self):
        try:
            self.wait()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for node in self.nodes:
            node.kill()
        shutil.rmtree(self._folder)
