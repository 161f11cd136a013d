"""Telling the owner when pages from private addresses leave nothing for outsiders to find."""

from contextlib import suppress
from datetime import date

from seospider.admin.lookup import is_named_by
from seospider.core.audience import Audience
from seospider.core.errors import SeospiderError
from seospider.core.folder import DataFolder
from seospider.index.backend import Order
from seospider.index.opening import open_index
from seospider.index.query.conditions import Equals
from seospider.indexer.audiences import Audiences, last_good_rules
from seospider.indexer.opening import open_store
from seospider.store import Store
from seospider.store.states import Reason

SITES_NAMED = 5


def nothing_for_outsiders(folder: DataFolder, site: str | None = None) -> str | None:
    """What to say if the folder, or one site, lacks only `internal = false` to be public."""
    if folder.store.exists():
        with open_store(folder) as store, store.transaction(writing=False):
            closed = _closed_sites(store, Audiences(store, last_good_rules(folder, store)), site)
        where = str(folder.sites_file)
    else:
        closed, where = _closed_in_the_index(folder), "sites.toml in the folder that crawls it"
    if not closed:
        return None
    first, *others = closed
    unnamed = f" and {len(others) - SITES_NAMED:,} more" if others[SITES_NAMED:] else ""
    likewise = f" Likewise for {', '.join(others[:SITES_NAMED])}{unnamed}." if others else ""
    return (
        "Outsiders find nothing, since a page that was fetched from a private address is shown "
        f"only to visitors from INTERNAL_NETWORKS. If {first} is open to the world, put "
        f'`internal = false` below `["{first}"]` in {where}.{likewise}'
    )


def _closed_sites(store: Store, audiences: Audiences, typed: str | None) -> list[str]:
    closed: dict[str, None] = {}
    for site in store.sites.with_pages():
        is_chosen = typed is None or is_named_by(site, typed)
        for url in store.urls.of_site(site, (Reason.INDEXED, Reason.IMPORTED)) if is_chosen else ():
            if audiences.own(url).audience is Audience.PUBLIC:
                return []
            if audiences.own(url._replace(intranet=False)).audience is Audience.PUBLIC:
                closed[site] = None
    return [*closed]


def _closed_in_the_index(folder: DataFolder) -> list[str]:
    """Find a closed site from the index alone, for a folder that has no store."""
    with suppress(SeospiderError):
        reader = open_index(folder).reader(date.today())
        if not reader.count(Equals("audience", int(Audience.PUBLIC))):
            keys = reader.select(Equals("audience", int(Audience.INTERNAL)), Order.PRIOR, 1)
            return [document.site for document in reader.documents(keys)]
    return []
