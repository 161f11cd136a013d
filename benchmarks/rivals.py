"""The stacks that `throughput` runs beside seospider. Takes a name, a folder and the seeds.

All use Scrapy's stock downloader, and keep to the seeds' hosts.
"""

import re
import sys
from functools import lru_cache
from urllib.parse import urldefrag, urljoin

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor

from seospider import settings

# With more, Scrapy opens connections in bursts that overflow a small server's listen queue, and the
# run measures TCP's retries.
CONCURRENCY = 8
HREF = re.compile(r'<a\s[^>]*?href="([^"#]*)')
joined = lru_cache(100_000)(lambda base, href: urldefrag(urljoin(base, href)).url)


class Fetching(scrapy.Spider):
    """Is handed every URL, and does nothing with the responses."""

    name = "rival"

    def parse(self, response):
        pass


class Usual(Fetching):
    """LinkExtractor, trafilatura, and Whoosh with jieba's ChineseAnalyzer."""

    def __init__(self, **arguments):
        from jieba.analyse import ChineseAnalyzer
        from whoosh import fields, index

        super().__init__(**arguments)
        text = fields.TEXT(stored=True, analyzer=ChineseAnalyzer())
        schema = fields.Schema(url=fields.ID(stored=True), title=text, text=text)
        self.writer = index.create_in(self.folder, schema).writer(limitmb=256)
        self.links = LinkExtractor()

    def parse(self, response):
        import trafilatura

        if isinstance(response, HtmlResponse):
            title, text = response.css("title::text").get(""), trafilatura.extract(response.text)
            self.writer.add_document(url=response.url, title=title, text=text or "")
            links = self.links.extract_links(response)
            yield from (
                scrapy.Request(link.url) for link in links if link.url.startswith(self.homes)
            )

    def closed(self, reason):
        self.writer.commit()


class Tuned(Fetching):
    """resiliparse, a regular expression for links, rjieba and tantivy."""

    def __init__(self, **arguments):
        import tantivy

        super().__init__(**arguments)
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("url", stored=True, tokenizer_name="raw")
        for name in ("title", "text"):
            builder.add_text_field(name, stored=True, tokenizer_name="whitespace")
        self.writer = tantivy.Index(builder.build(), self.folder).writer()
        self.seen = set(self.start_urls)

    def parse(self, response):
        import rjieba
        import tantivy
        from resiliparse.extract.html2text import extract_plain_text
        from resiliparse.parse.html import HTMLTree

        if not isinstance(response, HtmlResponse):
            return
        tree = HTMLTree.parse(response.text)
        texts = tree.title or "", extract_plain_text(tree, main_content=True)
        title, text = (" ".join(rjieba.cut(one.lower())) for one in texts)
        self.writer.add_document(tantivy.Document(url=response.url, title=title, text=text))
        declared = tree.document.query_selector("base[href]")
        base = joined(response.url, declared["href"]) if declared else response.url
        for href in HREF.findall(response.text):  # far quicker than walking resiliparse's nodes
            url = joined(base.rpartition("/")[0] + "/", href)
            if url not in self.seen and url.startswith(self.homes):
                self.seen.add(url)
                yield scrapy.Request(url, dont_filter=True)

    def closed(self, reason):
        self.writer.commit()
        self.writer.wait_merging_threads()


if __name__ == "__main__":
    name, folder, *seeds = sys.argv[1:]
    shared = ("LOG_LEVEL", "TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED")
    process = CrawlerProcess(
        {"CONCURRENT_REQUESTS": CONCURRENCY, "COOKIES_ENABLED": False}
        | {name: getattr(settings, name) for name in shared}
    )
    crawler = process.create_crawler({"usual": Usual, "tuned": Tuned, "fetching": Fetching}[name])
    start_urls = sys.stdin.read().split() or seeds
    process.crawl(crawler, folder=folder, start_urls=start_urls, homes=tuple(seeds))
    process.start()
    if crawler.stats.get_value("spider_exceptions/ModuleNotFoundError"):
        sys.exit(f"A package that {name} needs is not installed.")
    print(crawler.stats.get_value("downloader/request_count"))
