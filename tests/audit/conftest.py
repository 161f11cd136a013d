import pytest

from seospider import Inspector
from seospider.core.site_config import FetchMode
from tests.sites import WORDS, html, prose

A = "http://a.cn"


def good(name, text=None, links=(), head="", title=None, footer="", headed=True):
    """A page that no check finds fault with, until it is given one."""
    tags = f'<meta name="description" content="关于{name}"><meta name="viewport" content="x">{head}'
    title = name if title is None else title
    page = html(title, prose(name) if text is None else text, links, tags, footer)
    return page.replace(
        "<article>", f"<article><h1>{title or name}</h1>" if headed else "<article>"
    )


def site_of(pages, unlinked=None):
    """With a home page that links to each of `pages`."""
    home = good("首页", links=[(path, WORDS[n % len(WORDS)]) for n, path in enumerate(pages)])
    return {"/": home, "/index.html": home} | pages | (unlinked or {})


def kinds_and_paths(audit, *kinds):
    chosen = (one for one in audit.findings if one.kind in kinds or not kinds)
    return sorted((str(one.kind), one.url.removeprefix(A).partition("=")[0]) for one in chosen)


def make_private(simulation, path):
    """As if it had been fetched with the owner's cookie."""
    simulation.store.urls.set_mode(simulation.url(A + path).id, FetchMode.CREDENTIALS)


def only(audit, kind):
    [finding] = [one for one in audit.findings if one.kind == kind]
    return finding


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


@pytest.fixture
def audited(crawled, inspector):
    def audit(pages, unlinked=None, **arguments):
        crawled(site_of(pages, unlinked), **arguments)
        return inspector.audit()

    return audit
