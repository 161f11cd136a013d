"""What one application serves: a data folder's engine and its settings."""

import re
import threading
from dataclasses import replace
from typing import cast

from cachetools.func import ttl_cache
from flask import Flask, current_app, g, request

from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.urls import absolute, site_of
from seospider.frontier.scope import Scope
from seospider.indexer.opening import open_store
from seospider.search.engine import SearchEngine
from seospider.search.results import Results
from seospider.web.branding import Branding
from seospider.web.form import Form
from seospider.web.lanes import Lanes
from seospider.web.parameters import parameters

SEEDS_FRESH_FOR = 60  # seconds
_ORIGIN = re.compile(r"https?://[^\s/?#@*]+/?|\*", re.IGNORECASE)


class Service:
    def __init__(self, folder: DataFolder) -> None:
        settings = folder.settings()
        self.branding = Branding.of(folder, settings)
        self.origins = _origins(settings.get("CORS_ORIGINS", []))
        self.shows_forbidden = _shows_forbidden(settings.get("SHOW_FORBIDDEN", False))
        self.metrics_address = _metrics_address(settings.get("METRICS_ADDRESS"))
        self._filter_fields = _filter_fields(settings.get("FILTER_FIELDS"))
        self._folder = folder
        self._engine: SearchEngine | None = None
        self._lock, self._lanes = threading.Lock(), Lanes()

    def attach(self, app: Flask) -> None:
        app.extensions["seospider"] = self

    @staticmethod
    def of(app: Flask = current_app) -> "Service":
        return cast("Service", app.extensions["seospider"])

    def read_form(self) -> Form:
        """The visitor's search, less what the owner does not allow."""
        form = Form.read(parameters())
        return form if self.shows_forbidden else replace(form, forbidden=0)

    def search(self, form: Form) -> Results:
        with self._lanes.turn(request.remote_addr, is_costly=form.is_costly):
            results = self.engine().search(form.q, form.page, form.per_page, **form.options())
        g.hits = results.total  # for the metrics
        return results

    def complete(self, prefix: str, limit: int) -> list[str]:
        with self._lanes.turn(request.remote_addr):
            return self.engine().complete(prefix, limit)

    def filter_fields(self) -> list[str]:
        """The fields that get a menu."""
        return self.engine().listed_fields if self._filter_fields is None else self._filter_fields

    def check(self) -> None:
        """Raises unless the index can be searched. It is no search, so it is not logged."""
        self.engine().facets("")

    def is_seeded(self, origin: str) -> bool:
        """Whether it is that of one of the owner's own sites."""
        address = absolute("/", origin)
        return bool(address and _scope_of(self._folder).own_rules(site_of(address)))

    def close(self) -> None:
        if self._engine:
            self._engine.close()

    def engine(self) -> SearchEngine:
        """Opened on first use, so that the server can be started before the first crawl."""
        if self._engine is None:
            # Outside the lock, or visitors would wait in turn for a cluster that does not answer.
            opened = SearchEngine(self._folder.path, private=False)
            with self._lock:
                self._engine = self._engine or opened
        return self._engine


@ttl_cache(ttl=SEEDS_FRESH_FOR)
def _scope_of(folder: DataFolder) -> Scope:
    if not folder.store.exists():
        return Scope()
    with open_store(folder) as store:
        return Scope(store.seeds.all())


def _shows_forbidden(given: object) -> bool:
    if not isinstance(given, bool):
        raise InputError(f"SHOW_FORBIDDEN must be true or false, without quotes, not {given!r}.")
    return given


def _filter_fields(given: object) -> list[str] | None:
    if given is None or (isinstance(given, list) and all(isinstance(one, str) for one in given)):
        return given
    raise InputError(f'FILTER_FIELDS must be a list of names like ["有效性"], not {given!r}.')


def _metrics_address(given: object) -> tuple[str, int] | None:
    if not given:
        return None
    parts = re.fullmatch(r"(?:\[?([^\[\]/]+?)\]?:)?(\d+)", str(given).strip())
    if not parts or int(parts[2]) >= 2**16:
        raise InputError(f'METRICS_ADDRESS must be like "127.0.0.1:9464", not {given!r}.')
    return parts[1] or "127.0.0.1", int(parts[2])


def _origins(given: object) -> frozenset[str]:
    if not isinstance(given, list) or not all(_ORIGIN.fullmatch(str(one)) for one in given):
        raise InputError(
            f'CORS_ORIGINS must be a list like ["https://www.example.cn"], not {given!r}.'
        )
    return frozenset(origin.lower().removesuffix("/") for origin in given)
