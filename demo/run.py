"""`make run`: crawl the sample sites, or $SEEDS, and print a search."""

import os
import subprocess
import sys
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from seospider import Inspector

SITES = Path(__file__).with_name("sites")
FIRST_PAGES = "100"  # of a real site: under two minutes at the default delay


class SampleSite(BaseHTTPRequestHandler):
    """Serves one folder, with `{library}` and the like replaced by that site's address."""

    def __init__(self, folder: Path, addresses: dict[str, str], *args: object) -> None:
        self.pages = {f"/{page.name}": page for page in folder.iterdir()}
        self.addresses = addresses
        super().__init__(*args)

    def do_GET(self) -> None:
        page = self.pages.get("/index.html" if self.path == "/" else self.path)
        if page is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(page.read_text("utf-8").format(**self.addresses).encode())

    def log_message(self, *_: object) -> None:
        pass


def serve_samples() -> list[str]:
    addresses: dict[str, str] = {}
    for folder in sorted(SITES.iterdir()):
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SampleSite, folder, addresses))
        addresses[folder.name] = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, daemon=True).start()
    return list(addresses.values())


def run(*arguments: str) -> None:
    print(f"\n$ seospider {' '.join(arguments)}", flush=True)
    if status := subprocess.run([sys.executable, "-m", "seospider", *arguments]).returncode:
        sys.exit(status)


def main() -> None:
    query = os.environ.get("QUERY")
    if seeds := os.environ.get("SEEDS"):
        limit = os.environ.get("MAX_PAGES", FIRST_PAGES)
        run("crawl", "batch", "-a", f"seeds={seeds}", "-a", f"max_pages={limit}")
        titles = (page["title"] for page in Inspector().pages())
        run("search", query or next(filter(None, titles), "首页"))
        print("\nSearch again with: .venv/bin/seospider search QUERY")
        return
    with TemporaryDirectory() as os.environ["SEOSPIDER_DATA"]:
        run("crawl", "batch", "-a", f"seeds={','.join(serve_samples())}", "-s", "DOWNLOAD_DELAY=0")
        run("search", query or "怎么申请奖学金")
    print("\nFor a site of your own: make run SEEDS=https://example.cn")


if __name__ == "__main__":
    main()
