"""Putting the application together, with the headers that every response carries."""

import os
from datetime import timedelta

from flask import Flask, Response, request

from seospider.core.folder import DataFolder
from seospider.web import api, assets, failures, pages, retrieval
from seospider.web.service import Service

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "strict-origin",  # a hit's site does not learn the query
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex, nofollow",  # result pages are a trap for other spiders
}


def create_app(data: str | os.PathLike[str] | None = None) -> Flask:
    """The application for one data folder. It can be mounted under any path."""
    app = Flask("seospider.web")
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = timedelta(hours=1)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    Service(DataFolder.at(data)).attach(app)
    for module in (pages, api, retrieval, assets, failures):
        app.register_blueprint(module.blueprint)
    app.after_request(_add_headers)
    return app


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    # An answer depends on who asks unless its route says otherwise, so no shared cache may keep it.
    # With no-store, a browser would not keep the page for its Back button either.
    response.headers.setdefault("Cache-Control", "private, no-cache")
    if request.endpoint == "static":
        response.access_control_allow_origin = "*"  # a box on another site imports a module
    else:
        response.vary.add("Accept-Language")
    return response
