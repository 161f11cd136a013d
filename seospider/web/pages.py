"""The pages that a visitor sees."""

from dataclasses import replace
from typing import Any, NamedTuple

from flask import Blueprint, Response, redirect, render_template, request
from werkzeug import Response as BaseResponse

from seospider.core.page import joined
from seospider.core.urls import readable
from seospider.index.query.request import FILES, TABS
from seospider.index.query.syntax import MAX_QUERY_LENGTH
from seospider.web import display, navigation
from seospider.web.advanced import boxes_for, composed
from seospider.web.failures import failure
from seospider.web.form import SearchForm
from seospider.web.menus import menus, site_labels, tabs, type_name
from seospider.web.parameters import parameters
from seospider.web.phrases import LANGUAGES, chosen_language, language, say
from seospider.web.service import Service

blueprint = Blueprint("pages", __name__)
blueprint.add_app_template_filter(readable)
blueprint.add_app_template_filter(joined)
blueprint.after_app_request(display.remember)


class Scope(NamedTuple):
    """The one site that a search is kept to."""

    site: str
    name: str
    has_logo: bool


def scope_of(service: Service, form: SearchForm) -> Scope | None:
    site = form.site[0] if len(form.site) == 1 else ""
    name = service.view().site_name(site) if site else ""
    return Scope(site, name, service.logo_of(site) is not None) if name else None


@blueprint.get("/")
def search() -> str | tuple[str, int]:
    service = Service.of()
    form = service.read_form()
    if not (form.q or form.is_narrowed):
        return render_template("home.html", form=form, hot=service.hot_searches())
    page = {"form": form, "scope": scope_of(service, form)}
    if form.has_reversed_period:
        return render_template("period.html", **page, menus=menus(service, form)), 400
    results = service.search(form, parts=False, related=True)
    shown = replace(form, q=results.suggestion or form.q) if results.corrected else form
    return render_template(
        "results.html",
        **page | {"form": shown},
        results=results,
        tabs=tabs(shown, results.facets) if results.facets else [],
        menus=menus(service, shown, results.facets),
        numbers=navigation.page_numbers(form, results.total),
        deepest=navigation.deepest_hit(form),
    )


@blueprint.get("/advanced")
def advanced() -> str | BaseResponse:
    """Show the advanced form, or turn its boxes into a query, so that no script is needed."""
    service, given = Service.of(), parameters()
    form = service.read_form()
    if "all" in given:
        return redirect(navigation.link(form, q=composed(given)))
    facets = service.everything()
    categories = (one for one in TABS if one == FILES or one in facets.categories)
    return render_template(
        "advanced.html",
        form=form,
        scope=scope_of(service, form),
        words=boxes_for(form.q),
        sites=site_labels(service.view(), [*facets.sites, *form.site]),
        categories=[(one, say(f"category_{one or 'any'}")) for one in ("", *categories)],
        filetypes=[("", say("any_filetype")), *((one, type_name(one)) for one in facets.filetypes)],
    )


@blueprint.get("/snapshot")
def snapshot() -> str | Response:
    service = Service.of()
    form = service.read_form()
    if found := service.view().snapshot(request.args.get("url", ""), form.q):
        scope = scope_of(service, form)
        return render_template("snapshot.html", snapshot=found, form=form, scope=scope)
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
        "other_language_href": navigation.here_with(lang=other),
        "is_large": (is_large := display.is_large()),
        "other_display_href": navigation.here_with(large=str(int(not is_large))),
        "typed": parameters().get("q", "")[:MAX_QUERY_LENGTH],
        "longest_query": MAX_QUERY_LENGTH,
    }
