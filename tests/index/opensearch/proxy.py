"""A proxy in front of a node, with which a test can refuse, change or replay what passes."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.opensearch_nodes import ask


class Passing(NamedTuple):
    method: str
    path: str
    body: bytes
    authorization: str | None

    @property
    def has_pages(self):
        return "/_bulk" in self.path and b'"kind":"page"' in self.body


class Proxy:
    """`meddle` takes a request, and returns a status and a body, or None to let it pass."""

    def __init__(self, upstream, tls=None):
        self.upstream, self.seen, self.meddle = upstream, [], lambda request: None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.proxy, self._server.handle_error = self, lambda *_: None
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def forward(self, request):
        answer = ask(self.upstream + request.path, request.method, request.body or None)
        return answer.get("status", 200) if "error" in answer else 200, answer

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        proxy, body = self.server.proxy, self.rfile.read(int(self.headers["Content-Length"] or 0))
        proxy.seen.append(
            request := Passing(self.command, self.path, body, self.headers["Authorization"])
        )
        status, answer = proxy.meddle(request) or proxy.forward(request)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST = do_PUT = do_DELETE = answer  # noqa: N815

    def log_message(self, *_):
        pass
