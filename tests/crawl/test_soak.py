"""Kills at random moments. For the long form: `SOAK_KILLS=100 make test-slow ARGS="-k soak"`."""

import os
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from seospider import Inspector, SearchEngine
from seospider.admin.index_state import index_state
from seospider.core.folder import DataFolder
from tests.sites import WORDS, tree
from tests.waiting import wait_for

KILLS = int(os.environ.get("SOAK_KILLS", "6"))


def outcome(folder):
    """Authority is left out of the scores: it is only worked out again after a 5% change."""
    with SearchEngine(folder.path, log=False) as engine:
        found = [engine.search(word, per_page=1000) for word in WORDS[:10]]
    relevance = [
        (r.total, {h.url: round(h.parts["characters"], 6) for h in r.hits if r.total <= 1000})
        for r in found
    ]
    return sorted(map(str, Inspector(folder.path).pages())), relevance


def test_soak(cli, serve, folder, tmp_path):
    chance, site = random.Random(KILLS), serve(tree(40 * KILLS))
    calm = DataFolder.at(tmp_path / "calm")
    cli.crawl(site.url, settings={"DATA_DIR": calm.path})
    cli.crawl(site.url, max_pages=5)
    done = threading.Event()

    def keep_searching():
        with SearchEngine(folder.path) as engine:
            while not done.wait(0.02):
                assert [hit.url for hit in engine.search('"第0页"').hits] == [site.url]

    def activity():
        return len(site.seen), (folder.path / "index.new").exists()

    with ThreadPoolExecutor() as pool:
        searching = pool.submit(keep_searching)
        try:
            for kill in range(KILLS):
                # Commits come every 50 ms, so that most kills land in one, or in a merge.
                settings = {"INDEX_INTERVAL": 0.05, "DOWNLOAD_DELAY": 0.005}
                before = activity()
                victim = (
                    cli.start("reindex")
                    if kill % 3 == 2
                    else cli.start_crawl(site.url, settings=settings)
                )
                wait_for(lambda: activity() != before or victim.poll() is not None)  # noqa: B023
                time.sleep(chance.uniform(0, 0.2 if kill % 3 == 2 else 1.5))
                victim.kill()
                victim.communicate()
            cli.crawl(site.url)
        finally:
            done.set()
        searching.result()
    assert index_state(folder).pages == len(site.pages)
    assert outcome(folder) == outcome(calm)
