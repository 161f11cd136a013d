"""The console, in which editors and webmasters do without a shell what the commands do."""

from seospider.console.app import create_console

__all__ = ["create_console"]
