import pytest

from seospider.pipelines.extract.feeds import read_feed

URL = "http://a.cn/feed.xml"


def addresses(xml):
    return [entry.url for entry in read_feed(xml.encode(), URL, "text/xml").entries]


@pytest.mark.parametrize(
    "flaw",
    [
        "&nbsp;",
        "A & B",
        "R&D",
        "&unknown;",
        "\x0b",
        "&#11;",
        "&#x1F;",
        "<![CDATA[a & b]]> &",
        "a < b",
        "a<br>b</p></div>",
        "关于印发<管理办法>的通知",
        "&#55357;&#56832;",
        "<!-- a -- b -->",
    ],
)
@pytest.mark.parametrize("ampersand", ["&amp;", "&", "&#38;"])
def test_a_flaw_in_one_title_loses_no_address_and_corrupts_none(flaw, ampersand):
    items = "".join(
        f"<item><title>{flaw}</title><link>/?catid=6{ampersand}copy={n}</link></item>"
        for n in (1, 2)
    )
    assert addresses(f"<rss><channel>{items}</channel></rss>") == [
        f"http://a.cn/?catid=6&copy={n}" for n in (1, 2)
    ]


def test_an_address_in_cdata_is_taken_as_it_stands():
    xml = "<urlset><url><loc><![CDATA[http://a.cn/?a=1&b=2]]></loc></url></urlset>"
    assert addresses(xml) == ["http://a.cn/?a=1&b=2"]


def test_an_item_without_a_link_is_at_its_guid_unless_that_is_only_an_id():
    guids = [
        "<link/><guid>http://a.cn/1</guid>",
        "<guid>7f3a</guid>",
        '<guid isPermaLink="false">http://a.cn/?p=3</guid>',
        "<guid>http://a.cn/?p=4</guid><link>http://a.cn/4</link>",
    ]
    items = "".join(f"<item>{guid}</item>" for guid in guids)
    assert addresses(f"<rss>{items}</rss>") == ["http://a.cn/1", "http://a.cn/4"]


def test_atom_links_are_relative_to_xml_base():
    assert addresses(
        '<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/news/">'
        '<entry xml:base="2024/"><link href="1.html"/></entry>'
        '<entry><link href="2.html"/></entry></feed>'
    ) == ["http://a.cn/news/2024/1.html", "http://a.cn/news/2.html"]


@pytest.mark.parametrize(
    "before", ["<!-- cached -->", "<br /><b>Warning</b>: x<br />", "Notice: x\n"]
)
def test_rubbish_around_a_sitemap_costs_nothing_and_half_an_address_is_none(before):
    def sitemap(name):
        image = "<image:image><image:loc>/a.png</image:loc></image:image>"
        return f"<?xml version='1.0'?><urlset><url>{image}<loc>/{name}?a&amp;b</loc></url></urlset>"

    cut = before + sitemap(1) + sitemap(2) + "<urlset><url><loc>http://a.cn/12"
    assert addresses(cut) == ["http://a.cn/1?a&b", "http://a.cn/2?a&b"]


def test_the_links_in_an_items_text_are_not_its_address():
    text = "<description><link href='/a.css'><p>x</description><image><url>/a.png</url></image>"
    assert addresses(f"<rss><item>{text}<link>/1</link></item></rss>") == ["http://a.cn/1"]


def test_a_text_sitemap_with_any_line_ends():
    assert len(addresses("http://a.cn/1\rhttp://a.cn/2\r\nhttp://a.cn/3\n")) == 3
