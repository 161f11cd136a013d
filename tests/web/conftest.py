import pytest

from seospider.core.folder import DataFolder
from seospider.web import create_app
from tests.conftest import Cli
from tests.sites import Reply, Site, html, prose

MARKUP = "&lt;img src=x onerror=alert(1)&gt;&lt;script&gt;alert(2)&lt;/script&gt;"


def dated(day):
    return f'<meta property="article:published_time" content="{day}">'


def campus():
    pages = {
        "/firewall.html": html(
            "防火墙配置", "防火墙保护校园网络。" + prose(1), head=dated("2024-03-05")
        ),
        "/rules.html": html(
            "防火墙规则", "防火墙按规则过滤。" + prose(2), head=dated("2020-01-01")
        ),
        "/firewall.txt": Reply(f"防火墙手册\n{prose(3)}", headers={"Content-Type": "text/plain"}),
        "/private.html": html("值班安排", head='<meta name="robots" content="noarchive">'),
        "/original.html": html("停水通知", prose(4, 12)),
        "/copy.html": html("停水通知", prose(4, 12)),
        "/markup.html": html(f"转义{MARKUP}", f"转义{MARKUP}{prose(5)}"),
        "/lake.html": html(
            "青岚湖",
            f'{prose(6)}<img src="/lake.jpg" alt="青岚湖日出">'
            '<img src="javascript:alert(3)" alt="青岚湖日落">',
        ),
    }
    pages |= {f"/lecture{n}.html": html(f"讲座第{n}场") for n in range(25)}
    links = [*pages, ("/closed/audit.html", "年度审计"), ("/scan.pdf", "审计扫描件")]
    return pages | {
        "/": html("首页", links=links),
        "/scan.pdf": Reply(b"%PDF-1.4 cut short", headers={"Content-Type": "application/pdf"}),
        "/robots.txt": "User-agent: *\nDisallow: /closed/",
    }


@pytest.fixture(scope="session")
def site():
    site = Site(campus())
    yield site
    site.close()


@pytest.fixture(scope="session")
def crawled(site, tmp_path_factory):
    """One crawl of the campus, which tests only search."""
    folder = DataFolder.at(tmp_path_factory.mktemp("campus"))
    Cli(folder).crawl(site.url, env={"no_proxy": "*"})
    return folder


@pytest.fixture(scope="session")
def client(crawled):
    return create_app(crawled.path).test_client()
