"""`seospider submit`, `import`, `remove`, `removals`, `drop`, `backup`, `restore` and `reindex`."""

from argparse import Namespace
from collections.abc import Callable

from seospider.admin.backup import back_up
from seospider.admin.dropping import drop
from seospider.admin.importing import RefusedImportError, import_records
from seospider.admin.index_state import IndexState, index_state
from seospider.admin.outcome import Outcome
from seospider.admin.reindexing import reindex
from seospider.admin.removing import remove
from seospider.admin.restoring import restore
from seospider.admin.submitting import submit
from seospider.admin.undoing import removals, undo
from seospider.core import journal
from seospider.core.audience import Audience
from seospider.core.folder import DataFolder
from seospider.core.journal import Action
from seospider.core.terminal import complain, counted, say, styled, to_json
from seospider.core.urls import readable
from seospider.index.opening import open_index
from seospider.indexer.opening import needs_upgrade

MOST_PROBLEMS = 20  # printed one by one


def _report(outcome: Outcome, message: str, noun: str) -> int:
    _tell(complain, outcome.problems)
    if outcome.done or not outcome.problems:
        say(message.format(counted(outcome.done, noun)))
    _tell(say, outcome.notes)
    return 1 if outcome.problems else 0


def _tell(tell: Callable[[str], None], lines: list[str]) -> None:
    for line in lines[:MOST_PROBLEMS]:
        tell(line)
    if len(lines) > MOST_PROBLEMS:
        tell(f"and {len(lines) - MOST_PROBLEMS:,} more")


def run_submit(folder: DataFolder, options: Namespace) -> int:
    outcome = submit(folder, options.urls)
    return _report(outcome, "Queued {} for the running crawl, or the next.", "URL")


def run_import(folder: DataFolder, options: Namespace) -> int:
    how = {name: getattr(options, name) for name in ("source", "replace", "force")}
    try:
        done = import_records(options.file, folder.path, **how)
    except RefusedImportError as refusal:
        _tell(complain, refusal.problems)
        complain("Nothing was changed.")
        return 1
    if folder.store.exists():
        _warn(index_state(folder))
    counts = {name: getattr(done, name) for name in ("added", "changed", "unchanged")}
    message = "Imported {}."
    if options.source or done.deleted:
        each = (f"{n:,} {name}" for name, n in (counts | {"deleted": done.deleted}).items())
        message = f"Imported {{}}: {', '.join(each)}."
    shown = [f"Visitors can see these fields: {', '.join(sorted(done.fields))}"] * bool(done.fields)
    return _report(
        Outcome(sum(counts.values()), done.problems, shown + done.notes), message, "page"
    )


def _warn(state: IndexState) -> None:
    for warning in state.warnings[:MOST_PROBLEMS]:
        complain(warning.message)


def run_remove(folder: DataFolder, options: Namespace) -> int:
    if options.undo:
        return _report(undo(folder, options.urls), "Put back {}.", "page")
    removal = remove(folder, options.urls, prefix=options.prefix, reason=options.reason)
    several = f", at {removal.addresses:,} addresses" if removal.addresses > removal.pages else ""
    outcome = Outcome(removal.pages, removal.problems, removal.notes)
    status = _report(outcome, f"Removed {{}}{several}.", "page")
    _list("Files that went too:", removal.files_gone)
    _list(
        "Files that stay, since another page links to them:",
        [
            f"{url} ({ruling.audience}, on {ruling.linker})"
            for url, ruling in removal.files.items()
            if ruling.audience is not Audience.NOBODY
        ],
    )
    _list("Articles on its lists that lie elsewhere, and stay:", removal.listed)
    _list("Copies that are still in the index:", removal.duplicates)
    for title, urls in removal.quoting.items():
        _list(f"Pages that still quote “{title}”:", urls)
    return status


def _list(heading: str, urls: list[str]) -> None:
    if urls:
        say(heading)
    _tell(lambda line: print(f"  {styled(readable(line))}"), urls)


def run_removals(folder: DataFolder, options: Namespace) -> None:
    listed = removals(folder)
    if options.json:
        print(to_json(listed, indent=2))
        return
    for one in listed:
        when = f"{one['at']} by {one['by']}" if one["at"] else "date unknown"
        when += f": {one['reason']}" * bool(one["reason"])
        say(f"{readable(one['url'])}{' and all under it' * one['prefix']}, {when}")
        for label, name in (
            ("also at", "addresses"),
            ("with the file", "files"),
            ("except", "except"),
        ):
            for url in one[name]:
                print(f"  {label} {styled(readable(url))}")
    if not listed:
        say("Nothing has been removed.")


def run_drop(folder: DataFolder, options: Namespace) -> None:
    dropped = drop(folder, options.site)
    say(f"Dropped {options.site} and its {counted(dropped.pages, 'page')}.")
    _list(
        "No seed covers these sites now. The next crawl drops them too, unless you seed them:",
        dropped.stranded,
    )


def run_backup(folder: DataFolder, options: Namespace) -> None:
    copy = DataFolder.at(options.destination)
    back_up(folder, copy.path)
    if needs_upgrade(copy):
        say(f"Copied {folder.path} to {copy.path} as it is. Each is upgraded when it is next used.")
    elif open_index(copy).is_embedded:
        say(f"Copied {counted(index_state(copy).pages or 0, 'page')} to {copy.path}.")
    else:
        say(f"Copied {folder.path} to {copy.path}. Restoring it will index its pages again.")


def run_restore(folder: DataFolder, options: Namespace) -> None:
    backup = DataFolder.at(options.backup)
    restored = restore(folder, backup)
    say(f"Restored {counted(index_state(folder).pages or 0, 'page')} from {backup.path}.")
    if restored.kept:
        say(f"The folder as it was is in {restored.kept}. Delete that when you need it no more.")
    _tell(say, restored.notes)


def run_reindex(folder: DataFolder, _: Namespace) -> int:
    problems = reindex(folder)
    journal.record(folder, Action.REINDEX)
    state = index_state(folder)
    _warn(state)
    return _report(Outcome(state.pages or 0, problems), "Rebuilt the index: {}.", "page")
