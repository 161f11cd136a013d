"""What the index says of a folder's pages. A cluster that is away is reported, not raised."""

from typing import NamedTuple

from seospider.admin.warnings import CrawlWarning, WarningKind
from seospider.core.errors import (
    DamagedIndexError,
    NoIndexError,
    OutdatedIndexError,
    RemoteIndexError,
)
from seospider.core.folder import DataFolder
from seospider.core.terminal import counted
from seospider.index.backend import Conflict
from seospider.index.opening import left_behind, open_index
from seospider.index.query.conditions import WAS_READ, Equals


class IndexState(NamedTuple):
    pages: int | None  # pages whose text can be searched now; None if that is not known
    warnings: list[CrawlWarning]
    revision: int | None = None  # the latest store revision that the index holds


def index_state(folder: DataFolder) -> IndexState:
    index = open_index(folder)
    try:
        warnings = [_warning_of(one) for one in index.conflicts() if one.rival]
        warnings += (
            CrawlWarning(WarningKind.INDEX_LEFT_BEHIND, "", "", one) for one in left_behind(folder)
        )
        if shortened := index.count_own(Equals("shortened", True)):
            warnings.append(_shortened(shortened))
        return IndexState(index.count_own(WAS_READ), warnings, index.own_revision())
    except (NoIndexError, DamagedIndexError):
        return IndexState(0, [], 0)
    except (RemoteIndexError, OutdatedIndexError) as error:
        return IndexState(None, [CrawlWarning(WarningKind.INDEX_UNAVAILABLE, "", "", str(error))])


def _shortened(pages: int) -> CrawlWarning:
    message = (
        f"Only the start of {counted(pages, 'very long page')} is searchable, as OpenSearch takes "
        "no larger request. Raise http.max_content_length there, then run `seospider reindex`."
    )
    return CrawlWarning(WarningKind.PAGES_SHORTENED, "", str(pages), message)


def _warning_of(conflict: Conflict) -> CrawlWarning:
    site, rival, is_ours, partition = conflict
    message = (
        f"{site} is also crawled by {rival}, whose pages of it are left out of the index. "
        if is_ours
        else f"{site} belongs to {rival}, so this folder's pages of it are left out of the index. "
    )
    advice = (
        f"Run `seospider drop {site}` in one of the two. If that folder has been deleted or begun "
        f"anew, delete the OpenSearch index {partition}, which has its old pages."
    )
    return CrawlWarning(WarningKind.SITE_CONTESTED, f"http://{site}/", rival, message + advice)
