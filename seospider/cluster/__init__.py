"""Crawling from many machines. Redis only carries messages, and the store is the truth."""
