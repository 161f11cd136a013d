"""The names and the categories that `sites.toml` gives pages. The store notes those that the index
has, and a change to them revises the sites that it affects."""

import json
from collections import defaultdict

from seospider.core.site_config import SiteConfigs, SiteTable, sites_under
from seospider.store import Store

_NOTES = {"name": "site names", "category": "site categories"}


def _noted(store: Store, setting: str) -> dict[str, str]:
    values: dict[str, str] = json.loads(store.note(_NOTES[setting]) or "{}")
    return values


def noted_labels(store: Store) -> SiteConfigs:
    tables = defaultdict[str, dict[str, str]](dict)
    for setting in _NOTES:
        for key, value in _noted(store, setting).items():
            tables[key][setting] = value
    return SiteConfigs({key: SiteTable(values) for key, values in tables.items()})


def are_labels_followed(store: Store, configs: SiteConfigs) -> bool:
    return all(dict(configs.given(setting)) == _noted(store, setting) for setting in _NOTES)


def follow_labels(store: Store, configs: SiteConfigs) -> None:
    for setting, note in _NOTES.items():
        given = dict(configs.given(setting))
        if changed := {key for key, _ in given.items() ^ _noted(store, setting).items()}:
            with store.transaction():
                for site in sites_under(changed, store.sites.names()):
                    store.queue_site(site)
                store.write_note(note, json.dumps(given))
            store.revise_queued_sites()
