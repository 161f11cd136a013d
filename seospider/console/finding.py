"""Finding a page by its address or its words, and telling why it is missing or ranks as it does."""

import re

from flask import Blueprint, Response, redirect, request, url_for
from werkzeug import Response as BaseResponse

from seospider.admin import reports
from seospider.admin.story import ranking
from seospider.audit.wording import fill, words
from seospider.console.access import own_address, own_site, owns_page, user
from seospider.console.console import Console
from seospider.console.pages import page, typed
from seospider.console.wording import language
from seospider.core.errors import InputError
from seospider.core.urls import site_of, typed_address
from seospider.index.query.request import MAX_PER_PAGE

PER_PAGE = 50
_ADDRESS = re.compile(r"https?://\S+|[a-z0-9-]+(?:\.[a-z0-9-]+)+(?::\d+)?/\S*", re.IGNORECASE)

blueprint = Blueprint("finding", __name__)


@blueprint.get("/find")
def find() -> BaseResponse:
    console, query, site = Console.of(), typed("q"), typed("site")
    if name := typed("exactly").strip('"“”'):
        return redirect(url_for("finding.find", q=f'"{name}"', chosen=1))
    sites = console.sites_of(user())
    if _ADDRESS.fullmatch(query) or query in sites:
        return redirect(url_for("finding.story", url=query))
    chosen = (
        [own_site(site)] if site else [] if user().is_administrator else [*user().sites, *sites]
    )
    if not query:
        return page("find.html", sites=sites, results=None)
    view, number = console.view(), request.args.get("page", 1, type=int)
    size = MAX_PER_PAGE if typed("chosen") else PER_PAGE  # a takedown by name needs them all
    results = view.search(query, number, size, site=chosen, parts=False, related=True)
    return page(
        "find.html",
        sites=sites,
        results=results,
        hits=[hit for hit in results.hits if owns_page(hit.url)],
        # These would also come from subdomains, which a webmaster may not own.
        completions=view.complete(query, site=chosen) if user().is_administrator else [],
        related=results.related if user().is_administrator else [],
    )


@blueprint.get("/page")
def story() -> Response:
    console, query = Console.of(), typed("q")
    address = typed_address(own_address(typed("url")))
    try:
        report = reports.inspect(console.folder, typed("url"))
    except InputError:
        return page("story.html", url=address, site=site_of(address), report=None)
    detail = report["detail"]
    return page(
        "story.html",
        url=report["url"],
        site=site_of(report["url"]),
        report=report,
        state=words(language())["reason"][report["reason"]],
        detail=detail and fill("{:trouble}", language(), detail),
        ranking=ranking(console.view(), report["url"], query) if query else None,
    )
