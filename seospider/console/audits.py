"""Each site's audit."""

from flask import Blueprint, Response, abort, request, send_file, url_for
from werkzeug import Response as BaseResponse

from seospider.audit.wording import words
from seospider.console.access import own_site, user
from seospider.console.console import Console
from seospider.console.pages import GET_AND_POST, page, submitted, typed
from seospider.console.wording import language, say

# The report limits itself to its own script. This keeps even that away from the session.
_SANDBOX = "sandbox allow-scripts allow-modals allow-popups allow-popups-to-escape-sandbox"

blueprint = Blueprint("audits", __name__)


@blueprint.route("/audits", methods=GET_AND_POST)
def listed() -> BaseResponse:
    console, site = Console.of(), typed("site")
    sites = console.sites_of(user())

    def start() -> str:
        for one in [own_site(site)] if site else sites:
            console.auditor.start(one)
        return say("audits.started")

    then = url_for("audits.latest", site=site) if site and request.method == "POST" else ""
    return submitted(start, then) or page(
        "audits.html",
        sites=sites,
        auditor=console.auditor,
        busy={*filter(console.auditor.is_busy_with, sites)},
    )


@blueprint.get("/audits/<site>")
def latest(site: str) -> Response:
    console = Console.of()
    return page(
        "audit.html",
        site=own_site(site),
        name=console.sites_of(user())[site],
        auditor=console.auditor,
        severities=words(language())["severity"],
    )


@blueprint.get("/audits/<site>/report.<any(html, csv):suffix>")
def report(site: str, suffix: str) -> Response:
    path = Console.of().auditor.file(own_site(site), f"{language()}.{suffix}")
    if not path.is_file():
        abort(404)
    name = f"audit-{site}.{suffix}".replace(":", "-")
    response = send_file(path, as_attachment=suffix == "csv", download_name=name)
    response.headers["Content-Security-Policy"] = f"{_SANDBOX}; frame-ancestors 'none'"
    response.headers["Cache-Control"] = "no-store"
    return response
