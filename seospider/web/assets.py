"""The theme, the logo, the embeddable search box and the health check."""

from flask import Blueprint, Response, current_app, render_template, request, send_file

from seospider.core.errors import SeospiderError
from seospider.web.service import Service

blueprint = Blueprint("assets", __name__)


def _lasting(template: str, mimetype: str) -> Response:
    response = Response(render_template(template), mimetype=mimetype)
    response.cache_control.max_age = 300
    return response


@blueprint.get("/theme.css")
def theme() -> Response:
    return _lasting("theme.css", "text/css")


@blueprint.get("/logo")
def logo() -> Response:
    service = Service.of()
    if (site := request.args.get("site")) and (path := service.logo_of(site)):
        response = send_file(path, max_age=300)
        response.cache_control.public, response.cache_control.private = False, True
        return response
    if (path := service.branding.logo) and path.is_file():
        return send_file(path, max_age=300)
    return _lasting("icon.svg", "image/svg+xml")


@blueprint.get("/box.js")
def box() -> Response:
    return current_app.send_static_file("box.js")


@blueprint.get("/healthz")
def health() -> Response:
    """Whether searches can be answered. It never says why not."""
    try:
        Service.of().check()
    except SeospiderError:
        answer = Response("unavailable\n", 503, mimetype="text/plain")
    else:
        answer = Response("ok\n", mimetype="text/plain")
    answer.cache_control.no_store = True
    return answer
