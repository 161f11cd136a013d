"""`seospider status`, `inspect` and `export`."""

from argparse import Namespace

from seospider import reports
from seospider.folder import DataFolder
from seospider.store.states import UrlClass
from seospider.terminal import DIM, styled, to_json


def run_status(folder: DataFolder, options: Namespace) -> None:
    status = reports.status(folder)
    if options.json:
        print(to_json(status, indent=2))
        return
    for url_class in UrlClass:
        reasons = (f"{n:,} {r}" for r, n in status["reasons"].items() if r.url_class is url_class)
        print(
            f"{url_class:<10}{status[url_class]:>10,}  {styled(', '.join(reasons), DIM)}".rstrip()
        )
    print(f"{'indexed':<10}{status['indexed']:>10,}")


def run_inspect(folder: DataFolder, options: Namespace) -> None:
    report = reports.inspect(folder, options.url)
    if options.json:
        print(to_json(report, indent=2))
        return
    for name, value in report.items():
        if value not in (None, "", []):
            shown = " | ".join(value) if isinstance(value, list) else str(value)
            print(f"{name.replace('_', ' '):<14}{styled(shown)}")


def run_export(folder: DataFolder, _: Namespace) -> None:
    for page in reports.pages(folder):
        print(to_json(page))
