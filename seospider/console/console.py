"""What one console serves: a data folder, its engine, and its work in the background."""

import threading
from contextlib import suppress
from dataclasses import replace
from ipaddress import ip_network
from typing import cast

from flask import Flask, current_app

from seospider.admin.accounts import User
from seospider.admin.lookup import choose_sites
from seospider.console.auditor import Auditor
from seospider.console.crawler import Crawler
from seospider.core.audience import Audience
from seospider.core.errors import SeospiderError
from seospider.core.folder import DataFolder
from seospider.core.perimeter import Perimeter
from seospider.core.watching import Watched
from seospider.indexer.opening import open_store
from seospider.search.engine import SearchEngine
from seospider.web.branding import Branding
from seospider.web.visitors import THIS_MACHINE, identify_visitors


class Console:
    def __init__(self, folder: DataFolder) -> None:
        self.folder, self.auditor, self.crawler = folder, Auditor(folder), Crawler(folder)
        self.branding = Branding.of(folder, folder.settings())
        self._perimeter = Watched(self._read_perimeter, folder.settings_file)
        self._lock = threading.Lock()
        self._engine: SearchEngine | None = None

    def _read_perimeter(self) -> Perimeter:
        given = Perimeter.of(self.folder.settings())
        networks = (*given.internal_networks, *map(ip_network, THIS_MACHINE))
        return replace(given, internal_networks=networks)

    def attach(self, app: Flask) -> None:
        app.extensions["seospider"] = self
        identify_visitors(app, self._perimeter.value)

    @staticmethod
    def of(app: Flask = current_app) -> "Console":
        return cast("Console", app.extensions["seospider"])

    def view(self) -> SearchEngine:
        """The engine with an insider's view, which omits pages fetched with `headers`."""
        with self._lock:
            self._engine = self._engine or SearchEngine(self.folder.path, log=False)
        return self._engine.shown_to(Audience.INTERNAL)

    def all_sites(self) -> list[str]:
        if not self.folder.store.exists():
            return []
        with open_store(self.folder) as store:
            return choose_sites(store, None)

    def sites_of(self, user: User) -> dict[str, str]:
        """The user's sites, each with its name, or "" if that is not known."""
        sites = [*filter(user.owns, self.all_sites())]
        with suppress(SeospiderError):  # there is no index yet, or it cannot be reached
            return self.view().site_names(sites)
        return dict.fromkeys(sites, "")

    def close(self) -> None:
        self.auditor.close()
        self.crawler.close()
        if self._engine:
            self._engine.close()
