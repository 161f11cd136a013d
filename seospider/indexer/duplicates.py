"""Grouping duplicates, so that a search can collapse each group into one hit.

A page that changes is read once, for its signature. The groups follow from the signatures alone,
so they do not depend on the order in which pages came, changed or went.

A signature's variant, a stricter digest, is half of the work and matters only if some site has the
same words twice. So it is not computed until then.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping

from seospider.core.page import Page, PageType
from seospider.core.text import fingerprint
from seospider.core.urls import key, path_of, site_of
from seospider.indexer.digests import digest_of, normalised, words_digest
from seospider.indexer.side_text import attachments, side_text
from seospider.indexer.templates import OwnPages
from seospider.store import Store
from seospider.store.duplicates import NOT_READ, Signature
from seospider.store.urls import Url

BATCH = 200  # pages or digests a transaction, so that a running crawl never waits long
SAME_SIGHTING = 86400  # seconds; pages first seen closer together than this count as equally old


def update_duplicates(store: Store) -> None:
    sign_revised_pages(store)
    _regroup(store)


def defers(url: Url, page: Page) -> bool:
    """Whether the page names another page as canonical."""
    return page.canonical is not None and key(page.canonical) != url.url


def sign_revised_pages(store: Store, until: float = math.inf) -> None:
    while revisions := store.pages.revisions(store.note("compared at") or 0, BATCH, until=until):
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
        variant=NOT_READ,
        url=url.url,
        canonical=key(page.canonical) if page.canonical and defers(url, page) else None,
        credits=bool(page.source) and page.source not in page.html_title,
        published=page.published.isoformat() if page.published else None,
        first_seen=url.first_seen,
    )


def _variant(store: Store, pages: OwnPages, id_: int, *, is_a_home: bool) -> int:
    """A digest of all that the page says: its text read strictly, its side text and its files."""
    page = store.pages.get(id_)
    if page is None:  # it has gone since it was signed, and its signature will follow
        return fingerprint(str(id_))
    if is_a_home or page.page_type is PageType.HOME:  # its side text is news, which changes
        return digest_of(page)
    url = store.urls.by_id(id_)
    links, template = store.links.on_page(url.id), pages.template_of(url, page)
    return fingerprint(
        str(digest_of(page)),
        normalised("\n".join(side_text(page, links, template))),
        *sorted(attachments(links, template)),
    )


def _regroup(store: Store) -> None:
    weights = {site: round(weight, 1) for site, weight in store.sites.weights().items()}
    if store.note("grouped with") != (digest := fingerprint(repr(sorted(weights.items())))):
        with store.transaction():
            store.duplicates.ungroup_across_sites()
            store.write_note("grouped with", digest)
    while digests := store.duplicates.ungrouped(BATCH):
        _read_variants(store, digests)
        with store.transaction():
            for digest in digests:
                same_words = store.duplicates.with_digest(digest)
                if _lacking_variants(same_words):  # another process has just signed one
                    continue
                groups = (_by_canonical_rank(group, weights) for group in _groups(same_words))
                if store.duplicates.set_groups(digest, groups):
                    store.write_note("copies published", 0)


def _read_variants(store: Store, digests: list[int]) -> None:
    """The store is not locked while the pages are read."""
    with store.transaction(writing=False):
        pages, compared_at = OwnPages(store), store.note("compared at")
        variants = {}
        for same_words in map(store.duplicates.with_digest, digests):
            lacking = _lacking_variants(same_words)
            # A home page's other addresses are judged as it is, whatever they look like.
            is_a_home = any(path_of(page.url) == "/" for page in same_words)
            for id_ in (page.id for page in same_words) if lacking and is_a_home else lacking:
                variants[id_] = _variant(store, pages, id_, is_a_home=is_a_home)
    with store.transaction():
        if store.note("compared at") == compared_at:  # or a newer version may have been signed
            store.duplicates.set_variants(variants)


def _lacking_variants(same_words: list[Signature]) -> list[int]:
    """The pages whose variants `_groups` needs and does not have."""
    if len({site_of(page.url) for page in same_words}) == len(same_words):
        return []
    return [page.id for page in same_words if page.variant == NOT_READ]


def _groups(same_words: list[Signature]) -> Collection[list[Signature]]:
    """One group, unless some site has these words in two variants.

    A reprint has its own side text, pictures and files, so variants normally differ between sites.
    But if one site has two, either may be a correction, and only equal variants are duplicates.
    """
    variants = {(site_of(page.url), page.variant) for page in same_words}
    if len(variants) == len({site for site, _ in variants}):
        return [same_words]
    by_variant = defaultdict(list)
    for page in same_words:
        by_variant[page.variant].append(page)
    return by_variant.values()


def _by_canonical_rank(group: list[Signature], weights: Mapping[str, float]) -> list[int]:
    """The ids of the group, the likeliest original first."""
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
