"""Taking pages down after a preview, listing the takedowns, and undoing one."""

from itertools import islice

from flask import Blueprint, abort, request, url_for
from werkzeug import Response as BaseResponse

from seospider.admin.accounts import Accounts
from seospider.admin.removing import Removal, remove
from seospider.admin.reports import Report
from seospider.admin.undoing import removals, undo
from seospider.console.access import own_address, owns_page, user
from seospider.console.console import Console
from seospider.console.pages import GET_AND_POST, page, problem, submitted, typed
from seospider.console.wording import explained, say
from seospider.core.errors import InputError
from seospider.core.text import fingerprint
from seospider.core.urls import bare

MOST_LISTED = 200  # addresses of one kind in a preview

blueprint = Blueprint("takedowns", __name__)


@blueprint.route("/takedowns", methods=GET_AND_POST)
def listed() -> BaseResponse:
    """Its form undoes one."""
    folder = Console.of().folder
    with Accounts(folder) as accounts:
        webmasters = {one.name for one in accounts.users() if not one.is_administrator}

    def may_undo(takedown: Report) -> bool:
        return user().is_administrator or takedown["by"] in webmasters

    ours = [one for one in reversed(removals(folder)) if owns_page(one["url"])]

    def change() -> str:
        address = bare(own_address(typed("url")))
        asked = [one for one in ours if address in map(bare, (one["url"], *one["addresses"]))]
        if not all(map(may_undo, asked)):
            abort(403)
        if not asked:
            raise InputError("That takedown has been undone already.")
        outcome = undo(folder, [typed("url")])
        for message in outcome.problems:
            problem(message)
        return " ".join([say("takedowns.undone", outcome.done), *map(explained, outcome.notes)])

    return submitted(change) or page("takedowns.html", takedowns=ours, may_undo=may_undo)


@blueprint.post("/takedowns/new")
def take_down() -> BaseResponse:
    """It takes down only what it has shown in a preview."""
    folder, is_section = Console.of().folder, bool(typed("section"))
    given = (line.strip() for one in request.form.getlist("url") for line in one.splitlines())
    urls = [*map(own_address, dict.fromkeys(filter(None, given)))]
    if not urls:
        raise InputError("No page was chosen.")
    preview = remove(folder, urls, prefix=is_section, preview=True)
    if not all(map(owns_page, preview.urls)):  # an address may redirect to someone else's page
        abort(403)

    previewed = str(fingerprint(*sorted({*preview.urls, *preview.files_gone})))

    def change() -> str | None:
        if typed("previewed") != previewed:  # as when a copy has been ticked
            return None
        if not typed("reason"):
            raise InputError("Give a reason.")
        removal = remove(folder, urls, prefix=is_section, reason=typed("reason"))
        said = [say("takedowns.done", removal.pages, len(removal.files_gone))]
        return " ".join([*said, *map(explained, removal.problems)])

    return submitted(change, url_for("takedowns.listed")) or page(
        "preview.html",
        urls=urls,
        is_section=is_section,
        removal=preview,
        lists=_lists(preview),
        previewed=previewed,
    )


def _lists(removal: Removal) -> dict[str, tuple[list[tuple[str, str]], int]]:
    """By kind, the addresses to show with their titles, and how many there are in all."""
    view = Console.of().view()
    kinds = {
        "pages": [url for url, was_a_hit in removal.urls.items() if was_a_hit],
        "files": removal.files_gone,
        "shared": sorted(removal.files.keys() - removal.files_gone),
        "copies": removal.duplicates,
        "quoting": [*{url: None for urls in removal.quoting.values() for url in urls}],
    }
    return {
        kind: (
            [(u, view.title_of(u)) for u in islice(filter(owns_page, urls), MOST_LISTED)],
            len(urls),
        )
        for kind, urls in kinds.items()
        if urls
    }
