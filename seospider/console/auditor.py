"""Auditing one site at a time in the background, and keeping each site's latest audit."""

import io
import logging
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import get_args
from urllib.parse import quote

import msgspec

from seospider.audit.audit import Audit, run_audit
from seospider.audit.comparison import read_earlier
from seospider.audit.findings import Change, Finding, Group, Severity
from seospider.audit.report import render_report
from seospider.audit.rows import count_in, open_rows
from seospider.audit.tables import write_findings
from seospider.audit.wording import Language
from seospider.core.errors import InputError
from seospider.core.files import write_whole
from seospider.core.folder import DataFolder
from seospider.core.terminal import to_json

MOST_NEW = 50  # findings in a summary; the report has them all

logger = logging.getLogger("seospider.console")


class Summary(msgspec.Struct):
    audited_at: str | None
    compared_with: str | None  # the time of the audit before
    counts: list[tuple[Group, int]]
    severities: dict[Severity, int]
    changes: dict[Change, int]
    unchecked: int
    new: list[Finding]


class Auditor:
    def __init__(self, folder: DataFolder) -> None:
        self._folder, self._pool = folder, ThreadPoolExecutor(1)
        self._jobs: dict[str, Future[None]] = {}

    def start(self, site: str) -> None:
        if not self.is_busy_with(site):
            self._jobs[site] = self._pool.submit(self._audit, site)

    def is_busy_with(self, site: str) -> bool:
        return site in self._jobs and not self._jobs[site].done()

    def has_failed(self, site: str) -> bool:
        return site in self._jobs and self._jobs[site].done() and bool(self._jobs[site].exception())

    def file(self, site: str, name: str) -> Path:
        return self._folder.audits / f"site-{quote(site, safe='')}" / name

    def summary(self, site: str) -> Summary | None:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.json.decode(self.file(site, "summary.json").read_bytes(), type=Summary)
        return None

    def _audit(self, site: str) -> None:
        earlier = None
        with suppress(InputError):  # there has been none
            earlier = read_earlier(self.file(site, "audit.json"))
        try:
            self._save(site, run_audit(self._folder, site, earlier=earlier))
        except Exception:
            logger.exception("The audit of %s failed.", site)
            raise

    def _save(self, site: str, audit: Audit) -> None:
        files = {}
        for language in get_args(Language):
            write_findings(table := io.StringIO(), audit, language)
            files[f"{language}.csv"] = table.getvalue().encode()
            files[f"{language}.html"] = render_report(audit, language).encode()
        summary = Summary(
            audit.audited_at,
            audit.comparison.audited_at if audit.comparison else None,
            [(group, count_in(rows)) for group, rows in open_rows(audit.rows).items()],
            dict(Counter(one.severity for one in audit.findings if one.is_open)),
            audit.changes,
            audit.comparison.undecided if audit.comparison else 0,
            [one for one in audit.findings if one.change is Change.NEW][:MOST_NEW],
        )
        files["summary.json"] = msgspec.json.encode(summary)
        files["audit.json"] = to_json(audit.as_dict()).encode()  # last, so a kill loses no news
        self.file(site, "").mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            write_whole(self.file(site, name), content)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
