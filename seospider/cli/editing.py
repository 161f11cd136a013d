"""`seospider submit`, `import`, `remove`, `drop`, `backup` and `reindex`."""

from argparse import Namespace
from pathlib import Path

from seospider import editing
from seospider.admin.importing import import_pages
from seospider.admin.outcome import Outcome
from seospider.admin.reindexing import reindex
from seospider.backup import back_up
from seospider.folder import DataFolder
from seospider.reports import count_indexed
from seospider.terminal import complain, counted, say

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
    outcome = editing.submit(folder, options.urls)
    return _report(outcome, "Queued {} for the running crawl, or the next.", "URL")


def run_import(folder: DataFolder, options: Namespace) -> int:
    return _report(import_pages(folder, Path(options.file)), "Imported {}.", "page")


def run_remove(folder: DataFolder, options: Namespace) -> int:
    return _report(editing.remove(folder, options.urls), "Removed {}.", "page")


def run_drop(folder: DataFolder, options: Namespace) -> None:
    say(f"Dropped {options.site} and its {counted(editing.drop(folder, options.site), 'page')}.")


def run_backup(folder: DataFolder, options: Namespace) -> None:
    copy = DataFolder.at(options.destination)
    back_up(folder, copy.path)
    if copy.needs_upgrade():
        say(f"Copied {folder.path} to {copy.path} as it is. Each is upgraded when it is next used.")
    else:
        say(f"Copied {counted(count_indexed(copy), 'page')} to {copy.path}.")


def run_reindex(folder: DataFolder, _: Namespace) -> int:
    problems = reindex(folder)
    return _report(Outcome(count_indexed(folder), problems), "Rebuilt the index: {}.", "page")
