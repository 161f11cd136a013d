"""However many pages say the same, each costs the same."""

import sqlite3
import sys
from itertools import count

import pytest

from seospider import Inspector, SearchEngine
from seospider.admin.importing import import_records
from seospider.admin.removing import remove
from seospider.admin.undoing import undo
from seospider.core.folder import DataFolder
from tests.admin.test_importing import lines
from tests.sites import prose

SIZES = (40, 80, 160)
LONG, SHORT = prose(1, 4), "暂无内容"
KINDS = {
    "on one site": lambda n: (f"http://a.cn/x/{n}", "通知", LONG),
    "on many sites": lambda n: (f"http://{f's{n}' if n % 2 else 'a'}.cn/x/{n}", "通知", LONG),
    "short": lambda n: (f"http://a.cn/x/{n}", "通知", SHORT),
    "short, at one place": lambda n: (f"http://a.cn/x/1.html?page={n}", "通知", SHORT),
    "but for the title": lambda n: (f"http://a.cn/x/{n}", f"第{n}号通知", LONG),
}


@pytest.fixture
def work(monkeypatch):
    """What a job takes: calls in Python, and tens of instructions in SQLite."""
    steps, connect = count(), sqlite3.connect

    def step(*_):
        next(steps)

    def counting(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_progress_handler(step, 10)
        return connection

    def measure(job):
        before = next(steps)
        sys.setprofile(step)
        try:
            job()
        finally:
            sys.setprofile(None)
        return next(steps) - before

    monkeypatch.setattr(sqlite3, "connect", counting)
    return measure


def jobs(path, pages):
    folder, file = DataFolder.at(path), path.with_suffix(".jsonl")

    def load(more=""):
        file.write_text(lines(*({"url": u, "title": t, "text": x + more} for u, t, x in pages)))
        assert import_records(file, folder.path).problems == []

    def search():
        with SearchEngine(path) as engine:
            assert engine.search("通知").hits

    return {
        "import": load,
        "search": search,
        "export": lambda: list(Inspector(path).pages()),
        "import again": load,
        "import changed": lambda: load("更正。"),
        "remove one": lambda: remove(folder, [pages[0][0]]),
        "undo": lambda: undo(folder, [pages[0][0]]),
        "remove all": lambda: remove(folder, ["http://a.cn/x/"], prefix=True),
    }


@pytest.mark.parametrize("kind", KINDS)
def test_work_grows_in_step_with_the_pages(tmp_path, work, kind):
    def costs(size):
        pages = [KINDS[kind](n) for n in range(size)]
        return {name: work(job) for name, job in jobs(tmp_path / str(size), pages).items()}

    costs(2)  # loads what is loaded once
    few, some, many = map(costs, SIZES)
    for job in few:
        in_step = some[job] + 2 * (some[job] - few[job])
        assert many[job] < 1.1 * in_step, job
