"""Which URL to fetch next. Nothing here imports Scrapy, and the time is always passed in."""
