"""Sites for tests: written in a line or two, and served on loopback."""

import random
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from weakref import WeakSet

WORDS = (
    "学校 城市 发展 研究 技术 经济 文化 历史 教育 管理 服务 建设 环境 资源 市场 "
    "企业 社会 科学 农业 交通 医院 能源 材料 设计 工程 政策 会议 项目 计划 标准 "
    "质量 安全 生产 合作 交流 培训 创新 改革 调查 报告 河流 山区 森林 海洋 气候 "
    "土壤 桥梁 铁路 港口 机场 音乐 绘画 戏剧 电影 体育 比赛 旅游 美食 节日 传统"
).split()


def prose(seed, sentences=6):
    """Filler that reads as Chinese sentences, and differs with `seed`."""
    chance = random.Random(str(seed))
    return "".join(
        "".join(chance.choices(WORDS, k=5)) + "，" + "".join(chance.choices(WORDS, k=6)) + "。"
        for _ in range(sentences)
    )


def html(title="", text=None, links=(), head="", footer=""):
    """A page. `links` holds hrefs, or (href, anchor text) pairs."""
    pairs = [(link, "链接") if isinstance(link, str) else link for link in links]
    anchors = " ".join(f'<a href="{href}">{anchor}</a>' for href, anchor in pairs)
    return (
        f"<html><head><title>{title}</title>{head}</head><body><article>"
        f"<p>{prose(title) if text is None else text}</p><p>{anchors}</p></article>"
        f"<footer>{footer}</footer></body></html>"
    )


def tree(count, fan_out=5):
    """`count` pages, each linking to the next `fan_out` that have no link yet."""
    paths = ["/", *(f"/p{number}.html" for number in range(1, count))]
    return {
        path: html(f"第{n}页", links=paths[n * fan_out + 1 : (n + 1) * fan_out + 1])
        for n, path in enumerate(paths)
    }


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    seconds: float = 0

    def __post_init__(self):
        kind = "text/html; charset=utf-8" if isinstance(self.body, str) else "text/html"
        self.headers = {"Content-Type": kind} | self.headers
        self.body = self.body.encode() if isinstance(self.body, str) else self.body


def redirect(target, status=301):
    return Reply(status=status, headers={"Location": target})


class Seen(NamedTuple):
    path: str
    at: float
    headers: dict
    client: str = ""
    body: bytes | None = None  # of a POST
    method: str = "GET"


class Pages:
    """Maps a path to a body, a `Reply`, or a function of the request. `*` takes other paths."""

    def __init__(self, pages):
        self.pages = dict(pages)
        self.seen = []

    def reply(self, request):
        self.seen.append(request)
        found = self.pages.get(request.path, self.pages.get("*"))
        found = found(request) if callable(found) else found
        if found is None:
            return Reply("not found", 404)
        return found if isinstance(found, Reply) else Reply(found)

    @property
    def fetched(self):
        """The paths of the pages asked for, in order."""
        return [seen.path for seen in self.seen if not seen.path.endswith(("robots.txt", ".xml"))]


class Site(Pages):
    def __init__(self, pages, host="127.0.0.1", tls=None):
        super().__init__(pages)
        self._server = _Server((host, 0), _Handler)
        self._server.site, self._server.connections = self, WeakSet()
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://{host}:{self._server.server_port}"
        self.url = f"{self.origin}/"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._server.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Killed crawlers drop their connections."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.connections.add(self.connection)
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length) if self.command == "POST" else None
        seen = Seen(
            self.path, time.time(), dict(self.headers), self.client_address[0], body, self.command
        )
        reply = self.server.site.reply(seen)
        time.sleep(reply.seconds)
        if callable(reply.body):  # it speaks for itself, well or badly
            self.close_connection = True
            with suppress(OSError):
                reply.body(self.connection)
            return
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Content-Length": len(reply.body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else reply.body)

    do_HEAD = do_POST = do_GET  # noqa: N815

    def log_message(self, *args):
        pass
