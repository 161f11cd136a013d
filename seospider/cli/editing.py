"""`seospider submit`, `import`, `remove`, `drop`, `backup` and `reindex`."""

from argparse import Namespace
from pathlib import Path

from seospider.admin.backup import back_up
from seospider.admin.dropping import drop
from seospider.admin.importing import import_pages
from seospider.admin.index_state import IndexState, index_state
from seospider.admin.outcome import Outcome
from seospider.admin.reindexing import reindex
from seospider.admin.removing import remove
from seospider.admin.submitting import submit
from seospider.core.folder import DataFolder
from seospider.core.terminal import complain, counted, say, styled
from seospider.core.urls import readable
from seospider.index.opening import open_index
from seospider.indexer.opening import needs_upgrade

MOST_PROBLEMS = 20  # printed one by one


def _report(outcome: Outcome, message: str, noun: str) -> int:
    for problem in outcome.problems[:MOST_PROBLEMS]:
        complain(problem)
    if len(outcome.problems) > MOST_PROBLEMS:
        complain(f"and {len(outcome.problems) - MOST_PROBLEMS:,} more")
    if outcome.done or not outcome.problems:
        say(message.format(counted(outcome.done, noun)))
    return 1 if outcome.problems else 0


def run_submit(folder: DataFolder, options: Namespace) -> int:
    outcome = submit(folder, options.urls)
    return _report(outcome, "Queued {} for the running crawl, or the next.", "URL")


def run_import(folder: DataFolder, options: Namespace) -> int:
    outcome = import_pages(folder, Path(options.file))
    _warn(index_state(folder))
    return _report(outcome, "Imported {}.", "page")


def _warn(state: IndexState) -> None:
    for warning in state.warnings[:MOST_PROBLEMS]:
        complain(warning.message)


def run_remove(folder: DataFolder, options: Namespace) -> int:
    removal = remove(folder, options.urls, prefix=options.prefix)
    several = f", at {removal.addresses:,} addresses" if removal.addresses > removal.pages else ""
    status = _report(Outcome(removal.pages, removal.problems), f"Removed {{}}{several}.", "page")
    for note in removal.notes:
        say(note)
    _list("Copies that are still in the index:", removal.duplicates)
    for title, urls in removal.quoting.items():
        _list(f"Pages that still quote “{title}”:", urls)
    return status


def _list(heading: str, urls: list[str]) -> None:
    if urls:
        say(heading)
    for url in urls[:MOST_PROBLEMS]:
        print(f"  {styled(readable(url))}")
    if len(urls) > MOST_PROBLEMS:
        print(f"  and {len(urls) - MOST_PROBLEMS:,} more")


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


def run_reindex(folder: DataFolder, _: Namespace) -> int:
    problems = reindex(folder)
    state = index_state(folder)
    _warn(state)
    return _report(Outcome(state.pages or 0, problems), "Rebuilt the index: {}.", "page")
