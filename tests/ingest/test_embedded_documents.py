import pytest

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
        '<iframe src="/pdfjs/web/viewer.html?v=2&file=../../files/1.pdf"></iframe>',
    ],
)
def test_a_document_shown_in_a_notice_is_found_by_the_notices_title(simulation, found, player):
    notice = html("麒麟班遴选办法", f"具体内容如下，请各单位遵照执行。{player}")
    simulation.site(A, {"/notice.html": notice, "/files/1.pdf": PDF, "*": html("PDF.js viewer")})
    assert simulation.crawl(f"{A}/notice.html") == [f"{A}/notice.html", f"{A}/files/1.pdf"]
    simulation.index()
    assert found("麒麟班遴选 filetype:pdf") == [f"{A}/files/1.pdf"]
