"""Pins, synonyms, hot searches and blocked words, which apply to all sites, and cards."""

import re
from datetime import date
from typing import Any

from flask import Blueprint, abort, request, url_for
from werkzeug import Response as BaseResponse

from seospider.admin.card_editing import WrittenCard, replace_card, written_cards
from seospider.admin.dates import parse_date
from seospider.admin.editing import LIST_FILES, ConflictError
from seospider.admin.lookup import site_in
from seospider.console.access import require_administrator, user
from seospider.console.console import Console
from seospider.console.pages import GET_AND_POST, page, submitted, typed
from seospider.console.wording import say
from seospider.core.errors import InputError, SeospiderError
from seospider.core.text import tidy
from seospider.core.urls import bare
from seospider.search.pins import parse_pin

LINK_ROWS = 3  # on a card's form, or one more than the card has

blueprint = Blueprint("lists", __name__)


@blueprint.route(f"/lists/<any({', '.join(LIST_FILES)}):name>", methods=GET_AND_POST)
def entries(name: str) -> BaseResponse:
    require_administrator()
    console, file = Console.of(), LIST_FILES[name]

    def change() -> str:
        new = "" if typed("delete") else typed("entry") or _composed(name)
        file.replace(console.folder, request.form.get("old", ""), new)
        return say("lists.saved" if new else "lists.deleted")

    if done := submitted(change):
        return done
    listed = file.entries(console.folder)
    return page(
        "list.html", name=name, entries=listed, first_query=_first_query, idle=_idle(name, listed)
    )


def _composed(name: str) -> str:
    """The entry that the form for adding one stands for."""
    words, target = typed("words"), typed("target")
    if not words or (name in ("pins", "synonyms") and not target):
        raise InputError("Fill in every box.")
    return f"{words} {'=>' if typed('one_way') else '='} {target}" if target else words


def _first_query(entry: str) -> str:
    return re.split("[=＝,，、;；|→⇒]|->", entry)[0].strip("- ")


def _idle(name: str, listed: dict[str, str]) -> set[str]:
    """The entries that are sound, and yet have no effect."""
    sound = [entry for entry, mistake in listed.items() if not mistake]
    try:
        view = Console.of().view()
    except SeospiderError:
        return set()
    if name == "pins":
        return {one for one in sound if not any(map(view.title_of, parse_pin(one)[1]))}
    shown = view.hot_searches() if name == "hot" else None
    return {one for one in sound if shown is not None and _first_query(one) not in shown}


def _own_cards() -> dict[str, WrittenCard]:
    """The user's cards, by version. A webmaster has those that are limited to their sites."""
    return {c.version: c for c in written_cards(Console.of().folder) if user().owns(c.site)}


def _site_named(name: str) -> str:
    """The crawled site that a card means, since a card names it without `www.`."""
    return next((site for site in Console.of().all_sites() if bare(site) == name), name)


@blueprint.get("/cards")
def cards() -> BaseResponse:
    return page(
        "cards.html", cards=_own_cards().values(), today=date.today(), site_named=_site_named
    )


@blueprint.route("/cards/edit", methods=GET_AND_POST)
def card() -> BaseResponse:
    console, version = Console.of(), typed("version")
    old = _own_cards().get(version)

    def change() -> str:
        if version and not old:
            raise ConflictError
        replace_card(console.folder, version, None if old and typed("delete") else _card_values())
        return say("lists.deleted" if typed("delete") else "lists.saved")

    if request.method == "GET" and version and not old:
        abort(404)
    if done := submitted(change, url_for("lists.cards")):
        return done
    values: dict[str, Any] = old.values if old else {"queries": typed("words")}
    sent = zip(request.form.getlist("label"), request.form.getlist("link"), strict=False)
    links = [*sent] or [*values.get("links", {}).items()]
    return page(
        "card.html",
        old=old,
        given=values,
        site_named=_site_named,
        links=links + [("", "")] * max(LINK_ROWS - len(links), 1),
        sites=console.sites_of(user()),
    )


def _card_values() -> dict[str, Any]:
    site, until = typed("site"), typed("until")
    if not user().owns(site and site_in(site)):
        abort(403)
    labels, links = (map(tidy, request.form.getlist(name)) for name in ("label", "link"))
    buttons = [pair for pair in zip(labels, links, strict=False) if any(pair)]
    if not all(map(all, buttons)) or len(dict(buttons)) < len(buttons):
        raise InputError("Each button needs an address, and a label of its own.")
    return {
        "queries": [*filter(None, map(tidy, re.split("[,，、;；]", typed("queries"))))],
        "title": typed("title"),
        "text": "\n".join(map(tidy, request.form.get("text", "").strip().splitlines())),
        "links": dict(buttons),
        "until": until and parse_date(until).date(),
        "site": site,
    }
