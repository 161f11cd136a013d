"""The one answer to who may see a page, and keeping the store in step with `sites.toml`.

A page has the audience that `core/audience.py` gives it, or none if it was removed. A file has the
narrower of that and the widest among the pages that link to it. The index holds each page's
audience, so a search asks for nothing more however many rules there are.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

from seospider.core.audience import AccessRules, Audience, Ruling, changed_keys, own_audience
from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.page import Page
from seospider.core.site_config import keys_of, sites_under
from seospider.core.urls import readable
from seospider.core.vocabulary import expanded
from seospider.store import Store
from seospider.store.seeds import MAX_REDIRECTS
from seospider.store.states import ADDRESS_ONLY, Reason
from seospider.store.urls import Url

URLS_CACHED = 50_000
FILE_EXTENSION = re.compile(
    expanded(r"\.($document|txt|zip|rar|7z|tar|t?gz|bz2|xz)$"), re.IGNORECASE
)
_WHY_A_CEILING = {
    Reason.IMPORTED: "its record was imported with that audience",
    Reason.FILTERED: "your own code dropped it",
    Reason.COMPONENT_ERROR: "your own code failed on it",
}


class Audiences:
    """Who may see each page, in one view of the store. `rules` defaults to those stored there."""

    def __init__(
        self, store: Store, rules: AccessRules | None = None, *, by_address: bool = True
    ) -> None:
        """Without `by_address`, every page counts as fetched from a public address."""
        self._store, self.rules = store, store.access.rules() if rules is None else rules
        self.own = partial(_own_ruling, self.rules, by_address=by_address)
        # Caching a method would make a cycle, and these would outlive each batch that is indexed.
        self.linker = lru_cache(URLS_CACHED)(partial(_with_audience, store, self.own))

    def of(self, url: Url, page: Page | None) -> Ruling:
        return self.by_links(url) if is_file(self._store, url, page) else self.own(url)

    def by_links(self, url: Url) -> Ruling:
        """The audience that the URL has if it is a file, which depends on the links to it."""
        if (own := self.own(url)).audience is Audience.NOBODY:
            return own
        widest: tuple[Url, Audience] | None = None
        for linker, audience in self.linkers(url):
            if audience >= own.audience:
                return own._replace(linker=linker.url)
            widest = widest if widest and widest[1] >= audience else (linker, audience)
        if widest:
            why = f"no page with a wider audience than {readable(widest[0].url)} links to it"
            return Ruling(widest[1], why, widest[0].url)
        return min([own, *self._when_last_linked(url)], key=lambda ruling: ruling.audience)

    def _when_last_linked(self, url: Url) -> Iterator[Ruling]:
        """The limits that past links set. Losing its last link must not show a file to more people,
        nor separate it from its page."""
        for page in self._found_on(url):
            is_removed = self._store.removals.covers(page.url)
            audience = Audience.NOBODY if is_removed else self.own(page).audience
            yield Ruling(audience, f"it was last linked to by {readable(page.url)}", page.url)
        if (last := self._store.access.narrowed_to(url.id)) is not None:
            yield Ruling(last, "so it was when a page last linked to it")

    def _found_on(self, url: Url) -> Iterator[Url]:
        """The redirects by which the URL was found, and then the page that linked to them."""
        for _ in range(MAX_REDIRECTS):
            if (parent := self._store.urls.parent_of(url)) is None:
                return
            yield (url := parent)
            if parent.reason is not Reason.REDIRECT:
                return

    def known(self, id_: int) -> tuple[Url, Audience] | None:
        """As `linker`, for a URL that may have been deleted."""
        with suppress(StopIteration):
            return self.linker(id_)
        return None

    def linkers(self, url: Url, *via: int) -> Iterator[tuple[Url, Audience]]:
        """The pages that link to the URL, directly or through redirects."""
        for source in self._store.links.sources(url.id):
            linker, audience = self.linker(source)
            if linker.reason is not Reason.REDIRECT:
                yield linker, audience
            elif source not in via and len(via) < MAX_REDIRECTS:
                further = self.linkers(linker, *via, source)
                yield from ((one, min(its, audience)) for one, its in further)


def _own_ruling(rules: AccessRules, url: Url, *, by_address: bool) -> Ruling:
    if url.reason is Reason.REMOVED:
        return Ruling(Audience.NOBODY, "it was removed")
    intranet = by_address and bool(url.intranet)
    ruling = own_audience(rules, url.url, with_headers=url.is_private, intranet=intranet)
    if url.ceiling < ruling.audience:
        why = _WHY_A_CEILING.get(url.reason, "it is to be fetched again first")
        return Ruling(Audience(url.ceiling), why)
    return ruling


def _with_audience(store: Store, own: Callable[[Url], Ruling], id_: int) -> tuple[Url, Audience]:
    url = store.urls.by_id(id_)
    return url, own(url).audience


def is_file(store: Store, url: Url, page: Page | None) -> bool:
    """A URL known only by its address counts as a file, since links are all that describe it."""
    if page is None:
        return url.reason in ADDRESS_ONLY or url.reason is Reason.REDIRECT
    if url.reason is Reason.IMPORTED:
        return store.access.narrowed_to(url.id) is not None or bool(FILE_EXTENSION.search(url.url))
    return page.filetype != "html"


def rules_in_force(folder: DataFolder, store: Store) -> AccessRules:
    """The rules of `sites.toml` or, while there is no such file, the last that it had."""
    configs = folder.site_configs()
    return store.access.rules() if configs.is_missing else configs.access_rules


def last_good_rules(folder: DataFolder, store: Store) -> AccessRules:
    """The rules in force, or the stored ones if `sites.toml` has a mistake. For work that must not
    wait for a fix; a crawl or a search reports the mistake."""
    with suppress(InputError):
        return rules_in_force(folder, store)
    return store.access.rules()


class Change(NamedTuple):
    """How many pages new rules show to fewer people, and to more."""

    narrowed: int = 0
    widened: int = 0


def follow_rules(store: Store, folder: DataFolder) -> Change:
    if last_good_rules(folder, store) == store.access.rules():
        return Change()
    with store.transaction():  # read again, lest we undo what another process has just noted
        return change_rules(store, last_good_rules(folder, store))


def change_rules(store: Store, rules: AccessRules) -> Change:
    """Store the rules, and revise each page whose audience changes, and all that it links to."""
    before, after = Audiences(store), Audiences(store, rules)
    keys = changed_keys(before.rules, rules)
    steps = {
        url.id: after.own(url).audience - before.own(url).audience
        for site in sites_under(keys, store.sites.names())
        for url in store.urls.in_use(site)
        if not keys.isdisjoint(keys_of(url.url))
    }
    changed = [id_ for id_, step in steps.items() if step]
    store.pages.revise(store.links.take_relinked(store.led_to_by(changed)))
    store.pages.revise(changed)
    store.templates.outdate(changed)  # since a site takes its name from its widest pages
    store.access.note_rules(rules)
    widened = sum(step > 0 for step in steps.values())
    return Change(len(changed) - widened, widened)
