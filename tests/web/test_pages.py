from urllib.parse import urlsplit

import lxml.etree
import lxml.html
import pytest
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.test import Client

from seospider.web import create_app


def visit(client, path, **headers):
    response = client.get(path, headers=headers)
    assert response.status_code == 200
    return lxml.html.fromstring(response.text)


def follow(client, page, xpath):
    return visit(client, page.xpath(f"{xpath}/@href")[0])


def titles(page):
    return [link.text_content() for link in page.xpath("//ol/li/h2/a")]


@pytest.mark.parametrize(
    ("accepted", "language"),
    [("", "zh-CN"), ("zh-TW,en;q=0.5", "zh-CN"), ("zh;q=0.5,en-GB", "en"), ("fr", "en")],
)
def test_the_language_is_the_browsers(client, accepted, language):
    assert visit(client, "/", **{"Accept-Language": accepted}).get("lang") == language


def test_a_chosen_language_lasts(client):
    page = follow(client, visit(client, "/?q=讲座"), "//a[@rel='next']")
    page = visit(client, "/" + page.xpath("//a[@lang]/@href")[0])
    assert "25 results" in follow(client, page, "//a[@rel='next']").text_content()


def test_paging_shows_every_hit_once(client):
    pages = [visit(client, "/?q=讲座")]
    while pages[-1].xpath("//a[@rel='next']"):
        pages.append(follow(client, pages[-1], "//a[@rel='next']"))
    assert sorted(title for page in pages for title in titles(page)) == sorted(
        f"讲座第{n}场" for n in range(25)
    )
    assert "这一页没有结果" in visit(client, "/?q=讲座&page=9").text_content()


def test_a_menu_still_offers_its_other_values(client):
    page = follow(client, visit(client, "/?q=防火墙"), "//*[@id='filetype']//a[contains(., 'TXT')]")
    assert len(titles(page)) == 1
    offered = [link.text_content() for link in page.xpath("//*[@id='filetype']//a")]
    assert offered == ["全部类型", "网页 2", "TXT 1"]
    assert len(titles(follow(client, page, "//a[@class='clear']"))) == 3


@pytest.mark.parametrize("typed", ["防火强", "fanghuoqiang"])
def test_a_correction_is_offered(client, typed):
    page = visit(client, f"/?q={typed}")
    assert page.xpath("//*[@class='suggestion']/a/text()") == ["防火墙"]
    assert "防火墙配置" in titles(follow(client, page, "//*[@class='suggestion']/a"))


def test_duplicates_are_collapsed(client):
    page = visit(client, "/?q=停水通知")
    assert titles(page).count("停水通知") == 1
    (duplicate,) = page.xpath("//*[@class='copies']/a")
    assert client.get(duplicate.get("href")).location == duplicate.text


def test_pictures_are_links_and_not_loaded(client, site):
    page = visit(client, "/?q=青岚湖 图片")
    assert page.xpath("//section//span/a/@href") == [f"{site.url}lake.jpg"]
    assert all(source.startswith(("/static/", "/logo")) for source in page.xpath("//@src"))


def test_a_snapshot_is_kept_unless_the_page_says_noarchive(client, site):
    page = follow(client, visit(client, "/?q=保护校园"), "//a[.='快照']")
    assert "防火墙保护校园网络。" in page.text_content()
    page = visit(client, '/?q="值班安排"')
    assert (titles(page), page.xpath("//a[.='快照']")) == (["值班安排"], [])
    assert client.get(f"/snapshot?url={site.url}private.html").status_code == 404


def test_pages_and_queries_stay_text(client, site):
    markup = '"><img src=x onerror=alert(1)>'
    for path in (
        f"/?q=转义{markup}",
        f"/?q=a&site={markup}",
        f"/snapshot?url={site.url}markup.html",
    ):
        page = visit(client, path)
        assert "<img src=x" in page.text_content()
        assert page.xpath("//@onerror | //script[not(@src)]") == []


@pytest.mark.parametrize("url", ["", "https://example.com/", "//example.com", "{}firewall.html?x"])
def test_a_click_leads_nowhere_but_to_an_indexed_page(client, site, url):
    response = client.get("/click", query_string={"url": url.format(site.url)})
    assert (response.status_code, response.location) == (404, None)


def test_it_can_be_mounted_under_a_prefix(crawled):
    client = Client(DispatcherMiddleware(NotFound(), {"/find": create_app(crawled.path)}))
    page = visit(client, "/find/?q=讲座")
    addresses = page.xpath("//@href | //@src | //@action | //@data-complete")
    assert {urlsplit(address).path[:6] for address in addresses} == {"/find/", ""}
    description = lxml.etree.fromstring(client.get("/find/opensearch.xml").data)
    template = description.find("{*}Url").get("template")
    assert template == "http://localhost/find/?q={searchTerms}"
    assert client.get("/find/api/missing").json["error"] == "not_found"
