"""`seospider mcp`, as the official client sees it."""

import asyncio
import sys
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from tests.assistants.conftest import GRANTS, KEY, LOANS, SECRET
from tests.numbers import ID

mcp = pytest.importorskip("mcp")


async def use_every_tool(transport):
    async with mcp.Client(transport) as client:
        assert {tool.name for tool in (await client.list_tools()).tools} == {
            "search",
            "passages",
            "page",
        }
        found = (await client.call_tool("search", {"query": "本科生"})).structured_content
        assert {hit["url"] for hit in found["hits"]} == {LOANS, GRANTS}
        best = await client.call_tool("passages", {"query": "本科生能借几本书", "limit": 1})
        assert [one["text"] for one in best.structured_content["passages"]] == [
            "本科生最多可借45册。"
        ]
        page = (await client.call_tool("page", {"url": GRANTS})).structured_content
        assert "张三" in page["text"] and ID not in str([page, found])
        assert (await client.call_tool("page", {"url": SECRET})).is_error
        refused = await client.call_tool("search", {"query": "本科生", "since": "soon"})
        assert refused.is_error and "2024-03-05" in refused.content[0].text


@pytest.mark.slow
def test_over_standard_input(folder, pages):
    arguments = ["-m", "seospider", "--data", str(folder.path), "mcp"]
    server = mcp.StdioServerParameters(command=sys.executable, args=arguments)
    asyncio.run(use_every_tool(mcp.stdio_client(server, sys.__stderr__)))


def test_over_http_with_a_key_only(cli, pages):
    from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client

    url = cli.start("mcp", "--http", "--port", 0).stdout.readline().split()[1]

    async def connect():
        async with create_mcp_http_client({"Authorization": f"Bearer {KEY}"}) as http:
            await use_every_tool(streamable_http_client(url, http_client=http))

    asyncio.run(connect())
    with pytest.raises(HTTPError, match="401") as refusal:
        urlopen(url, b"{}")
    refusal.value.close()


def test_http_does_not_start_without_keys(cli, folder, pages):
    folder.settings_file.write_text("")
    assert "API_KEYS" in cli.run("mcp", "--http", status=1).stderr
