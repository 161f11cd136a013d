"""Adding a site, its name and its closed paths, fetching a page now, and uploading records."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Literal

from flask import Blueprint, abort, request, url_for
from werkzeug import Response as BaseResponse

from seospider.admin.columns import coverage, section_meant
from seospider.admin.dropping import drop
from seospider.admin.importing import Imported, Importer, RefusedImportError, rows_of_file
from seospider.admin.lookup import address_to_fetch
from seospider.admin.site_editing import described, set_rule
from seospider.admin.submitting import check_not_removed, check_within_the_crawl, submit
from seospider.console.access import own_address, own_site, require_administrator, user, webmasters
from seospider.console.console import Console
from seospider.console.pages import GET_AND_POST, page, problem, submitted, typed
from seospider.console.wording import say
from seospider.core import journal
from seospider.core.errors import InputError
from seospider.core.site_config import key_for, keys_of, names_site_of, sites_under
from seospider.core.urls import bare, origin_of, site_of
from seospider.indexer.opening import open_store
from seospider.ingest.seeds import parse_seed
from seospider.store.seeds import Rules

MOST_PROBLEMS = 20  # of an upload
_RESTRICTIONS: tuple[Literal["hide", "internal"], ...] = ("hide", "internal")

blueprint = Blueprint("sites", __name__)


@blueprint.route("/sites", methods=GET_AND_POST)
def listed() -> BaseResponse:
    console = Console.of()

    def add() -> str:
        require_administrator()
        address = parse_seed(typed("url"), Rules()).url
        check_not_removed(console.folder, address)
        submit(console.folder, [address], as_starts=True)
        console.crawler.start()
        if name := typed("name"):
            set_rule(console.folder, site_of(address), "name", None, name)
        return say("sites.added", site_of(address))

    return submitted(add) or page("sites.html", sites=console.sites_of(user()))


@blueprint.route("/sites/<site>", methods=GET_AND_POST)
def settings(site: str) -> BaseResponse:
    console, site = Console.of(), own_site(site)
    then = url_for("sites.listed") if typed("action") == "drop" else ""
    if done := submitted(lambda: _change(site), then):
        return done
    configs = console.folder.site_configs()
    return page(
        "site.html",
        site=site,
        name=console.sites_of(user())[site],
        given_name=configs.setting(site, "name") or "",
        is_opened=configs.setting(site, "internal") is False,
        rules=(rules := [*_rules_of(site)]),
        covered=coverage(console.folder, site, (key for key, *_ in rules)),
    )


def _rules_of(site: str) -> Iterator[tuple[str, str, bool]]:
    """Each key that restricts the site, its setting, and whether the user may lift it."""
    home, locked = f"http://{site}/", _is_beyond_the_user()
    for key, rule in Console.of().folder.site_configs().access_rules.items():
        if key in keys_of(home) or ("/" in key and names_site_of(key, home)):
            is_own = names_site_of(key, home) and _may_change(key)
            yield from (
                (key, how, is_own and not locked(key, how))
                for how in _RESTRICTIONS
                if getattr(rule, how)
            )


def _is_beyond_the_user() -> Callable[[str, str], bool]:
    """A test of whether a restriction is locked. Webmasters lift only webmasters' ones."""
    if user().is_administrator:
        return lambda *_: False
    edits = (one for one in journal.entries(Console.of().folder) if one.subjects == ["sites.toml"])
    authors = {
        line[2:]: one.user * line.startswith("+")
        for one in edits
        for line in one.detail.split("\n")
    }
    names = webmasters()
    return lambda key, how: authors.get(described(key, how, True)) not in names


def _may_change(key: str) -> bool:
    """Whether the user owns all that a key covers: with no path, subdomains and ports too."""
    return "/" in key or all(map(user().owns, sites_under([key], Console.of().all_sites())))


def _change(site: str) -> str:
    folder, action = Console.of().folder, typed("action")
    key = _key_in(site, typed("path")) if action == "close" else typed("key") or site
    if not names_site_of(key, f"http://{site}/"):
        abort(403)
    if not _may_change(key):
        raise InputError(f"That would also change the sites under {key}. Ask an administrator.")
    how = next((one for one in _RESTRICTIONS if one == typed("how")), None)
    if action == "rename":
        set_rule(folder, site, "name", typed("old") or None, typed("name") or None)
    elif action == "close" and how:
        was = folder.site_configs().setting(key, how)
        set_rule(folder, key, how, was, True)
    elif action == "lift" and how:
        if _is_beyond_the_user()(key, how):
            abort(403)
        set_rule(folder, key, how, True, None)
    elif action == "drop":
        require_administrator()
        if bare(typed("sure")) != bare(site):
            raise InputError("To drop the site, type its address.")
        drop(folder, site)
    elif action in ("open", "unopen"):
        require_administrator()
        old, new = (None, False) if action == "open" else (False, None)
        set_rule(folder, site, "internal", old, new)
    else:
        abort(400)
    return say("lists.saved")


def _key_in(site: str, given: str) -> str:
    """The `sites.toml` key for a typed path, or for an address on the site."""
    if not given:
        raise InputError("Fill in every box.")
    is_an_address = "://" in given or bare(given).startswith(bare(site))
    address = section_meant(given if is_an_address else f"{site}/{given.lstrip('/／')}")
    if bare(origin_of(address)) != bare(site):
        raise InputError(f"That address is not on {site}.")
    key = key_for(address)
    return key if "/" in key else site


@blueprint.route("/fetch", methods=GET_AND_POST)
def fetch() -> BaseResponse:
    console = Console.of()

    def queue() -> str:
        address = address_to_fetch(console.folder, own_address(typed("url")))
        check_not_removed(console.folder, address)
        check_within_the_crawl(console.folder, address)
        submit(console.folder, [address])
        console.crawler.start()
        return say("sites.queued")

    return submitted(queue, url_for("finding.story", url=typed("url"))) or page("fetch.html")


@blueprint.route("/records", methods=GET_AND_POST)
def records() -> BaseResponse:
    report = Imported()

    def upload() -> None:
        if not (file := request.files.get("file")) or not typed("source"):
            raise InputError("Fill in every box.")
        importer = Importer(Console.of().folder, typed("source"), report, user().owns)
        if not (rows := [*rows_of_file(file.filename or "", file.read(), report)]) and not typed(
            "force"
        ):
            raise InputError("The file has no records.")
        try:
            importer.run(rows, replace=bool(typed("replace")), force=bool(typed("force")))
        except RefusedImportError:
            problem("Nothing was changed.")
        else:
            finished.append(report)
        for message in report.problems[:MOST_PROBLEMS]:
            problem(message)

    finished = list[Imported]()
    return submitted(upload) or page(
        "records.html", report=finished[0] if finished else None, sources=_own_sources()
    )


def _own_sources() -> Counter[str]:
    sizes, folder = Counter[str](), Console.of().folder
    if folder.store.exists():
        with open_store(folder) as store:
            for source, site, count in store.records.sources():
                sizes.update({source: count} if user().owns(site) else {})
    return sizes
