"""Keeping copies in groups, each with its original first.

A page that changes is read once, for its signature. The groups follow from the signatures alone,
so they do not depend on the order in which pages came, changed or went.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from seospider.core.page import Page, Region
from seospider.core.text import fingerprint
from seospider.core.urls import key, site_of
from seospider.indexer.likeness import variant_digest, words_digest
from seospider.indexer.templates import OwnPages
from seospider.store import Store
from seospider.store.duplicates import Signature
from seospider.store.urls import Url

BATCH = 200  # pages or digests a transaction, so that a running crawl never waits long
SAME_SIGHTING = 86400  # seconds; within a day, who was seen first is down to the crawl's order

# In a link's address or its text.
_ATTACHMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|wps|zip|rar|7z)\b|附件|download", re.I)


def update_duplicates(store: Store) -> None:
    _sign_revised_pages(store)
    _regroup(store)


def defers(url: Url, page: Page) -> bool:
    """Whether it names another page as canonical."""
    return page.canonical is not None and key(page.canonical) != url.url


def _sign_revised_pages(store: Store) -> None:
    while revisions := store.pages.revisions(store.note("compared at") or 0, BATCH):
        with store.transaction(writing=False):
            pages, urls = OwnPages(store), store.urls.among(id_ for _, id_ in revisions)
            signatures = {url.id: _signature(store, pages, url) for url in urls}
        with store.transaction():
            for _, id_ in revisions:
                store.duplicates.set_signature(id_, signatures.get(id_))
            store.write_note("compared at", revisions[-1].number)


def _signature(store: Store, pages: OwnPages, url: Url) -> Signature | None:
    page = store.pages.get(url.id)
    if page is None:
        return None
    return Signature(
        id=url.id,
        digest=words_digest(url.url, pages.own(url, page)),
        variant=variant_digest(page, _attachments(store, url)),
        url=url.url,
        canonical=key(page.canonical) if page.canonical and defers(url, page) else None,
        credits=bool(page.source) and page.source not in page.html_title,
        published=page.published.isoformat() if page.published else None,
        first_seen=url.first_seen,
    )


def _attachments(store: Store, url: Url) -> list[str]:
    anchors = {e.target: e.anchor for e in store.links.out_of(url.id) if e.region is Region.CONTENT}
    return [
        target.url
        for target in store.urls.among(anchors)
        if _ATTACHMENT.search(f"{target.url} {anchors[target.id]}")
    ]


def _regroup(store: Store) -> None:
    weights = {site: round(weight, 1) for site, weight in store.sites.weights().items()}
    if store.note("grouped with") != (digest := fingerprint(repr(sorted(weights.items())))):
        with store.transaction():
            store.duplicates.ungroup_across_sites()
            store.write_note("grouped with", digest)
    while digests := store.duplicates.ungrouped(BATCH):
        with store.transaction():
            for digest in digests:
                groups = _groups(store.duplicates.with_digest(digest))
                if store.duplicates.set_groups(
                    digest, (_by_canonical_rank(g, weights) for g in groups)
                ):
                    store.write_note("copies published", 0)


def _groups(same_words: list[Signature]) -> Collection[list[Signature]]:
    """One group, unless some site has these words in two variants.

    A reprint has its own addresses for pictures and files, so variants mean nothing between sites.
    But if one site uses the words for two pages, only equal variants are copies.
    """
    variants = {(site_of(page.url), page.variant) for page in same_words}
    if len(variants) == len({site for site, _ in variants}):
        return [same_words]
    by_variant = defaultdict(list)
    for page in same_words:
        by_variant[page.variant].append(page)
    return by_variant.values()


def _by_canonical_rank(group: list[Signature], weights: Mapping[str, float]) -> list[int]:
    named = {page.canonical for page in group}
    earliest = min((page.first_seen for page in group), default=0)

    def canonical_rank(page: Signature) -> tuple[object, ...]:
        return (
            page.canonical is not None,
            page.url not in named,
            page.credits,
            (page.published is None, page.published),
            (page.first_seen - earliest) // SAME_SIGHTING,
            -weights.get(site_of(page.url), 0),
            len(page.url),
            page.url,
        )

    return [page.id for page in sorted(group, key=canonical_rank)]
