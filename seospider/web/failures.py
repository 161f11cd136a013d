"""What a visitor is told when a request fails. Paths and tracebacks go only to the owner's log."""

from flask import Blueprint, Response, current_app, render_template, request
from werkzeug.exceptions import HTTPException

from seospider.core.errors import CostlyQueryError, NoIndexError, SeospiderError
from seospider.web import api
from seospider.web.form import FormError
from seospider.web.phrases import say

_PHRASES = {404: "not_found", 429: "busy", 500: "unavailable"}

blueprint = Blueprint("failures", __name__)


def failure(status: int, phrase: str, **values: object) -> Response:
    message = say(phrase, **values)
    if request.path.startswith(f"{api.blueprint.url_prefix}/"):
        return api.as_json({"error": phrase, "message": message}, status)
    return Response(render_template("failure.html", message=message), status)


@blueprint.app_errorhandler(FormError)
def _bad_parameter(error: FormError) -> Response:
    return failure(400, error.phrase, **error.values)


@blueprint.app_errorhandler(CostlyQueryError)
def _too_costly(_: CostlyQueryError) -> Response:
    return failure(400, "too_costly")


@blueprint.app_errorhandler(NoIndexError)
def _no_index(_: NoIndexError) -> Response:
    return failure(503, "no_index")


@blueprint.app_errorhandler(SeospiderError)
def _unavailable(error: SeospiderError) -> Response:
    current_app.logger.error("%s", error)
    return failure(503, "unavailable")


@blueprint.app_errorhandler(HTTPException)
def _refused(error: HTTPException) -> Response:
    """Flask also brings unforeseen exceptions here, as a 500, once it has logged them."""
    status = error.code or 500
    response = failure(status, _PHRASES.get(status, "bad_request"))
    response.retry_after = getattr(error, "retry_after", None)
    response.allow.update(getattr(error, "valid_methods", None) or ())
    return response
