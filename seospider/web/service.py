"""What one application serves: a data folder's engine and its settings."""

import logging
import re
import threading
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Unpack, cast

from cachetools.func import ttl_cache
from flask import Flask, current_app, g, request

from seospider.admin.outsiders import nothing_for_outsiders
from seospider.assistants.access import watched_access
from seospider.core.audience import Audience
from seospider.core.errors import InputError, SeospiderError
from seospider.core.files import version_of
from seospider.core.folder import DataFolder
from seospider.core.perimeter import Perimeter
from seospider.core.settings_file import read_settings
from seospider.core.urls import absolute, site_of
from seospider.frontier.scope import Scope
from seospider.search.engine import Options, SearchEngine
from seospider.search.results import Facets, Passage, Results
from seospider.store import Store
from seospider.store.daily import Asker
from seospider.store.failures import explaining_failures
from seospider.web.branding import Branding
from seospider.web.form import SearchForm
from seospider.web.lanes import Kind, Lanes
from seospider.web.parameters import parameters
from seospider.web.visitors import current_visitor, identify_visitors

SEEDS_FRESH_FOR = 60  # seconds
_ORIGIN = re.compile(r"https?://[^\s/?#@*]+/?|\*", re.IGNORECASE)
_CRAWLER = re.compile(r"bot[/;)-]|spider|crawler", re.IGNORECASE)  # as they name themselves
_WHOLE_PAGE = ("document", None)  # values of Sec-Fetch-Dest, which some browsers do not send

logger = logging.getLogger("seospider.serve")


class Service:
    def __init__(self, folder: DataFolder) -> None:
        self._settings_file = folder.settings_file
        self._settings_version = version_of(self._settings_file)
        settings = folder.settings()
        self._perimeter = Perimeter.of(settings)
        self.branding = Branding.of(folder, settings)
        self.origins = _origins(settings.get("CORS_ORIGINS", []))
        self.shows_forbidden = _shows_forbidden(settings.get("SHOW_FORBIDDEN", False))
        self.metrics_address = _metrics_address(settings.get("METRICS_ADDRESS"))
        self._filter_fields = _filter_fields(settings.get("FILTER_FIELDS"))
        self._folder, self.access = folder, watched_access(folder)
        self._engine: SearchEngine | None = None
        self._lock, self._lanes = threading.Lock(), Lanes()

    def attach(self, app: Flask) -> None:
        app.extensions["seospider"] = self
        identify_visitors(app, self._current_perimeter)

    @staticmethod
    def of(app: Flask = current_app) -> "Service":
        return cast("Service", app.extensions["seospider"])

    def read_form(self) -> SearchForm:
        """The visitor's search, less what the owner does not allow."""
        form = SearchForm.read(parameters())
        return form if self.shows_forbidden else replace(form, forbidden=0)

    def search(self, form: SearchForm, **more: Unpack[Options]) -> Results:
        view = self.view()  # before the turn, since it may wait for the index to follow new rules
        with self.turn(Kind.COSTLY if form.is_costly else Kind.PLAIN):
            results = view.search(form.q, form.page, form.per_page, **(form.options() | more))
        g.hits = results.total  # for the metrics
        return results

    def passages(self, form: SearchForm, limit: int) -> list[Passage]:
        view = self.view()
        with self.turn(Kind.COSTLY if form.is_costly else Kind.PLAIN):
            return view.passages(form.q, limit, **form.options())

    def complete(self, prefix: str, limit: int, sites: tuple[str, ...]) -> list[str]:
        view = self.view()
        with self.turn(Kind.COMPLETION):
            return view.complete(prefix, limit, site=sites)

    def everything(self) -> Facets:
        """The facet counts of all the pages that this visitor may see."""
        view = self.view()
        with self.turn(Kind.PLAIN):
            return view.overview()

    def hot_searches(self) -> list[str]:
        """The popular searches, or none on failure, so the home page works with no index."""
        try:
            return self.view().hot_searches()
        except SeospiderError:
            return []

    def logo_of(self, site: str) -> Path | None:
        name = self.view().site_logo(site)
        return path if name and (path := self._folder.path / name).is_file() else None

    def turn(self, kind: Kind) -> AbstractContextManager[None]:
        has_left = request.environ.get("waitress.client_disconnected", lambda: False)
        return self._lanes.turn(current_visitor().address, kind, has_left)

    def filter_fields(self) -> list[str]:
        """The fields that get a menu."""
        return self.view().listed_fields if self._filter_fields is None else self._filter_fields

    def check(self) -> None:
        """Raises unless the index can be searched. It is no search, so it is not logged."""
        self.engine().facets("")

    def trusts(self, origin: str) -> bool:
        """Whether the owner has let that origin's scripts read this answer, other than by "*".

        The owner's own sites may always read completions, which their search boxes need.
        """
        if origin in self.origins - {"*"}:
            return True
        address = absolute("/", origin) if request.endpoint == "api.complete" else None
        try:
            return bool(address and _scope_of(self._folder).own_rules(site_of(address)))
        except SeospiderError:  # the store is damaged or busy, which need not stop a completion
            return False

    def close(self) -> None:
        if self._engine:
            self._engine.close()

    def view(self) -> SearchEngine:
        """The engine as it answers this request. Whatever a visitor is sent comes from here."""
        is_internal = current_visitor().is_insider and not self._is_for_a_foreign_page()
        if not current_visitor().is_insider:
            _log_if_closed(self._folder)
        audience = Audience.INTERNAL if is_internal else Audience.PUBLIC
        return self.engine().shown_to(audience, asker=_asker())

    def _is_for_a_foreign_page(self) -> bool:
        """Whether an untrusted page sent the request, as it can from an insider's browser."""
        sent = request.environ.get
        if (origin := sent("HTTP_ORIGIN")) is not None:
            return not self.trusts(origin)
        # A page cannot read what it loads as a script or a picture, but it can tell 200 from 404.
        site, mode = sent("HTTP_SEC_FETCH_SITE"), sent("HTTP_SEC_FETCH_MODE")
        is_opened = mode == "navigate" and sent("HTTP_SEC_FETCH_DEST") in _WHOLE_PAGE
        return site in ("cross-site", "same-site") and not is_opened

    def _current_perimeter(self) -> Perimeter:
        """The latest valid network settings, so a mistake never makes outsiders insiders."""
        path = self._settings_file
        if (version := version_of(path)) != self._settings_version:
            try:
                self._perimeter = Perimeter.of(read_settings(path))
            except InputError as error:
                logger.error("%s Until that is mended, the earlier networks apply.", error)
            self._settings_version = version  # last, so that no thread goes on with the old ones
        return self._perimeter

    def engine(self) -> SearchEngine:
        """The public's engine. It is opened on first use, so that the server can be started before
        the first crawl."""
        if self._engine is None:
            # Outside the lock, or visitors would wait in turn for a cluster that does not answer.
            opened = SearchEngine(self._folder.path, private=False)
            with self._lock:
                self._engine = self._engine or opened
        return self._engine


def _asker() -> Asker:
    """Whether a person or a program is asking. An API call by a page's script is a person."""
    sent = request.environ.get
    is_a_page = request.blueprint != "api" or sent("HTTP_ORIGIN") or sent("HTTP_SEC_FETCH_SITE")
    is_a_person = is_a_page and not _CRAWLER.search(sent("HTTP_USER_AGENT", ""))
    return Asker.VISITOR if is_a_person else Asker.PROGRAM


@ttl_cache(ttl=SEEDS_FRESH_FOR)
def _scope_of(folder: DataFolder) -> Scope:
    if not folder.store.exists():
        return Scope()
    with explaining_failures(folder), Store(folder.store) as store:  # it waits for no restore
        return Scope(store.seeds.all())


@cache  # so that a process looks once
def _log_if_closed(folder: DataFolder) -> None:
    with suppress(SeospiderError):
        if notice := nothing_for_outsiders(folder):
            logger.warning(notice)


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
