"""`POST /retrieval`, by which Dify uses the sites as a knowledge base."""

import msgspec
from flask import Blueprint, Response, current_app, request

from seospider.assistants.access import OFF, NothingVisibleError, Refusal, check_visible
from seospider.assistants.dify import EVERY_SITE, Retrieval
from seospider.core.errors import InputError, SeospiderError
from seospider.web.api import as_json
from seospider.web.lanes import Kind
from seospider.web.service import Service

# The first three are the codes that Dify's documentation gives.
BAD_HEADER, BAD_KEY, NO_SUCH_KNOWLEDGE, BAD_REQUEST, UNAVAILABLE = 1001, 1002, 2001, 3001, 5001
_REFUSALS = {
    Refusal.OFF: (404, BAD_KEY, OFF),
    Refusal.NO_KEY: (403, BAD_HEADER, "The Authorization header must be Bearer and then a key."),
    Refusal.WRONG_KEY: (403, BAD_KEY, "That key is not among API_KEYS."),
}

blueprint = Blueprint("retrieval", __name__)


@blueprint.post("/retrieval")
def retrieve() -> Response:
    service = Service.of()
    access = service.access.value()
    if refusal := access.refusal(request.headers.get("Authorization")):
        return _error(*_REFUSALS[refusal])
    try:
        view = access.view(service.engine())
        asked = msgspec.json.decode(request.get_data(), type=Retrieval, strict=False)
        with service.turn(Kind.PLAIN):
            records = asked.records(view)
        if not records:
            check_visible(view)
            if asked.site and not view.has_pages(asked.site):
                return _error(
                    404,
                    NO_SUCH_KNOWLEDGE,
                    f"knowledge_id must be an indexed site, or {EVERY_SITE}.",
                )
    except (msgspec.DecodeError, UnicodeDecodeError, InputError) as error:
        return _error(400, BAD_REQUEST, str(error))
    except NothingVisibleError as error:
        return _error(404, NO_SUCH_KNOWLEDGE, str(error))
    except SeospiderError as error:
        current_app.logger.error("%s", error)
        return _error(503, UNAVAILABLE, "Search is unavailable. Try again later.")
    return as_json({"records": records})


def _error(status: int, code: int, message: str) -> Response:
    return as_json({"error_code": code, "error_msg": message}, status)
