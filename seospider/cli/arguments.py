"""The commands and their options."""

import argparse
import re
from collections.abc import Callable, Sequence
from importlib import import_module
from itertools import zip_longest
from pathlib import Path

from seospider import DATA_FORMAT, __version__
from seospider.core.folder import DataFolder

MOST_PROCESSES = 64
_REACHES = ("own", "all")  # of the link check
_DATA_HELP = "the data folder (default: $SEOSPIDER_DATA, or ./data)"


def _runner(module: str, name: str) -> Callable[[DataFolder, argparse.Namespace], int | None]:
    """Imports its module only when called, which keeps a one-off search quick to start."""
    return lambda *args: getattr(import_module(f"seospider.cli.{module}"), f"run_{name}")(*args)


def _processes(typed: str) -> int:
    if not (typed.isdecimal() and 1 <= int(typed) <= MOST_PROCESSES):
        raise argparse.ArgumentTypeError(f"must be from 1 to {MOST_PROCESSES}")
    return int(typed)


def _path(typed: str) -> str:
    path = f"/{typed.strip('/')}".rstrip("/")
    if not re.fullmatch(r"(?:/[A-Za-z0-9_][A-Za-z0-9_.-]*)*", path):
        raise argparse.ArgumentTypeError("takes letters, digits and dashes, as in /search")
    return path


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="seospider", description="A self-hosted search engine for Chinese websites."
    )
    version = f"seospider {__version__} (data format {DATA_FORMAT})"
    parser.add_argument("--version", action="version", version=version)
    parser.add_argument("--data", metavar="FOLDER", help=_DATA_HELP)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(
        name: str, module: str, about: str, *, json: bool = False
    ) -> argparse.ArgumentParser:
        # Without -h, `search 防火墙 -html` is a query and `crawl -h` reaches Scrapy.
        sub = commands.add_parser(
            name,
            help=about,
            description=about,
            allow_abbrev=False,
            add_help=name not in ("crawl", "search"),
        )
        sub.add_argument("--data", metavar="FOLDER", default=argparse.SUPPRESS, help=_DATA_HELP)
        if json:
            sub.add_argument("--json", action="store_true", help="print JSON")
        sub.set_defaults(run=_runner(module, name))
        return sub

    command("crawl", "crawling", "run a spider, as `scrapy crawl` does")

    search = command("search", "searching", "search the index", json=True)
    search.usage = "seospider search [options] QUERY"
    search.add_argument("--help", action="help", help="show this help")
    search.add_argument("--explain", action="store_true", help="show the parts of each score")
    search.add_argument("--page", type=int, default=1, metavar="N")
    search.add_argument("--per-page", type=int, default=10, metavar="N")
    search.add_argument("--since", metavar="DATE", help="published on or after, as 2024-03-05")
    search.add_argument("--until", metavar="DATE", help="published on or before")
    search.add_argument("--sort", choices=("relevance", "date"), default="relevance")

    serve = command("serve", "serving", "serve the search page and its JSON API")
    serve.add_argument("--host", default="127.0.0.1", metavar="H", help="default: %(default)s")
    deploy = command("deploy", "deploying", "print systemd units and an nginx site for this folder")
    for sub in (serve, deploy):
        sub.add_argument("--port", type=int, default=8000, metavar="N", help="default: %(default)s")
        sub.add_argument("--processes", type=_processes, default=1, metavar="N", help="default: 1")
        sub.add_argument("--path", type=_path, default="", help="serve under this path, as /search")
    deploy.add_argument("--domain", help="the public name (default: this machine's)")
    deploy.add_argument("--certificate", metavar="FILE", help="the TLS certificate, with its chain")
    deploy.add_argument("--key", metavar="FILE", help="its private key")
    deploy.add_argument("--user", help="to run as (default: the owner of the data folder)")
    deploy.add_argument("--name", default="seospider", help="of the units (default: %(default)s)")
    deploy.add_argument(
        "--console",
        type=int,
        nargs="?",
        const=8443,
        metavar="PORT",
        help="also the console, for the internal networks, on this port (default: %(const)s)",
    )
    deploy.add_argument("--output", metavar="FOLDER", help="write the files there")

    mcp = command(
        "mcp", "assisting", "serve the index to an AI assistant, on standard input or HTTP"
    )
    mcp.add_argument("--http", action="store_true", help="listen for HTTP, which needs API_KEYS")
    mcp.add_argument("--host", metavar="H", help="for HTTP (default: 127.0.0.1)")
    mcp.add_argument("--port", type=int, metavar="N", help="for HTTP (default: 8002)")

    status = command("status", "reporting", "count the URLs in each class", json=True)
    status.add_argument(
        "--check", action="store_true", help="print only what needs a person, and exit 1 if any"
    )
    command("seeds", "reporting", "list the remembered seeds and their rules", json=True)
    command("cron", "deploying", "print a crontab line that keeps this data folder fresh")
    inspect = command("inspect", "inspecting", "tell the story of one URL", json=True)
    inspect.add_argument("url", metavar="URL")
    inspect.add_argument("--query", metavar="Q", help="its rank for Q, and what ranks above it")
    inspect.add_argument("--live", action="store_true", help="fetch it now, and store nothing")
    audit = command("audit", "auditing", "find what to fix on the crawled sites", json=True)
    audit.add_argument("site", nargs="?", metavar="SITE")
    for suffix in ("csv", "html"):
        audit.add_argument(
            f"--{suffix}", nargs="?", const="-", metavar="FILE", help=f"write {suffix.upper()}"
        )
    audit.add_argument("--per-site", metavar="FOLDER", help="write each site's own report there")
    audit.add_argument("--lang", choices=("en", "zh"), default="en", help="of the findings")
    audit.add_argument(
        "--check-links",
        nargs="?",
        const="own",
        choices=_REACHES,
        help="ask for the sites' pictures, scripts and unfetched links; =all adds outside links",
    )
    audit.add_argument(
        "--compare", type=Path, metavar="FILE", help="mark what is new or fixed since this --json"
    )
    for sub in (inspect, audit):
        sub.add_argument("--agent", metavar="NAME", help="read robots.txt as this spider would")
    queries = command("queries", "queries", "count searches, and list those that fail", json=True)
    queries.add_argument("--since", metavar="DAY", help="the first day, as 2024-03-01")
    queries.add_argument("--until", metavar="DAY", help="the last day")
    queries.add_argument("--site", metavar="SITE")
    queries.add_argument("--csv", nargs="?", const="-", metavar="FILE", help="write CSV")
    export = command("export", "exporting", "write pages, links, a sitemap or a dead-link list")
    export.add_argument(
        "what", nargs="?", choices=("pages", "links", "sitemap", "dead-links"), default="pages"
    )
    export.add_argument("--site", metavar="SITE")
    export.add_argument("--public", action="store_true", help="only what the public sees, masked")
    export.add_argument("--csv", action="store_true", help="CSV in place of JSON Lines")
    export.add_argument("--markdown", action="store_true", help="give each text as Markdown")
    export.add_argument(
        "--changed-since", metavar="DATE", help="only the pages that changed or went since then"
    )
    export.add_argument("--output", metavar="PATH", help="a file, or a folder for several")

    submit = command("submit", "editing", "queue entry points, also while a crawl runs")
    submit.add_argument("urls", nargs="+", metavar="URL")
    imports = command("import", "editing", "add records from JSON Lines, CSV or .xlsx")
    imports.add_argument("file", metavar="FILE", help="- is standard input")
    imports.add_argument("--source", metavar="NAME", help="the set that the records belong to")
    imports.add_argument("--replace", action="store_true", help="delete the source's other records")
    imports.add_argument("--force", action="store_true", help="even if that is most of them")
    remove = command("remove", "editing", "take pages out of the index, and keep them out")
    remove.add_argument("urls", nargs="+", metavar="URL")
    remove.add_argument("--prefix", action="store_true", help="take all that lies under each URL")
    remove.add_argument("--reason", default="", metavar="TEXT", help="kept with the takedown")
    remove.add_argument("--undo", action="store_true", help="put back what was removed")
    command("removals", "editing", "list what was taken down, when and by whom", json=True)
    drop = command("drop", "editing", "forget a site, with its seeds and all its pages")
    drop.add_argument("site", metavar="SITE")
    backup = command("backup", "editing", "copy the data folder, also while a crawl runs")
    backup.add_argument("destination", metavar="FOLDER")
    restore = command("restore", "editing", "go back to the pages of a backup, also while serving")
    restore.add_argument("backup", metavar="BACKUP")
    command("reindex", "editing", "rebuild the index from the stored snapshots")

    console = command("console", "console", "serve the console for editors and webmasters")
    console.add_argument("--host", default="127.0.0.1", metavar="H", help="default: %(default)s")
    console.add_argument("--port", type=int, default=8001, metavar="N", help="default: %(default)s")
    _add_actions(command("user", "users", "add, list or remove the console's users"))
    command("journal", "users", "list who changed what, and when", json=True)
    return parser


def _add_actions(user: argparse.ArgumentParser) -> None:
    actions = user.add_subparsers(dest="action", required=True, metavar="ACTION")
    add = actions.add_parser("add", help="an administrator or, with --site, a webmaster")
    add.add_argument("--site", action="append", default=[], metavar="HOST", help="may be repeated")
    password = actions.add_parser("password", help="give a user a new one")
    remove = actions.add_parser("remove", help="and end their sessions")
    listing = actions.add_parser("list", help="with their sites")
    listing.add_argument("--json", action="store_true", help="print JSON")
    for sub in (add, password, remove):
        sub.add_argument("name", metavar="NAME")
    for sub in (add, password):
        sub.add_argument("--password-stdin", action="store_true", help="read it from a pipe")
    for sub in (add, password, remove, listing):
        sub.add_argument("--data", metavar="FOLDER", default=argparse.SUPPRESS, help=_DATA_HELP)


def _with_own_links(argv: Sequence[str]) -> list[str]:
    """In `audit --check-links example.cn`, what follows the option is a site."""
    return [
        f"{word}=own"
        if word == "--check-links" and "audit" in argv and after not in _REACHES
        else word
        for word, after in zip_longest(argv, argv[1:])
    ]


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    parser = make_parser()
    options, unknown = parser.parse_known_args(_with_own_links(argv))
    options.rest = unknown
    if options.command == "search":
        if options.rest == ["-h"]:
            parser.parse_args(["search", "--help"])
        if not options.rest:
            parser.error("search needs a query")
        literal = options.rest.index("--") if "--" in options.rest else len(options.rest)
        unknown = [word for word in options.rest[:literal] if word.startswith("--")]
        del options.rest[literal : literal + 1]
    if unknown and options.command != "crawl":
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    return options
