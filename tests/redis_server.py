"""A real Redis, with a password and no persistence, on a free loopback port."""

import os
import shutil
import socket
import subprocess
from contextlib import suppress

import pytest
import redis

from tests.waiting import wait_for

PASSWORD = "sesame-0451"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class RedisServer:
    def __init__(self, folder, *options):
        if not shutil.which("redis-server"):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("redis-server is not on PATH")
        port = free_port()
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{port}/0"
        self.client = redis.from_url(self.url)
        self._command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        self._command += ["--dir", folder, "--requirepass", PASSWORD, *map(str, options)]
        self.start()

    def start(self):
        def answers():
            with suppress(redis.RedisError):
                return self.client.ping()

        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        wait_for(answers)

    def stop(self):
        self._process.kill()
        self._process.wait()
