"""What `parse_page` is given, and what is made of what it returns."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import replace
from inspect import isawaitable
from typing import Any

from itemadapter import is_item
from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy.utils.asyncgen import collect_asyncgen

from seospider.core.page import MAX_LINKS, Link
from seospider.core.urls import absolute
from seospider.pipelines.item import PageItem, result_of


def html_response(response: Response, item: PageItem) -> HtmlResponse | None:
    """The page as it was read: rendered, if it was, and in the same encoding. None for a file."""
    result = result_of(item)
    if not (result and result.page and result.page.filetype == "html"):
        return None
    body, encoding = result.response.body, result.page.encoding
    return response.replace(cls=HtmlResponse, body=body, encoding=encoding)


async def outputs_of(returned: Any) -> list[Any]:
    """List the outputs of a function, a generator, a coroutine or an async generator."""
    if isinstance(returned, AsyncIterator):
        return await collect_asyncgen(returned)
    returned = await returned if isawaitable(returned) else returned
    single = isinstance(returned, str | Request | Mapping) or is_item(returned)
    return [returned] if single else list(returned or ())


def items_from(item: PageItem, url: str, outputs: list[Any]) -> list[Any]:
    """The page's item and any others. The addresses and requests become links of the page."""
    links, rest = [], []
    for output in outputs:
        if isinstance(output, Request) and (output.callback or output.method != "GET"):
            raise ValueError(f"{output} has a callback or a body; parse_page can only add URLs")
        if isinstance(output, str | Request):
            address = output if isinstance(output, str) else output.url
            links += [Link(target)] if (target := absolute(address, url)) else []
        elif result_of(output):  # the item itself, or a copy that takes its place
            item = output
        elif output is not None:
            rest.append(output)
    if links and (result := result_of(item)) and result.page:
        page = replace(result.page, links=(*links, *result.page.links)[:MAX_LINKS])
        item.keep(replace(result, page=page))
    return [item, *rest]
