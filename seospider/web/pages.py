"""The pages that a visitor sees."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, Response, redirect, render_template, request
from werkzeug import Response as BaseResponse

from seospider.core.urls import readable
from seospider.index.query.syntax import MAX_QUERY_LENGTH
from seospider.web import navigation
from seospider.web.failures import failure
from seospider.web.menus import menus
from seospider.web.parameters import parameters
from seospider.web.phrases import LANGUAGES, chosen_language, language, say
from seospider.web.service import Service

blueprint = Blueprint("pages", __name__)
blueprint.add_app_template_filter(readable)


@blueprint.get("/")
def search() -> str | tuple[str, int]:
    service = Service.of()
    form = service.read_form()
    if not form.q:
        return render_template("home.html", form=form, menus=menus(service, form))
    if form.has_reversed_period:
        return render_template("period.html", form=form, menus=menus(service, form)), 400
    results = service.search(form, parts=False)
    shown = replace(form, q=results.suggestion or form.q) if results.corrected else form
    return render_template(
        "results.html",
        form=shown,
        results=results,
        menus=menus(service, shown, results.facets),
        numbers=navigation.page_numbers(form, results.total),
        deepest=navigation.deepest_hit(form),
    )


@blueprint.get("/snapshot")
def snapshot() -> str | Response:
    if found := Service.of().view().snapshot(request.args.get("url", "")):
        return render_template("snapshot.html", snapshot=found)
    return failure(404, "no_snapshot")


@blueprint.get("/click")
def click() -> BaseResponse:
    """Leads only to indexed pages, so it is no use as an open redirect."""
    url, query, service = request.args.get("url", ""), request.args.get("q"), Service.of()
    if service.view().record_click(url, query, forbidden=service.shows_forbidden):
        return redirect(url)
    return failure(404, "not_indexed")


@blueprint.get("/opensearch.xml")
def opensearch() -> Response:
    description = render_template("opensearch.xml")
    return Response(description, mimetype="application/opensearchdescription+xml")


@blueprint.url_defaults
def _keep_language(endpoint: str, values: dict[str, Any]) -> None:
    if endpoint != "pages.click":
        values.setdefault("lang", chosen_language())


@blueprint.app_context_processor
def _for_every_template() -> dict[str, object]:
    other = "en" if language() == "zh" else "zh"
    return {
        "say": say,
        "link": navigation.link,
        "href": navigation.href,
        "branding": Service.of().branding,
        "site_name": Service.of().branding.name or say("name"),
        "language": LANGUAGES[language()],
        "chosen_language": chosen_language(),
        "other_language": LANGUAGES[other],
        "other_language_href": f"?{urlencode(parameters() | {'lang': other})}",
        "typed": parameters().get("q", "")[:MAX_QUERY_LENGTH],
        "longest_query": MAX_QUERY_LENGTH,
    }
