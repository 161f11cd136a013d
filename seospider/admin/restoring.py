"""Putting a backup's pages in place of a data folder's, while searches go on.

The backup is copied, checked and told of the folder's takedowns and rules. The copy then takes the
store's place in one step, marked as needing a new index, so that whatever opens the folder after a
kill finishes the job. The old index answers until the new one is whole.
"""

import os
import shutil
import sqlite3
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from seospider.admin.backup import copy_files, owners_files, publish, staging
from seospider.admin.editing import editing
from seospider.core import journal
from seospider.core.audience import AccessRules, Audience
from seospider.core.errors import DataFolderError, InputError, RemoteIndexError, SeospiderError
from seospider.core.files import fsync
from seospider.core.folder import DataFolder
from seospider.core.journal import Action
from seospider.core.locking import locked
from seospider.core.site_config import FetchMode
from seospider.core.sites_file import with_settings
from seospider.core.terminal import progress
from seospider.core.urls import readable, site_of
from seospider.frontier.scope import Scope
from seospider.indexer import sync
from seospider.indexer.audiences import change_rules, follow_rules
from seospider.indexer.opening import ensure_current
from seospider.indexer.takedowns import carry_out, read_takedowns, withdraw
from seospider.store import Store
from seospider.store.failures import explaining_failures
from seospider.store.migrations import UPGRADING
from seospider.store.opening import (
    State,
    copy_database,
    is_damaged,
    migrate_database,
    overwrite_database,
    state_of,
)
from seospider.store.removals import Takedown
from seospider.store.seeds import Seed
from seospider.store.states import HITS, Reason
from seospider.store.urls import Url

# What a page has been found to be since the backup, which keeps its old text from coming back.
_KEPT_OUT = (Reason.FILTERED, Reason.NOINDEX, Reason.ROBOTS, Reason.LOGIN)


@dataclass(slots=True)
class Restored:
    kept: Path | None = None  # the folder as it was
    notes: list[str] = field(default_factory=list)


@dataclass(slots=True)
class _Later:
    """What the folder has learnt since the backup, as far as its store can still be read."""

    takedowns: list[Takedown] = field(default_factory=list)
    rules: AccessRules | None = None
    restricted: list[Url] = field(default_factory=list)  # by what their last fetch showed
    seeds: list[Seed] = field(default_factory=list)


def restore(folder: DataFolder, backup: DataFolder) -> Restored:
    if not backup.store.is_file():
        raise InputError(f"{backup.path} is no backup, since it has no {backup.store.name}.")
    if backup.path.resolve() == folder.path.resolve():
        raise InputError(f"{backup.path} is the data folder itself. Name another with --data.")
    state_of(backup.store)  # refuses one that is too new
    if state_of(folder.store) is State.OLD:
        with suppress(SeospiderError):  # so that its takedowns can be read
            ensure_current(folder)
    folder.path.mkdir(parents=True, exist_ok=True)
    restored = Restored()
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(folder.crawl_lock, blocking=False))
        except Timeout:
            raise DataFolderError(
                f"A crawl is running in {folder.path}. Stop it or let it end, then try again. "
                "The folder has not been changed."
            ) from None
        held.enter_context(locked(folder.path))
        held.callback(_give_to_its_owner, folder)
        copy = DataFolder.at(held.enter_context(staging(folder.path)) / "data")
        _copy_and_check(backup, copy)
        later = _read_later(folder, restored)
        if later.rules is None:
            folder.site_configs()  # a mistake in it would leave the backup's rules in force
        restored.kept = _keep(folder) if folder.store.exists() else None
        _add_missing_files(folder, backup, copy, later, restored)
        _hide_again(folder, backup, restored)
        _bring_up_to_date(copy, folder, later)
        _swap(copy, folder)
        journal.record(folder, Action.RESTORE, [str(backup.path)])
        _index(folder)
    return restored


def _copy_and_check(backup: DataFolder, copy: DataFolder) -> None:
    """SQLite does not check what is inside a page's bytes, so every page is read."""
    copy.path.mkdir()
    try:
        with explaining_failures(backup):
            copy_database(backup.store, copy.store)
            if state_of(copy.store) is State.UNREADABLE:
                raise InputError(f"{backup.store} is empty, or is no store of seospider's.")
            migrate_database(copy.store)
            with Store(copy.store) as store:
                for url in progress(store.urls.all(), "Checking the backup"):
                    store.pages.get(url.id), store.pages.snapshot(url.id)
    except (SeospiderError, msgspec.DecodeError) as error:
        why = f"{backup.store} is damaged" if is_damaged(backup.store) else error.__cause__ or error
        raise InputError(
            f"Cannot restore {backup.path}: {str(why).rstrip('.')}. Nothing has been changed."
        ) from None


def _read_later(folder: DataFolder, restored: Restored) -> _Later:
    later = _Later(read_takedowns(folder))
    with suppress(sqlite3.Error, SeospiderError):
        folder.require_store()
        with Store(folder.store) as store:
            later.takedowns += store.removals.all()
            later.rules, later.seeds = store.access.rules(), store.seeds.all()
            later.restricted += filter(_is_restricted, store.urls.all())
    if later.rules is None:
        lost = "`deny` rules" + ", takedowns" * (not later.takedowns)
        lost += ", keys in sites.toml" * (not folder.sites_file.exists())
        restored.notes.append(
            f"The folder had no store to read. Make again any of these since the backup: {lost}. "
            "Then run `seospider crawl incremental -a refresh=all`."
        )
    return later


def _keep(folder: DataFolder) -> Path:
    """Beside the folder or, failing that, inside it."""
    parent = folder.path.parent if os.access(folder.path.parent, os.W_OK) else folder.path
    name = f"{folder.path.name}.replaced-{datetime.now():%Y%m%d-%H%M%S}"
    names = (parent / f"{name}{f'-{n}' if n else ''}" for n in count())
    destination = next(path for path in names if not path.exists())
    with staging(parent) as scratch:
        copy = DataFolder.at(scratch / "data")
        copy_files(folder, copy, is_sound=not is_damaged(folder.store))
        publish(copy, destination)
    return destination


def _add_missing_files(
    folder: DataFolder, backup: DataFolder, copy: DataFolder, later: _Later, restored: Restored
) -> None:
    """The folder's own settings, lists, components and logs are newer, and so they stay."""
    logs = (path for path in (backup.searches, backup.checks, backup.users) if path.exists())
    for path in (*owners_files(backup), *logs):
        if (folder.path / path.name).exists():
            continue
        if path == backup.sites_file and later.rules and later.rules != _rules_of(backup):
            restored.notes.append(
                f"{folder.sites_file} is missing, and its last rules stay in force. "
                f"{backup.sites_file} has older ones, so it was not copied."
            )
            continue
        (shutil.copytree if path.is_dir() else shutil.copy2)(path, copy.path / path.name)
        _move_in(copy.path / path.name, folder)


def _rules_of(folder: DataFolder) -> AccessRules:
    with suppress(InputError):
        return folder.site_configs().access_rules
    return {}


def _hide_again(folder: DataFolder, backup: DataFolder, restored: Restored) -> None:
    """A key may have been deleted since, along with the pages that now come back."""
    with suppress(InputError):
        if (configs := folder.site_configs()).is_missing:
            return
        lost = [
            (key, name, True)
            for key, rule in _rules_of(backup).items()
            for name in ("hide", "internal")
            if getattr(rule, name) and configs.setting(key, name) is None
        ]
        if lost:
            with editing(folder, folder.sites_file) as lines:
                lines[:] = with_settings(lines, configs, lost)
            keys = ", ".join(readable(key) for key, *_ in lost)
            restored.notes.append(f"The backup restricted {keys}, so sites.toml does again.")


def _bring_up_to_date(copy: DataFolder, folder: DataFolder, later: _Later) -> None:
    with Store(copy.store) as store, store.transaction():
        carry_out(store, later.takedowns)
        for now in later.restricted:
            if url := store.urls.get(now.url):
                _restrict_as(now, url, store)
        _keep_denying(Scope(later.seeds), store)
        if later.rules is not None:
            change_rules(store, later.rules)
        follow_rules(store, folder)
        store.changes.open_gap_if_none()
        store.write_note(UPGRADING, True)


def _is_restricted(url: Url) -> bool:
    is_narrowed = url.is_private or url.intranet or url.ceiling < Audience.PUBLIC
    return bool(is_narrowed) or url.reason in _KEPT_OUT


def _restrict_as(now: Url, url: Url, store: Store) -> None:
    """`now` is the same URL in the folder's own store."""
    if now.reason in _KEPT_OUT and store.pages.has(url.id):
        withdraw(store, url)
        return
    store.urls.set_mode(url.id, FetchMode(url.mode | now.mode & FetchMode.CREDENTIALS))
    store.urls.set_ceiling(url.id, Audience(min(url.ceiling, now.ceiling)))
    if now.intranet:
        store.urls.set_intranet(url, intranet=True)


def _keep_denying(later: Scope, store: Store) -> None:
    for seed in store.seeds.typed():
        for rules in later.own_rules(site_of(seed.url))[:1]:
            if rules.deny:
                store.seeds.amend(replace(seed, rules=replace(seed.rules, deny=rules.deny)))
    for site in store.sites.with_pages():
        for url in store.urls.of_site(site, HITS):
            if url.depth and later.denies(url.url):
                withdraw(store, url)
                store.urls.set_state(url.id, Reason.OUT_OF_SCOPE)


def _swap(copy: DataFolder, folder: DataFolder) -> None:
    if state_of(folder.store) is not State.UNREADABLE and not is_damaged(folder.store):
        overwrite_database(folder.store, copy.store)
        return
    for log in folder.path.glob(f"{folder.store.name}-*"):  # or SQLite would apply it to the copy
        log.unlink()
    _move_in(copy.store, folder)


def _move_in(path: Path, folder: DataFolder) -> None:
    fsync(path)
    path.replace(folder.path / path.name)
    fsync(folder.path)


def _give_to_its_owner(folder: DataFolder) -> None:
    """What root has written there, which would otherwise lock the owner's crawls out."""
    owner = folder.path.stat()
    if os.geteuid() == 0 != owner.st_uid:
        for path in (*folder.path.iterdir(), *folder.index.glob("*")):
            with suppress(FileNotFoundError):
                if path.lstat().st_uid == 0:
                    os.lchown(path, owner.st_uid, owner.st_gid)


def _index(folder: DataFolder) -> None:
    with Store(folder.store) as store:
        try:
            sync.sync_store(store, folder, anew=True)
        except RemoteIndexError as error:
            store.write_note(UPGRADING, False)
            raise RemoteIndexError(
                f"{error} The store is restored, and searches will show that once a crawl or "
                "`seospider reindex` has reached the index."
            ) from None
        store.write_note(UPGRADING, False)
