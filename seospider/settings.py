"""The Scrapy project's settings. Our spiders install their own components (`spiders/wiring.py`)."""

from seospider.core.defaults import *  # noqa: F403

BOT_NAME = "seospider"
SPIDER_MODULES = ["seospider.spiders"]
COMMANDS_MODULE = "seospider.commands"
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False  # both listen on a port and run code
