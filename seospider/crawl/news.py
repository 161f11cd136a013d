"""What a crawl under cron prints. Any output is mail, so each trouble is told once."""

import re
import time
from collections.abc import Sequence

from seospider.admin.health import find_troubles, unignored, untold
from seospider.admin.index_state import index_state
from seospider.admin.warnings import CrawlWarning, WarningKind, abridged
from seospider.core.folder import DataFolder
from seospider.store import Store
from seospider.store.failures import explaining_failures

_NAMED_BY_A_FAILURE = (WarningKind.SITE_DOWN, WarningKind.SITE_BLOCKED, WarningKind.SEED_UNREADABLE)


def news(
    folder: DataFolder,
    failure: str | None,
    advice: Sequence[str] = (),
    silent_sites: Sequence[str] = (),
) -> list[str]:
    """The lines to print: the run's `failure`, `advice` on its settings, and new warnings.

    A failure caused by `silent_sites` is left out if their outages are ignored or were reported.
    """
    with explaining_failures(folder), Store(folder.store) as store:
        with store.transaction(writing=False):
            found = find_troubles(folder, store, index_state(folder), time.time())
        troubles = {warning.name: warning for warning in found}
        # A failure is known by its opening words, since its details vary from run to run.
        failures = {re.split(r"[.\d]", failure)[0]: failure} if failure else {}
        failures |= {remark: remark for remark in advice}
        new = untold(store, [*failures, *troubles])
    lines = [failures[name] for name in new if name in failures]
    outages = (CrawlWarning(WarningKind.SITE_DOWN, f"http://{s}/", "", "") for s in silent_sites)
    told = troubles.keys() - set(new)
    if silent_sites and all(outage.name in told for outage in unignored(folder, outages)):
        lines = [line for line in lines if line != failure]
    fresh = (troubles[name] for name in new if name in troubles)
    said = "".join(lines)
    unsaid = (w for w in fresh if not (w.kind in _NAMED_BY_A_FAILURE and w.site in said))
    return [*lines, *(warning.message for warning in abridged(unsaid))]
