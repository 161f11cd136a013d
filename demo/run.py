"""`make run`: crawl the sample sites, or $SEEDS, and print a few searches.

`make serve` passes --serve, which keeps the sample sites up behind the search page.
"""

import mimetypes
import os
import shlex
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from string import Template

from seospider import Inspector

SITES = Path(__file__).with_name("sites")
DATA = Path(os.environ.get("DEMO_DATA") or Path(__file__).with_name("data"))
FILES = Path(__file__).with_name("files")
SOURCES = {"staff": "staff.csv", "services": "services.jsonl"}
SEARCHES = {
    "怎么申请奖学金": "a question",
    "大创 结题": "a short form, which another page defines",
    "报销发票": "words that only an attachment has",
    "张三": "a record from the staff directory",
    "选课": "a card, and a record from the catalogue of services",
}
FIRST_PAGES = "100"  # of a real site: under two minutes at the default delay


class SampleSite(BaseHTTPRequestHandler):
    """Serves one folder, with `{library}` and the like replaced by that site's address."""

    def __init__(self, folder: Path, addresses: dict[str, str], *args: object) -> None:
        self.pages = {f"/{page.name}": page for page in folder.iterdir()}
        self.addresses = addresses
        super().__init__(*args)

    def do_GET(self) -> None:
        page = self.pages.get("/index.html" if self.path == "/" else self.path.partition("?")[0])
        if page is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", mimetypes.guess_type(page)[0] or "text/html")
        self.end_headers()
        self.wfile.write(page.read_text("utf-8").format(**self.addresses).encode())

    def log_message(self, *_: object) -> None:
        pass


def serve_samples() -> dict[str, str]:
    addresses: dict[str, str] = {}
    for folder in sorted(SITES.iterdir()):
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SampleSite, folder, addresses))
        addresses[folder.name] = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, daemon=True).start()
    return addresses


def run(*arguments: str, about: str = "") -> None:
    print(f"\n$ seospider {' '.join(arguments)}{about and f'   # {about}'}", flush=True)
    if status := subprocess.run([sys.executable, "-m", "seospider", *arguments]).returncode:
        sys.exit(status)


def say_how_to_serve(*options: str) -> None:
    command = shlex.join([os.path.relpath(Path(sys.executable).with_name("seospider")), *options])
    print(f"\nFor the search page, run this and open http://127.0.0.1:8000/\n  {command} serve")


def main() -> None:
    query = os.environ.get("QUERY")
    if seeds := os.environ.get("SEEDS"):
        limit = os.environ.get("MAX_PAGES", FIRST_PAGES)
        run("crawl", "batch", "-a", f"seeds={seeds}", "-a", f"max_pages={limit}")
        titles = (page["title"] for page in Inspector().pages())
        run("search", query or next(filter(None, titles), "首页"))
        say_how_to_serve()
        return
    shutil.rmtree(DATA / "samples", ignore_errors=True)  # the sites have new ports each time
    (data := DATA / "samples").mkdir(parents=True)
    addresses = serve_samples()
    for file in FILES.iterdir():
        text = Template(file.read_text("utf-8")).substitute(addresses)
        (data / file.name).write_text(text, "utf-8")
    os.environ["SEOSPIDER_DATA"] = str(data)
    run("crawl", "batch", "-a", f"seeds={','.join(addresses.values())}")
    for source, name in SOURCES.items():
        run("import", os.path.relpath(data / name), "--source", source, "--replace")
    if "--serve" in sys.argv:
        run("serve")
        return
    for words, about in ({query: ""} if query else SEARCHES).items():
        run("search", "--per-page", "2", words, about=about)
    print("\nFor a site of your own: make run SEEDS=https://example.cn")
    say_how_to_serve("--data", os.path.relpath(data))
    print("`make serve` does the same, and keeps the sample sites up so that the hits open.")


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main()
