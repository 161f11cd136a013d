"""What a visitor is offered beside the hits: cards, completions, and other searches to try."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from itertools import chain, islice

from seospider.core.urls import bare
from seospider.index.query.conditions import EVERYTHING, Condition, all_of, any_of
from seospider.index.query.filters import on_site, site_named
from seospider.index.query.request import Request
from seospider.index.query.syntax import WORDED, parse
from seospider.index.spelling.completion import TRIES, Completer
from seospider.index.spelling.decoding import Decoder
from seospider.search.cards import cards_for
from seospider.search.owners_lists import OwnersLists
from seospider.search.planning import Planner
from seospider.search.related import prominent_services, related_to
from seospider.search.results import Card
from seospider.search.search import Search
from seospider.search.site_rules import ConfiguredReader

MOST_CARDS, MOST_SEARCHES = 3, 8
SCOPES_KEPT = 200


class Offers:
    """Cards, completions and suggested searches, for one commit and one audience."""

    def __init__(
        self,
        reader: ConfiguredReader,
        lists: OwnersLists,
        decoder: Decoder,
        planner: Callable[[], Planner],
        today: date,
    ) -> None:
        self._reader, self._lists, self._decoder, self._planner = reader, lists, decoder, planner
        self._cards = [one for one in lists.cards if today <= one.until]
        self._hot: dict[tuple[str, ...], list[str]] = {}

    def cards(self, request: Request, meant: str = "") -> list[Card]:
        """The cards for the query as typed or as corrected. A site's own cards come first."""
        if not self._cards:
            return []
        sites = {bare(site_named(site)): site for site in request.sites}
        listed = (one for one in self._cards if not one.site or one.site in sites)
        words = " ".join(map(_words_of, {request.query: None, meant: None}))
        found = cards_for(listed, words, self._reader.checkpoint.segmenter)
        # A site that this audience cannot see has no cards for it either.
        seen = (
            one for one in found if not one.site or self._reader.count(on_site(sites[one.site]))
        )
        return [one.card for one in sorted(seen, key=lambda one: not one.site)[:MOST_CARDS]]

    def completions(self, prefix: str, limit: int, sites: tuple[str, ...]) -> list[str]:
        # Words are tried by how common they are on all the sites, so a few sites need more tries.
        reader, tries = (
            (self._reader.narrowed(_on(sites)), 8 * TRIES) if sites else (self._reader, TRIES)
        )
        asked = 2 * limit if self._lists.blocked else limit
        return self.allowed(Completer(reader, self._decoder, tries).complete(prefix, asked), limit)

    def related(self, search: Search) -> list[str]:
        """Related searches. With no hits, these are the query without its operators, if pages match
        that, and the hot searches."""
        request, _, intent, *_ = search.planned
        if request.browses:
            return (
                self.hot(request.sites)
                if len(search.planned.filters) == bool(request.sites)
                else []
            )
        if search.total:
            forms = chain(*intent.forms) if intent.forms else _words_of(request.query).split()
            words = [word for word in forms if word[1:]]
            return self.allowed(related_to(request.query, words, search.leading))
        plain = _words_of(request.query)
        looser = self._with_hits([plain] if plain != request.query else [], request.sites)
        return self.allowed(chain(looser, self.hot(request.sites)))

    def hot(self, sites: tuple[str, ...]) -> list[str]:
        """The owner's hot searches that find something, or else the most prominent guides."""
        if (hot := self._hot.get(sites)) is None:
            hot = self.allowed(self._with_hits(self._lists.hot, sites))
            hot = hot or self.allowed(prominent_services(self._reader, _on(sites)))
            if len(self._hot) < SCOPES_KEPT:
                self._hot[sites] = hot
        return [*hot]

    def _with_hits(self, queries: Iterable[str], sites: tuple[str, ...]) -> Iterator[str]:
        for request in (Request(query, sites=sites) for query in queries if query):
            planned = self._planner().plan(request)
            full = all_of(planned.plan.found, planned.coverage.full, _on(sites))
            if self.cards(request) or self._reader.count(full):
                yield request.query

    def allowed(self, texts: Iterable[str], limit: int = MOST_SEARCHES) -> list[str]:
        return [*islice(filter(self._lists.allows, _unique(texts)), limit)]


def _on(sites: tuple[str, ...]) -> Condition:
    return any_of(*map(on_site, sites)) if sites else EVERYTHING


def _words_of(typed: str) -> str:
    """The words that the query asks a page to have, without operators or exclusions."""
    query = parse(typed)
    atoms = (atom.text for atom in chain(*query.required) if atom.kind in WORDED)
    return " ".join(filter(None, (query.text, *atoms)))


def _unique(texts: Iterable[str]) -> Iterator[str]:
    seen = set[str]()
    for text in texts:
        if text not in seen:
            seen.add(text)
            yield text
