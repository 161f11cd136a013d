"""Make a data folder with a released version, for the upgrade tests.

    git worktree add ../released c562d2e
    python -m tests.indexer.upgrade.make_fixture ../released tests/indexer/upgrade/format-1.tar.xz

The archive holds the folder, `data`, and what that version answered about it, `answers.json`.
"""

import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from demo.run import serve_samples
from tests.sites import Site, redirect

QUERIES = ["青岚大学", "奖学金", "图书馆", "电子资源", '"校车时刻"', "intitle:光伏", "量子纠缠"]


def fill(run, scratch: Path) -> dict[str, object]:
    library, news, university = map(serve_samples().get, ("library", "news", "university"))
    former = Site({"/": redirect(library)})
    seeds = ",".join([university, f"{university}index.html", news, former.url])  # two are one page
    settings = ["-sDOWNLOAD_DELAY=0", "-sALLOWED_NETWORKS=127.0.0.1/32"]
    run("crawl", "batch", "-a", f"seeds={seeds}", *settings)

    page = {"url": "http://bus.example.cn/", "title": "校车时刻", "text": "校车七点从东门出发。"}
    (scratch / "pages.jsonl").write_text(json.dumps(page))
    run("import", scratch / "pages.jsonl")
    removed = f"{news}solar.html"
    run("remove", removed)
    return {
        "hits": {query: json.loads(run("search", query, "--json"))["hits"] for query in QUERIES},
        "export": [json.loads(line) for line in run("export").splitlines()],
        "seeds": json.loads(run("seeds", "--json")),
        "removed": removed,
    }


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def main(release: Path, archive: Path) -> None:
    with TemporaryDirectory() as name:
        scratch = Path(name)

        def run(*arguments: object) -> bytes:
            command = [sys.executable, "-m", "seospider", "--data", scratch / "data", *arguments]
            environment = {**os.environ, "PYTHONPATH": str(release)}
            return subprocess.check_output(command, cwd=release, env=environment)

        (scratch / "answers.json").write_text(json.dumps(fill(run, scratch)))
        (scratch / "data/crawl.log").unlink()  # it names the scratch folder
        with tarfile.open(archive, "w:xz") as tar:
            for member in ("data", "answers.json"):
                tar.add(scratch / member, member, filter=anonymous)


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
