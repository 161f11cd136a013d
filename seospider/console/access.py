"""Signing in, and who may do what. Every route needs a user, unless it is listed here."""

from typing import cast

from flask import Blueprint, Response, abort, g, redirect, request, session, url_for
from werkzeug import Response as BaseResponse

from seospider.admin.accounts import Accounts, LockedOutError, User
from seospider.console.console import Console
from seospider.console.pages import GET_AND_POST, page, submitted, typed
from seospider.console.wording import say
from seospider.core import journal
from seospider.core.errors import InputError
from seospider.core.journal import Action, Actor
from seospider.core.urls import site_of, typed_address
from seospider.web.visitors import current_visitor

_OPEN = ("access.sign_in", "access.theme", "static")

blueprint = Blueprint("access", __name__)


@blueprint.before_app_request
def _admit() -> BaseResponse | None:
    visitor = current_visitor()
    if not visitor.is_insider:
        return Response(say("failure.outsider"), 403, mimetype="text/plain")
    g.address = str(visitor.address)
    if request.endpoint in _OPEN:
        return None
    with Accounts(Console.of().folder) as accounts:
        known = accounts.user_of(session.get("token", ""))
    if known is None:
        return redirect(url_for("access.sign_in"), 303)
    g.user, g.actor = known, Actor(known.name, g.address)
    return None


def user() -> User:
    return cast("User", g.user)


def webmasters() -> set[str]:
    with Accounts(Console.of().folder) as accounts:
        return {one.name for one in accounts.users() if not one.is_administrator}


def require_administrator() -> None:
    if not user().is_administrator:
        abort(403)


def own_site(site: str) -> str:
    """Return `site`, or abort unless it is one of the folder's and the user owns it."""
    if not user().owns(site):
        abort(403)
    if site not in Console.of().all_sites():
        abort(404)
    return site


def own_address(given: str) -> str:
    """Abort unless the user owns the address. Returns it as typed, for later lookup."""
    if not owns_page(typed_address(given)):
        abort(403)
    return given


def owns_page(url: str) -> bool:
    return user().owns(site_of(url))


@blueprint.route("/login", methods=GET_AND_POST)
def sign_in() -> BaseResponse:
    folder, failure, status = Console.of().folder, "", 200
    with Accounts(folder) as accounts:
        if request.method == "POST":
            try:
                if _start_session(accounts, typed("name"), request.form.get("password", "")):
                    with journal.acting_as(Actor(accounts.named(typed("name")).name, g.address)):
                        journal.record(folder, Action.SIGN_IN)
                    return redirect(url_for("overview.overview"), 303)
                failure, status = "wrong", 401
            except LockedOutError:
                failure, status = "locked", 429
        return page("login.html", status, failure=failure, has_users=bool(accounts.users()))


def _start_session(accounts: Accounts, name: str, password: str) -> bool:
    if token := accounts.sign_in(name, password, g.address):
        accounts.sign_out(session.get("token", ""))
        session.pop("csrf_token", None)
        session["token"] = token
    return bool(token)


@blueprint.post("/logout")
def sign_out() -> BaseResponse:
    with Accounts(Console.of().folder) as accounts:
        accounts.sign_out(session.pop("token"))
    return redirect(url_for("access.sign_in"), 303)


@blueprint.route("/password", methods=GET_AND_POST)
def password() -> BaseResponse:
    def change() -> str:
        old, new, again = (request.form.get(name, "") for name in ("old", "new", "again"))
        if new != again:
            raise InputError("The two passwords differ.")
        with Accounts(Console.of().folder) as accounts:
            if not _start_session(accounts, user().name, old):
                raise InputError("The present password is wrong.")
            accounts.set_password(user().name, new)
            _start_session(accounts, user().name, new)
        return say("users.changed")

    return submitted(change) or page("password.html")


@blueprint.get("/theme.css")
def theme() -> Response:
    accent = Console.of().branding.accent(on_dark=False)
    return Response(f":root {{ --accent: {accent}; }}" if accent else "", mimetype="text/css")
