import asyncio
import os
import time
from functools import partial

import pytest
import zstandard

from seospider.core.directives import directives
from seospider.core.fetching import FetchResult, HttpResponse, Purpose, Task
from seospider.core.page import Page, TextBlock
from seospider.index.analysis.words import STANDARD, Segmenter, UserWord
from seospider.pipelines.extract.batches import Batches
from seospider.pipelines.extract.response import strip_noise
from seospider.pipelines.extract.sandbox import ChildError, Sandbox
from seospider.pipelines.segment import segment
from seospider.pipelines.stopwords import remove_stop_words
from seospider.pipelines.strip import StripNoise
from tests.sites import html
from tests.waiting import wait_for


def test_words_lose_their_stop_words_while_the_text_keeps_them():
    text = "他却慢慢地打开了數據庫的 The Firewalls 啊"
    [block] = remove_stop_words(segment(Page(blocks=(TextBlock(text),)), STANDARD)).blocks
    assert (block.text, block.words) == (text, "慢慢 打开 数据库 firewall")


def served(path, body):
    url = f"http://a.cn/{path}"
    return FetchResult(Task(Purpose.PAGE, url, url), HttpResponse(200, body.encode(), "text/html"))


def test_pages_that_are_read_together_each_come_back_as_if_read_alone():
    pages = [served(n, html(f"通知{n}", f"欢迎<b>第{n}位</b>。", links=["/2"])) for n in range(40)]

    async def scenario():
        stage = StripNoise(Sandbox(size=2))
        read = await asyncio.gather(*map(stage.strip, pages))
        await stage.close_spider()
        return read

    read = asyncio.run(scenario())
    assert [result.page for result in read] == [strip_noise(one).page for one in pages]
    assert [zstandard.decompress(result.compressed_body) for result in read] == [
        one.response.body for one in pages
    ]


def test_a_job_that_kills_its_child_costs_the_rest_of_its_batch_nothing():
    jobs = ["1", "__import__('os')._exit(3)", "1 / 0", "4"]

    async def scenario():
        batches = Batches(Sandbox(), evaluate_all)
        outcomes = await asyncio.gather(*map(batches.call, jobs), return_exceptions=True)
        await batches.close()
        return outcomes

    first, crash, error, last = asyncio.run(scenario())
    assert (first, type(crash), type(error), last) == (1, ChildError, ZeroDivisionError, 4)


def evaluate_all(expressions):
    return [*map(eval, expressions)]


def test_words_are_cut_again_only_if_the_text_is_new_or_the_dictionary_is():
    blocks = (TextBlock("打开数据库", words="早已 切好"), TextBlock("关闭窗口"))
    page = segment(Page(blocks=blocks, edition=STANDARD.edition), STANDARD)
    assert page.cut_words == ["早已", "切好", "关闭", "窗口"]
    other = Segmenter((UserWord("关闭窗口"),))
    assert segment(page, other).cut_words == ["打开", "数据库", "关闭窗口"]


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("NOINDEX,follow", {"noindex"}),
        ("none", {"noindex", "nofollow"}),
        ("googlebot: noindex, nofollow", set()),
        ("noarchive, seospider: nofollow", {"noarchive", "nofollow"}),
        ("max-snippet: 20, noindex", {"noindex"}),
        ("max-image-preview:none", set()),
        ("none, max-image-preview:large", {"noindex", "nofollow"}),
        ("unavailable_after: 2030-06-25T15:00:00+08:00, noindex", {"noindex"}),
        ("unavailable_after: Friday, 25-Nov-30 15:00:00 PST, noindex", {"noindex"}),
    ],
)
def test_directives_for_other_spiders_are_not_ours(tag, expected):
    assert directives([tag]) == expected


@pytest.mark.parametrize(
    ("job", "error"),
    [
        ((time.sleep, 60), "took more than"),
        ((os._exit, 3), "crashed"),
        ((bytearray, 2**31), "memory"),
    ],
)
def test_the_sandbox_outlives_a_job_that_hangs_crashes_or_swells(job, error):
    async def scenario():
        sandbox = Sandbox(seconds=3, memory=2**30)
        with pytest.raises(ChildError, match=error):
            await sandbox.call(*job)
        assert await sandbox.call(pow, 2, 5) == 32
        await sandbox.close()

    asyncio.run(scenario())


def test_the_sandbox_works_through_its_jobs_while_the_event_loop_is_busy(tmp_path):
    folders = [tmp_path / name for name in "abc"]

    async def scenario():
        sandbox = Sandbox()
        calls = [asyncio.ensure_future(sandbox.call(os.mkdir, folder)) for folder in folders]
        await asyncio.sleep(0)
        wait_for(folders[-1].exists)  # which blocks the loop
        await asyncio.gather(*calls)
        await sandbox.close()

    asyncio.run(scenario())


def test_cancelling_a_call_ends_its_child_and_costs_no_other_call(tmp_path):
    started = tmp_path / "started"

    async def scenario():
        sandbox = Sandbox()
        first_child = await sandbox.call(os.getpid)
        script = f"import os, time; os.mkdir({str(started)!r}); time.sleep(600)"
        stuck, queued, last = (
            asyncio.ensure_future(sandbox.call(*job))
            for job in ((exec, script), (os.mkdir, tmp_path / "never"), (os.getpid,))
        )
        await asyncio.to_thread(wait_for, started.exists)
        queued.cancel()
        stuck.cancel()
        assert await last != first_child
        await sandbox.close()
        with pytest.raises(ProcessLookupError):
            os.kill(first_child, 0)

    asyncio.run(scenario())
    assert not (tmp_path / "never").exists()


def test_a_child_is_sent_the_same_function_only_once():
    async def scenario():
        sandbox, counter = Sandbox(), partial(list.pop, [3, 2, 1])
        numbers = [await sandbox.call(counter) for _ in range(3)]
        await sandbox.close()
        return numbers

    assert asyncio.run(scenario()) == [1, 2, 3]


def test_a_child_that_dies_while_idle_costs_no_job():
    async def scenario():
        sandbox = Sandbox()
        child = await sandbox.call(os.getpid)
        os.kill(child, 9)
        os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
        assert await sandbox.call(os.getpid) != child
        await sandbox.close()

    asyncio.run(scenario())


def test_the_dictionary_does_not_count_against_a_pages_memory(cli, serve, found):
    cli.crawl(serve({"/": html("首页", "欢迎参观")}).url, settings={"READ_MEMORY_MB": 30})
    assert len(found("参观")) == 1
