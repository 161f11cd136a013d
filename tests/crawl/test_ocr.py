"""Scanned files and notices in pictures, read by the real engine."""

import os
from io import BytesIO

import pytest

from seospider import Inspector, SearchEngine
from seospider.pipelines.extract import ocr
from seospider.store import Store
from tests.conftest import ROOT
from tests.sites import Reply, html, redirect
from tests.waiting import wait_for

if os.environ.get("CI") != "true":
    pytest.importorskip("rapidocr")

from pypdfium2 import PdfDocument

from tests.scans import saved, sheet

WRAPPED = ("各学院请于本周五下午下班之前把申请材料送交研究", "生院培养办公室，逾期不再受理。")
SCAN = saved("PDF", sheet(*WRAPPED), sheet("第二页写着麒麟计划的名额。"))


def notice(*pictures):
    images = "".join(f'<img src="{picture}">' for picture in pictures)
    return f"<title>停电通知</title><h1>停电通知</h1><p>发布时间：2024-05-20</p><div>{images}</div>"


def sheets_saved(folder):
    with Store(folder.store) as store:
        unread = store.scans.next_unread()
    return len(unread.sheets) if unread else 0


@pytest.mark.usefixtures("either_mode")
def test_scans_and_pictures_are_read_once_and_stay_read(cli, serve, folder, found, run):
    pages = {
        "/a.pdf": SCAN,
        "/again.pdf": SCAN,
        "/notice": notice("/moved.png", "/private/b.png", "/small.png", "/gone.png"),
        "/hidden.pdf": Reply(SCAN.body, headers={"X-Robots-Tag": "noindex"}),
    }
    site = serve(
        pages
        | {
            "/": html("首页", f"{'这是一篇有文字的新闻。' * 20}<img src='/photo.png'>", pages),
            "/robots.txt": "User-agent: *\nDisallow: /private/",
            "/moved.png": redirect("/b.png"),
            "/b.png": saved("PNG", sheet("明天上午凤凰楼停电检修。")),
            "/small.png": saved("PNG", sheet("返回", size=(120, 90))),
        }
    )
    assert "OCR read 3 pages." in cli.crawl(site.url).stdout
    assert not {"/photo.png", "/private/b.png"} & {*site.fetched}

    def check():
        with SearchEngine(folder.path) as engine:
            [hit] = engine.search('"送交研究生院" "麒麟"').hits
        assert {hit.url, *hit.duplicates} == {f"{site.url}a.pdf", f"{site.url}again.pdf"}
        assert found("凤凰楼") == [f"{site.url}notice"]
        assert Inspector(folder.path).status()["reasons"]["unreadable"] == 1

    check()
    cli.crawl(spider="incremental", refresh="all")
    assert "OCR" not in (folder.path / "crawl.log").read_text().splitlines()[-1]
    run("reindex")
    check()
    site.pages["/b.png"] = "<title>安全验证</title>"
    cli.crawl(spider="incremental", refresh="all")
    check()
    run("remove", f"{site.url}moved.png")
    assert found("凤凰楼") == []
    with Store(folder.store) as store:
        assert store.scans.text_at(f"{site.url}moved.png") == ""


def test_a_run_keeps_to_its_budget_and_a_kill_loses_no_sheet(cli, serve, folder, found):
    site = serve({"/": saved("PDF", *(sheet(f"这是手册的第{n}部分。") for n in "一二三四五六"))})
    said = cli.crawl(site.url, settings={"OCR_SECONDS": 0.01}).stdout
    assert "OCR read 1 page." in said and "still unread: 1" in said
    assert found('"第一部分"') == [site.url]
    crawl = cli.start_crawl(site.url)
    wait_for(lambda: sheets_saved(folder) > 1, seconds=100)
    crawl.kill()
    crawl.wait()
    left = 6 - sheets_saved(folder)
    assert f"OCR read {left} page" in cli.crawl(site.url).stdout
    assert found('"第二部分" "第六部分"') == [site.url]
    assert site.fetched == ["/"]


def test_without_the_extra_they_are_counted_and_wait(cli, serve, folder, found, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['rapidocr'] = None")
    mixed, file = PdfDocument(ROOT / "tests/pipelines/extract/files/notice.pdf"), BytesIO()
    mixed.import_pages(PdfDocument(SCAN.body), [1])
    mixed.save(file)
    pages = {"/mixed.pdf": Reply(file.getvalue()), "/notice": notice("/b.jpg")}
    picture = saved("JPEG", sheet("明天上午凤凰楼停电检修。").rotate(2, fillcolor="white"))
    site = serve(pages | {"/": html(links=pages), "/b.jpg": picture})
    said = cli.crawl(site.url, env={"PYTHONPATH": str(tmp_path)}).stdout
    assert f"still unread: 2. For OCR, {ocr.HOW_TO_INSTALL}." in said
    assert "/b.jpg" not in site.fetched
    cli.crawl(site.url)
    assert (found("麒麟"), found("凤凰楼")) == ([f"{site.url}mixed.pdf"], [f"{site.url}notice"])


def test_a_long_poster_is_cut_between_its_lines():
    lines = [f"第{n}项活动在礼堂举行" for n in range(10, 25)]
    poster = saved("PNG", sheet(*lines, size=(400, 2400), step=150)).body
    first, second, past = (ocr.read_sheet(poster, number) for number in range(3))
    assert ([line.replace(" ", "") for line in first + second], past) == (lines, None)
    assert ocr.read_sheet(poster[:200], 0) is None


def test_a_picture_is_followed_though_its_notice_is_unchanged(cli, serve, found):
    def unchanged(seen):
        fresh = seen.headers.get("If-None-Match") != "1"
        return Reply(notice("/silicon.png") * fresh, 200 if fresh else 304, {"ETag": "1"})

    site = serve({"/notice": unchanged})
    for word in ("凤凰", "麒麟", None):
        site.pages["/silicon.png"] = word and saved("PNG", sheet(f"明天{word}楼停电检修。"))
        cli.crawl(f"{site.url}notice", "incremental", refresh="all")
        assert [name for name in ("凤凰", "麒麟") if found(name)] == [word] * bool(word)
