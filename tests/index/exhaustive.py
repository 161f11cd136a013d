"""The ranking formula again, one page and one term at a time, as a reference, and pages for it."""

import math
from itertools import pairwise

from seospider.index import weights
from seospider.index.analysis.documents import analyse
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.document import Document, TermField, Zone
from seospider.index.query.terms import VOTES_FOR_A_HIT, Shape, terms_of, title_quorum
from tests.sites import prose

TEXT = (Zone.TITLE, Zone.CONTENT)


def document(id_, version=0):
    def text(part, sentences):
        return prose((id_, version, part), sentences)

    return Document(
        id_,
        f"http://a.cn/{id_}",
        title=text("title", 1)[:8],
        text=text("text", 1 + id_ % 4) + " Linux boxes" * (id_ % 9),
        headings=text("headings", 1)[:4],
        fields=(("单位", text("field", 1)[:4]),),
        aside=text("aside", id_ % 2),
    )


def _starts(tokens, wanted):
    return [n for n in range(len(tokens)) if tuple(tokens[n : n + len(wanted)]) == wanted]


def _worth(zones, term, field, average):
    places = {
        zone: _starts(zones.get(zone, []), term.tokens) for zone in Zone if zone is not Zone.ADDRESS
    }
    if not any(places.values()):
        return None
    count = sum(len(places[zone]) for zone in TEXT)
    repeats = 0
    for zone in TEXT:
        gaps = [None, *(later - earlier for earlier, later in pairwise(places[zone]))]
        for last, gap in pairwise(gaps):
            repeats += gap <= weights.CROWDED[field] or last == gap < weights.PASTED
    length = sum(len(zones.get(zone, [])) for zone in TEXT)
    bonus = sum(
        bonus
        for zone, bonus in weights.ZONE_BONUSES.items()
        if places[zone] and not (zone is Zone.ASIDE and count)
    )
    mentions = count - repeats
    if repeats >= weights.STUFFED and repeats > mentions:
        mentions, bonus = 1, 0
    norm = weights.K1 * (1 - weights.B + weights.B * length / average)
    return mentions * (weights.K1 + 1) / (mentions + norm) + bonus


def scores(documents, query):
    pages = {document.url: analyse(document).terms for document in documents}
    totals, votes = dict.fromkeys(pages, 0.0), dict.fromkeys(pages, 0)
    for term, count in terms_of(query, Lexicon()).items():
        field = TermField.WORDS if term.shape is Shape.WORD else TermField.CHARS
        total = sum(len(page[field].get(zone, [])) for page in pages.values() for zone in TEXT)
        worths = {
            url: _worth(page[field], term, field, total / len(pages)) for url, page in pages.items()
        }
        having = {url: worth for url, worth in worths.items() if worth is not None}
        rarity = math.log(1 + (len(pages) - len(having) + 0.5) / (len(having) + 0.5))
        for url, worth in having.items():
            totals[url] += weights.SHAPE_WEIGHTS[term.shape] * rarity * worth
            votes[url] += count
    characters = [
        term.tokens for term in terms_of(query, Lexicon()) if term.shape is Shape.CHARACTER
    ]
    for url, page in pages.items():
        shared = sum(bool(_starts(page[TermField.CHARS][Zone.TITLE], one)) for one in characters)
        votes[url] += shared >= title_quorum(len(characters))
    return {url: total for url, total in totals.items() if votes[url] >= VOTES_FOR_A_HIT}
