import asyncio
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.settings import Settings
from scrapy.utils.test import get_crawler

from seospider.core.fetching import Permit, Purpose, Task
from seospider.fetch.conversion import from_error, from_response, to_request
from seospider.fetch.handler import GuardedHandler
from seospider.fetch.tls import tls_context
from seospider.pipelines.render import HOW_TO_INSTALL, find_browser, has_extra


class Client:
    """One download handler, and the decompression that follows it in a crawl."""

    def __init__(self, runner, settings):
        self.runner, self.handler = runner, GuardedHandler(Settings(settings))
        crawler = get_crawler(settings_dict={"TWISTED_REACTOR_ENABLED": False})
        self._decompression = HttpCompressionMiddleware.from_crawler(crawler)

    def get(self, url, **options):
        return self.runner.run(self.fetch(url, **options))

    async def fetch(self, url, purpose=Purpose.PAGE, local=True, cookies="", headers=()):
        task = Task(purpose, url, url, permit=Permit(local=local), cookies=cookies)
        request = to_request(task)
        request.headers.update(headers)
        try:
            response = await self.handler.download_request(request)
            return from_response(task, self._decompression.process_response(request, response))
        except Exception as error:  # noqa: BLE001 - as the spider's errback does
            return from_error(task, error)


@pytest.fixture
def client():
    """Makes a `Client`, given its settings."""
    clients = []

    def make(**settings):
        tls_context.cache_clear()  # the test may have set SSL_CERT_FILE
        clients.append(Client(runner, {"DOWNLOAD_TIMEOUT": 60} | settings))
        return clients[-1]

    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    yield make
    for one in clients:
        runner.run(one.handler.close())
    runner.close()
    tls_context.cache_clear()


@pytest.fixture(scope="session")
def chromium_path():
    path = has_extra() and find_browser({"RENDER_BROWSER": None})
    if not path:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(HOW_TO_INSTALL)
    return path


@pytest.fixture(scope="module")
def chromium_shows(chromium_path):
    """Whether Chromium shows a text at an address. It takes any certificate."""
    from playwright.sync_api import Error, sync_playwright

    def start():
        playwright = sync_playwright().start()
        browser = playwright.chromium.launch(
            executable_path=chromium_path, args=["--no-proxy-server", "--ignore-certificate-errors"]
        )
        return playwright, browser.new_context()

    def shows(url, text, seconds):
        with context.new_page() as page:
            try:
                page.goto(url, wait_until="commit")
                page.get_by_text(text).wait_for(timeout=seconds * 1000)
            except Error:
                return False
            return True

    # Playwright keeps an event loop running in its thread, and so ours could not run there.
    with ThreadPoolExecutor(1) as thread:
        playwright, context = thread.submit(start).result()
        yield lambda url, text, seconds=30: thread.submit(shows, url, text, seconds).result()
        thread.submit(context.browser.close).result()
        thread.submit(playwright.stop).result()
