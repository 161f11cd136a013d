"""Taking pages down after a preview, listing the takedowns, and undoing one."""

from functools import partial
from itertools import groupby, islice
from operator import itemgetter

from flask import Blueprint, abort, request, url_for
from werkzeug import Response as BaseResponse

from seospider.admin.columns import section_meant
from seospider.admin.removing import Removal, remove
from seospider.admin.reports import Report
from seospider.admin.undoing import removals, undo
from seospider.console.access import own_address, owns_page, user, webmasters
from seospider.console.console import Console
from seospider.console.pages import GET_AND_POST, page, problem, submitted, typed
from seospider.console.wording import explained, say
from seospider.core.errors import InputError
from seospider.core.text import fingerprint

MOST_LISTED = 1_000  # addresses of one kind in a preview

blueprint = Blueprint("takedowns", __name__)


@blueprint.route("/takedowns", methods=GET_AND_POST)
def listed() -> BaseResponse:
    """List the takedowns. Each form undoes those that were made in one step."""
    folder, names = Console.of().folder, webmasters()
    ours = {one["url"]: one for one in reversed(removals(folder)) if owns_page(one["url"])}

    def may_undo(takedown: Report) -> bool:
        return user().is_administrator or takedown["by"] in names

    def change() -> str:
        if not (urls := [url for url in _addresses("url") if url in ours]):
            raise InputError("That takedown has been undone already.")
        if not all(may_undo(ours[url]) for url in urls):
            abort(403)
        outcome = undo(folder, urls)
        for message in outcome.problems:
            problem(message)
        return " ".join([say("takedowns.undone", outcome.done), *map(explained, outcome.notes)])

    steps = [[*step] for _, step in groupby(ours.values(), itemgetter("at", "by", "reason"))]
    return submitted(change) or page("takedowns.html", steps=steps, may_undo=may_undo)


def _addresses(name: str) -> list[str]:
    return [*map(own_address, dict.fromkeys(" ".join(request.form.getlist(name)).split()))]


@blueprint.post("/takedowns/new")
def take_down() -> BaseResponse:
    """Preview a takedown, and carry it out only if it still matches the preview."""
    is_section, urls, also = bool(typed("section")), _addresses("url"), _addresses("also")
    if not urls:
        raise InputError("No page was chosen.")
    urls = [*map(section_meant, urls)] if is_section else urls
    removing = partial(remove, Console.of().folder, urls, prefix=is_section, also=also)
    preview = removing(preview=True)
    if not all(map(owns_page, preview.urls)):  # an address may redirect to someone else's page
        abort(403)
    previewed = str(fingerprint(*sorted({*preview.urls, *preview.files_gone})))

    def change() -> str | None:
        if typed("previewed") != previewed:  # as when a copy has been ticked
            return None
        if not typed("reason"):
            raise InputError("Give a reason.")
        removal = removing(reason=typed("reason"))
        said = [say("takedowns.done", removal.pages, len(removal.files_gone))]
        return " ".join([*said, *map(explained, removal.problems)])

    return submitted(change, url_for("takedowns.listed")) or page(
        "preview.html",
        urls=urls,
        also=also,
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
        "listed": removal.listed,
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
