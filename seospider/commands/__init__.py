"""Scrapy's commands, as they work on a data folder. Scrapy names each after its module."""
