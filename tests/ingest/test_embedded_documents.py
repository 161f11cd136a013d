import pytest

from seospider.admin.removing import remove
from tests.conftest import ROOT
from tests.sites import Reply, html

A = "http://a.cn"
PDF = Reply(
    (ROOT / "tests/pipelines/extract/files/notice.pdf").read_bytes(),
    headers={"Content-Type": "application/pdf"},
)


@pytest.mark.parametrize(
    "player",
    [
        '<div class="wp_pdf_player" pdfsrc="/files/1.pdf" swsrc="/files/1.swf"></div>',
        '<script>showVsbpdfIframe("/files/1.pdf","100%","600","0");</script>',
        '<embed src="/files/1.pdf#toolbar=0"><embed src="/play?id=1">',
        '<object data="files/1.pdf" type="application/pdf"></object>',
        '<iframe src="/pdfjs/web/viewer.html?file=%2Ffiles%2F1.pdf"></iframe>',
        '<iframe src="/pdf/viewer.jsp?file=/files/1.pdf"></iframe>',
        '<iframe src="/pdf/index.html?url=/files/1.pdf"></iframe>',
        '<iframe data-src="/files/1.pdf"></iframe>',
        '<script>PDFObject.embed("/files/1.pdf", "#box")</script>',
        '<iframe src="/pdfjs/web/viewer.html?v=2&file=../../files/1.pdf"></iframe>',
    ],
)
def test_a_document_shown_in_a_notice_is_found_by_the_notices_title(simulation, found, player):
    notice = html("麒麟班遴选办法", f"具体内容如下，请各单位遵照执行。{player}")
    simulation.site(A, {"/notice.html": notice, "/files/1.pdf": PDF, "*": html("PDF.js viewer")})
    assert simulation.crawl(f"{A}/notice.html") == [f"{A}/notice.html", f"{A}/files/1.pdf"]
    simulation.index()
    assert found("麒麟班遴选 filetype:pdf") == [f"{A}/files/1.pdf"]


@pytest.mark.parametrize(
    "player",
    ['<iframe src="/get?id=7"></iframe>', '<embed src="/get?id=7">', '<iframe src="/f"></iframe>'],
)
def test_a_document_goes_with_its_notice_whatever_its_address(simulation, folder, found, player):
    notice = f"<h1>麒麟班遴选办法</h1><p>发布时间：2024-05-20</p>{player}"
    frame = '<title>文档在线预览</title><embed src="/get?id=7">'
    simulation.site(A, {"/notice.html": notice, "/get?id=7": PDF, "/f": frame})
    simulation.crawl(f"{A}/notice.html")
    simulation.index()
    assert found("intitle:麒麟班 filetype:pdf", since="2024-05-20") == [f"{A}/get?id=7"]
    assert found("intitle:预览") == []
    remove(folder, [f"{A}/notice.html"])
    assert found("防汛") == []


def test_an_attachment_is_asked_for_with_a_referer(cli, serve, found):
    def guarded(seen):
        return PDF if seen.headers.get("Referer") == site.url else Reply(status=403)

    site = serve({"/secret/notice": html(links=["/1.pdf"]), "/1.pdf": guarded})
    cli.crawl(f"{site.url}secret/notice")
    assert found("filetype:pdf") == [f"{site.url}1.pdf"]
