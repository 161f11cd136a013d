"""Which URL next. Only `scheduler` knows of Scrapy, and the clock is always passed in."""
