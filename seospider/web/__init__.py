"""The search page and its JSON API, as a WSGI application over `SearchEngine`."""

from seospider.web.app import create_app

__all__ = ["create_app"]
