"""Putting the console together, with what every page has and what a failure looks like."""

import os

from flask import Flask, Response, current_app, g, request
from flask.sessions import SecureCookieSessionInterface
from flask_wtf.csrf import CSRFError, CSRFProtect
from werkzeug.exceptions import HTTPException

from seospider.admin.accounts import Accounts
from seospider.console import (
    access,
    audits,
    finding,
    lists,
    overview,
    sites,
    statistics,
    takedowns,
    users,
    wording,
)
from seospider.console.console import Console
from seospider.console.pages import page
from seospider.core.errors import InputError, NoIndexError, SeospiderError
from seospider.core.folder import DataFolder
from seospider.core.text import fingerprint
from seospider.core.urls import readable
from seospider.web.app import HEADERS

LARGEST_UPLOAD = 50 * 2**20  # bytes; about 100,000 records
_SECTIONS = (access, overview, finding, takedowns, lists, sites, statistics, audits, users)
_HEADERS = HEADERS | {
    "Referrer-Policy": "same-origin",  # Flask-WTF checks the referrer of a form
    "Cache-Control": "no-store",
}


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, _: Flask) -> bool:
        return request.is_secure


def create_console(data: str | os.PathLike[str] | None = None) -> Flask:
    """The application for one data folder. It can be mounted under any path."""
    app, folder = Flask("seospider.console"), DataFolder.at(data)
    with Accounts(folder) as accounts:
        app.secret_key = accounts.secret_key()
    app.config |= {
        "MAX_CONTENT_LENGTH": LARGEST_UPLOAD,
        # A cookie goes to every port of a host, and two data folders may share one.
        "SESSION_COOKIE_NAME": f"seospider{fingerprint(str(folder.path)) % 2**32:08x}",
        "SESSION_COOKIE_SAMESITE": "Lax",
        "WTF_CSRF_TIME_LIMIT": None,  # a form lasts as long as its session
    }
    app.session_interface = _Sessions()
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    Console(folder).attach(app)
    for section in _SECTIONS:
        app.register_blueprint(section.blueprint)
    CSRFProtect(app)  # after the blueprints, so that no stranger's upload is read
    app.jinja_env.globals |= {"say": wording.say, "language": wording.language}
    app.jinja_env.filters |= {
        "explained": wording.explained,
        "moment": wording.moment,
        "part": wording.part_of_a_score,
        "number": "{:,}".format,
        "readable": readable,
    }
    app.jinja_env.tests["ours"] = access.owns_page
    app.register_error_handler(HTTPException, _refused)
    app.register_error_handler(SeospiderError, _failed)
    app.after_request(_add_headers)
    return app


def _refused(error: HTTPException) -> Response:
    """Flask also brings unforeseen exceptions here, as a 500, once it has logged them."""
    status = error.code or 500
    known = status in (403, 404, 413, 500)
    phrase = "stale_form" if isinstance(error, CSRFError) else str(status if known else 400)
    return page("failure.html", status, message=wording.say(f"failure.{phrase}"))


def _failed(error: SeospiderError) -> Response:
    if isinstance(error, InputError):
        return page("failure.html", 400, message=wording.explained(str(error)))
    if isinstance(error, NoIndexError) or not Console.of().folder.store.exists():
        return page("failure.html", 503, message=wording.say("failure.no_index"))
    current_app.logger.error("%s", error)
    detail = str(error) if "user" in g and g.user.is_administrator else ""
    return page("failure.html", 503, message=wording.say("failure.500"), detail=detail)


def _add_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response
