"""Asking the store questions from Python."""

import math
import os
import time
from collections.abc import Iterator
from datetime import date
from itertools import compress
from pathlib import Path

from seospider.admin import exports, reports
from seospider.admin.dates import parse_instant
from seospider.admin.reports import Report
from seospider.admin.story import story
from seospider.audit.audit import Audit, run_audit
from seospider.audit.comparison import read_earlier
from seospider.audit.queries import MOST_QUERIES, Query, commonest, on_sites, totals
from seospider.audit.report import render_report
from seospider.audit.statistics import Statistics, selection
from seospider.audit.wording import Language
from seospider.core.folder import DataFolder
from seospider.index.query.request import Moment
from seospider.search.log import LoggedSearches
from seospider.store.daily import Asker

AnyPath = str | os.PathLike[str]


class Inspector:
    """What `status`, `inspect`, `audit`, `queries` and `export` print, as data."""

    def __init__(self, data: AnyPath | None = None) -> None:
        self._folder, self._links_checked = DataFolder.at(data), math.inf

    def status(self) -> Report:
        return reports.status(self._folder)

    def inspect(self, url: str, *, query: str | None = None, agent: str | None = None) -> Report:
        return story(self._folder, url, query, agent)

    def inspect_live(self, url: str, *, agent: str | None = None) -> Report:
        from seospider.audit.live import fetch_live  # only this and `check_links` need Scrapy

        return fetch_live(self._folder, url, agent)

    def check_links(self, site: str | None = None, *, outside: bool = False) -> None:
        """Ask for what the pages load or link to and no crawl fetches. Audits use the answers."""
        from seospider.audit.link_check import check_links

        self._links_checked = time.time()
        check_links(self._folder, site, outside=outside)

    def audit(
        self, site: str | None = None, *, agent: str | None = None, compare: AnyPath | None = None
    ) -> Audit:
        """`compare` is a file with what an earlier audit's `as_dict` gave, as JSON."""
        earlier = None if compare is None else read_earlier(Path(compare))
        return run_audit(
            self._folder, site, agent, earlier, links_checked_since=self._links_checked
        )

    def audit_report(
        self,
        site: str | None = None,
        *,
        agent: str | None = None,
        language: Language = "en",
        compare: AnyPath | None = None,
    ) -> str:
        """The audit as one self-contained HTML page."""
        return render_report(self.audit(site, agent=agent, compare=compare), language)

    def queries(
        self,
        limit: int = MOST_QUERIES,
        *,
        fruitless: bool = False,
        partial: bool = False,
        unclicked: bool = False,
        asker: str | None = None,
        since: Moment = None,
        until: Moment = None,
        site: str | None = None,
    ) -> list[Query]:
        """The commonest searches, or those that found nothing, nothing whole, or got no click.

        With a period they are those of visitors, or of another `asker`. With neither they are the
        running totals, which count both visitors and programs.
        """

        def wanted(query: Query) -> bool:
            failed = (query.is_fruitless, query.is_partial, query.is_unclicked)
            return all(compress(failed, (fruitless, partial, unclicked)))

        chosen = selection(self._folder, since, until, site)
        if asker or since or until:
            chosen = chosen._replace(asker=Asker.named(asker or Asker.VISITOR))
            return commonest(Statistics.read(self._folder, chosen).as_queries(), limit, wanted)
        asked = LoggedSearches(self._folder).queries()
        ours = asked if chosen.sites is None else on_sites(asked, chosen.sites)
        return commonest(totals(ours), limit, wanted)

    def pages(
        self,
        site: str | None = None,
        *,
        markdown: bool = False,
        changed_since: str | date | None = None,
        public: bool = False,
    ) -> Iterator[Report]:
        since = None if changed_since is None else parse_instant(changed_since)
        return exports.pages(self._folder, site, markdown=markdown, since=since, public=public)

    def links(self, site: str | None = None, *, public: bool = False) -> Iterator[Report]:
        return exports.links(self._folder, site, public=public)

    def sitemaps(self, site: str | None = None) -> Iterator[exports.File]:
        return exports.sitemaps(self._folder, site)

    def dead_links(
        self, site: str | None = None, *, public: bool = False
    ) -> Iterator[exports.File]:
        return exports.dead_links(self._folder, site, public=public)
