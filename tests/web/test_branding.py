import lxml.html
import pytest

from seospider import InputError
from seospider.web import create_app
from seospider.web.app import HEADERS


def client_with(folder, settings):
    folder.path.mkdir(exist_ok=True)
    folder.settings_file.write_text(settings)
    return create_app(folder.path).test_client()


def test_the_page_carries_the_owners_logo_colour_link_and_footer(folder, imported):
    imported({"url": "http://a.cn/", "title": "首页"})
    (folder.path / "校徽.PNG").write_bytes(b"\x89PNG")
    client = client_with(
        folder,
        'SITE_LOGO = "校徽.PNG"\nSITE_COLOR = "#7E0C6E"\nSITE_HOME = "www.example.cn"\n'
        'SITE_FOOTER = """<b>青岚大学</b>\n津ICP备12345678号-1 津公网安备 12010402000001号"""',
    )
    for path in ("/", "/?q=首页", "/missing"):
        response = client.get(path)
        page = lxml.html.fromstring(response.text)
        assert response.headers["Content-Security-Policy"] == HEADERS["Content-Security-Policy"]
        assert page.xpath("//footer//p")[0].text == "<b>青岚大学</b>"
        assert [(a.text, a.get("href")) for a in page.xpath("//footer//a")] == [
            ("津ICP备12345678号-1", "https://beian.miit.gov.cn/"),
            ("津公网安备 12010402000001号", "https://beian.mps.gov.cn/"),
        ]
        assert page.xpath("//a[.='返回主站']/@href") == ["http://www.example.cn/"]
        assert not page.xpath("//style | //*[@style]")
    logo = client.get(page.xpath("//img/@src")[0])
    assert (logo.mimetype, logo.data) == ("image/png", b"\x89PNG")
    assert "--button: #7e0c6e" in client.get(page.xpath("//link[@rel='stylesheet']/@href")[1]).text
    (folder.path / "校徽.PNG").unlink()
    assert client.get("/logo").mimetype == "image/svg+xml"


def test_a_pale_colour_is_darkened_until_text_in_it_can_be_read(folder):
    assert "--button: #727200" in client_with(folder, 'SITE_COLOR = "ff0"').get("/theme.css").text


@pytest.mark.parametrize(
    "line",
    [
        'SITE_LOGO = "settings.toml"',
        'SITE_LOGO = "missing.png"',
        'SITE_COLOR = "red;}"',
        'SITE_HOME = "javascript:alert(1)"',
        "SITE_FOOTER = 1",
    ],
)
def test_a_mistake_is_named(folder, line):
    with pytest.raises(InputError, match=line.split()[0]):
        client_with(folder, line)


def test_healthz_says_only_whether_searches_work_and_is_not_logged(backend, folder, imported):
    client = create_app(folder.path).test_client()
    assert ((answer := client.get("/healthz")).status_code, answer.text) == (503, "unavailable\n")
    imported({"url": "http://a.cn/", "title": "首页"})
    assert ((answer := client.get("/healthz")).status_code, answer.text) == (200, "ok\n")
    assert not folder.searches.exists()
