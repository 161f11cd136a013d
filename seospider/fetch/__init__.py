"""Making one request safely, for the crawl or for the browser that renders a page."""
