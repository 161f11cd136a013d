"""The users, and the journal of what they have done."""

from flask import Blueprint, Response, abort, request
from werkzeug import Response as BaseResponse

from seospider.admin.accounts import Accounts
from seospider.console.access import require_administrator, user
from seospider.console.console import Console
from seospider.console.pages import GET_AND_POST, page, submitted, typed
from seospider.console.wording import say
from seospider.core import journal
from seospider.core.errors import InputError

PER_PAGE = 100

blueprint = Blueprint("users", __name__)


@blueprint.route("/users", methods=GET_AND_POST)
def listed() -> BaseResponse:
    require_administrator()
    console = Console.of()
    with Accounts(console.folder) as accounts:
        return submitted(lambda: _change(accounts)) or page(
            "users.html", users=accounts.users(), sites=console.sites_of(user())
        )


def _change(accounts: Accounts) -> str:
    action, password = typed("action"), request.form.get("password", "")
    if action == "add":
        is_administrator, sites = typed("role") == "administrator", request.form.getlist("site")
        if is_administrator == bool(sites):
            raise InputError("Choose a webmaster's sites, or none for an administrator.")
        accounts.add(typed("name"), password, sites)
    elif accounts.named(typed("user")) == user():
        raise InputError("Ask another administrator to change your own account.")
    elif action == "password":
        accounts.set_password(typed("user"), password)
    elif action == "remove":
        accounts.remove(typed("user"))
    else:
        abort(400)
    return say("lists.saved")


@blueprint.get("/journal")
def changes() -> Response:
    def is_ours(entry: journal.Entry) -> bool:
        return all(map(user().owns, entry.sites or [""]))

    entries = [*filter(is_ours, journal.entries(Console.of().folder))][::-1]
    number = max(request.args.get("page", 1, type=int), 1)
    shown = entries[(number - 1) * PER_PAGE : number * PER_PAGE]
    return page(
        "journal.html", entries=shown, number=number, has_more=number * PER_PAGE < len(entries)
    )
