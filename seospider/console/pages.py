"""Showing a page, and taking the form that it sends back."""

from collections.abc import Callable

from flask import Response, flash, g, redirect, render_template, request
from werkzeug import Response as BaseResponse

from seospider.admin.editing import ConflictError
from seospider.console.console import Console
from seospider.console.wording import explained
from seospider.core import journal
from seospider.core.errors import InputError
from seospider.core.text import tidy
from seospider.store.failures import explaining_failures

GET_AND_POST = ("GET", "POST")
LONGEST_NEWS = 300  # characters of a flash message, which travels in a cookie


def page(template: str, status: int | None = None, **values: object) -> Response:
    branding = Console.of().branding
    text = render_template(template, branding=branding, user=g.get("user"), **values)
    return Response(text, status or g.get("status", 200))


def submitted(change: Callable[[], str | None], then: str = "") -> BaseResponse | None:
    """If a form was sent, make its change as the signed-in user, and redirect with what that says.

    Otherwise the caller shows its page, with any problems and with what was typed.
    """
    if request.method != "POST":
        return None
    try:
        with journal.acting_as(g.actor), explaining_failures(Console.of().folder):
            news = change()
    except InputError as error:
        problem(str(error))
        g.status = 409 if isinstance(error, ConflictError) else 400
        return None
    if news is None or "problems" in g:
        return None
    flash(news[:LONGEST_NEWS])
    return redirect(then or request.script_root + request.path, 303)


def problem(message: str) -> None:
    g.setdefault("problems", []).append(explained(message))
    g.status = 400


def typed(name: str) -> str:
    """One line from a form or an address."""
    return tidy(request.values.get(name, ""))
