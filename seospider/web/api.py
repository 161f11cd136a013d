"""Search and completion as JSON."""

import msgspec
from flask import Blueprint, Response, request

from seospider.core.terminal import escaped_json
from seospider.web.form import FormError, number, sites, text
from seospider.web.parameters import parameters
from seospider.web.service import Service

COMPLETIONS, MOST_COMPLETIONS = 8, 20  # eight fit above a phone's keyboard
PASSAGES, MOST_PASSAGES = 5, 20

blueprint = Blueprint("api", __name__, url_prefix="/api")


def as_json(value: object, status: int = 200, mimetype: str = "application/json") -> Response:
    return Response(escaped_json(msgspec.json.encode(value).decode()), status, mimetype=mimetype)


@blueprint.get("/search")
def search() -> Response:
    form = Service.of().read_form()
    if form.has_reversed_period:
        raise FormError("bad_period")
    return as_json(
        Service.of().search(form, related=bool(number(request.args, "related", 0, range(2))))
    )


@blueprint.get("/passages")
def passages() -> Response:
    form = Service.of().read_form()
    if form.has_reversed_period:
        raise FormError("bad_period")
    limit = number(request.args, "limit", PASSAGES, range(1, MOST_PASSAGES + 1))
    return as_json({"query": form.q, "passages": Service.of().passages(form, limit)})


@blueprint.get("/complete")
def complete() -> Response:
    prefix = text(parameters(), "q")
    limit = number(request.args, "limit", COMPLETIONS, range(1, MOST_COMPLETIONS + 1))
    completions = Service.of().complete(prefix, limit, sites(parameters()))
    if request.args.get("format") == "opensearch":
        return as_json([prefix, completions], mimetype="application/x-suggestions+json")
    return as_json({"query": prefix, "completions": completions})


@blueprint.after_request
def _allow_listed_origins(response: Response) -> Response:
    """Set the CORS header. An origin allowed only by "*" was given public results."""
    service, origin = Service.of(), request.origin
    if origin and "*" in service.origins:
        response.access_control_allow_origin = "*"
    elif origin and service.trusts(origin):
        response.access_control_allow_origin = origin
    response.vary.add("Origin")
    return response
