import pytest

from seospider import Inspector
from tests.sites import html, prose

A = "http://a.cn"


def good(name, text=None, links=(), head="", title=None, footer=""):
    described = f'<meta name="description" content="关于{name}">{head}'
    return html(
        name if title is None else title,
        prose(name) if text is None else text,
        links,
        described,
        footer,
    )


@pytest.fixture
def inspector(folder):
    return Inspector(folder.path)


@pytest.fixture
def crawled(simulation):
    def crawl(pages, **arguments):
        site = simulation.site(A, pages)
        simulation.crawl(A, **arguments)
        simulation.index()
        return site

    return crawl
