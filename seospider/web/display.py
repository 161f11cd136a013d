"""Large type and high contrast (适老化), which a cookie remembers."""

from datetime import timedelta

from flask import Response, request

COOKIE, REMEMBERED_FOR = "seospider-large", timedelta(400)  # the longest that browsers allow


def is_large() -> bool:
    return request.args.get("large", request.cookies.get(COOKIE)) == "1"


def remember(response: Response) -> Response:
    if response.mimetype == "text/html":
        response.vary.add("Cookie")
        if "large" in request.args:
            lasting = REMEMBERED_FOR if is_large() else 0
            path = request.script_root or "/"
            response.set_cookie(COOKIE, "1", lasting, path=path, httponly=True, samesite="Lax")
    return response
