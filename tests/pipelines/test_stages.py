import asyncio
import os
import time

import pytest

from seospider.core.directives import directives
from seospider.core.page import Page, TextBlock
from seospider.index.analysis.words import STANDARD
from seospider.pipelines.extract.sandbox import ChildError, Sandbox
from seospider.pipelines.segment import segment
from seospider.pipelines.stopwords import remove_stop_words


def test_words_lose_their_stop_words_while_the_text_keeps_them():
    text = "他却慢慢地打开了數據庫的 The Firewalls 啊"
    [block] = remove_stop_words(segment(Page(blocks=(TextBlock(text),)), STANDARD)).blocks
    assert (block.text, block.words) == (text, "慢慢 打开 数据库 firewall")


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
