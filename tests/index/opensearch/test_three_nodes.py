import threading

import pytest

from seospider import SearchEngine
from tests.opensearch_nodes import Nodes, ask, configure
from tests.sites import Reply, html, tree
from tests.waiting import wait_for

pytestmark = pytest.mark.opensearch

PAGES = 300


def test_a_node_killed_in_the_middle_of_a_crawl_costs_no_page_and_no_search(cli, serve):
    killed = threading.Event()
    pages = {path: Reply(page, seconds=0.1) for path, page in tree(PAGES).items()}
    last = f"/p{PAGES - 1}.html"
    pages[last] = lambda _: killed.wait(50) and html("第末页")
    site = serve(pages)
    with Nodes(3) as cluster:
        settings = {"SHARDS": 3, "REPLICAS": 1, "TIMEOUT": 30}
        settings = {f"OPENSEARCH_{name}": value for name, value in settings.items()}
        configure(cli.folder, [node.url for node in cluster.nodes], "sites", **settings)
        crawl = cli.start_crawl(
            site.url, settings={"INDEX_INTERVAL": 0.2, "CONCURRENT_REQUESTS_PER_DOMAIN": 1}
        )
        wait_for(lambda: cluster.ask("GET", "/sites/_count").get("count"))
        assert cluster.ask("GET", "/_cluster/health?wait_for_status=green")["status"] == "green"

        totals = []
        with SearchEngine(cli.folder.path, log=False) as engine:
            while crawl.poll() is None:
                totals.append(engine.search("intitle:第").total)
                if len(totals) == 3:
                    # The manager's loss is the worst, since the others must also elect a new one.
                    [manager] = cluster.ask("GET", "/_cat/cluster_manager?format=json")
                    cluster.nodes.pop(int(manager["node"][-1])).kill()
                    killed.set()
            assert "next crawl" not in cli.finish(crawl).stderr
            assert engine.search("intitle:第").total == PAGES
        assert 0 < totals[2] < PAGES
        assert len(totals) > 5
        assert ask(f"{cluster.nodes[0].url}/_cluster/health")["number_of_nodes"] == 2
