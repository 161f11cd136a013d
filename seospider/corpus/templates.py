"""A site's template: the blocks that repeat across its pages, and so say nothing about any.

It is learnt from a sample drawn by the hash of each address. So it costs the same for a site of
any size, and depends on which pages the site has but not on the order in which they came.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from seospider.pipelines.page import Page, Role
from seospider.pipelines.urls import site_of
from seospider.store import Store
from seospider.store.states import Reason
from seospider.store.templates import Template
from seospider.store.urls import Url

SAMPLE = 200  # pages
# (pages, share of the site) from which a block is template. The bar is high for content,
# because dropping it makes a quote unfindable, and low for the text around it.
CONTENT_BAR = (5, 0.5)
ASIDE_BAR = (3, 0.1)


def learn_template(pages: Iterable[Page]) -> Template:
    # Pages with the same content count once: a notice posted in three columns is still news.
    bodies: dict[str, set[str]] = {}
    for page in pages:
        bodies.setdefault(page.text or page.title, set()).update(b.text for b in page.blocks)
    counts = Counter(text for texts in bodies.values() for text in texts)

    def above(least: int, share: float) -> frozenset[str]:
        return frozenset(
            text for text, n in counts.items() if n >= least and n > share * len(bodies)
        )

    return Template(content=above(*CONTENT_BAR), aside=above(*ASIDE_BAR))


def without_template(page: Page, template: Template) -> Page:
    blocks = tuple(
        block
        for block in page.blocks
        if block.text not in (template.aside if block.role is Role.ASIDE else template.content)
    )
    return replace(page, blocks=blocks)


def update_templates(store: Store, *, settling: bool) -> None:
    """Learn again for the sites that have changed, and have their pages indexed again if need be.

    In the middle of a crawl a site is only looked at once it has doubled, which bounds the rework.
    """
    since, latest = store.note("templates at") or 0, store.pages.latest_revision()
    for site in store.templates.sites_revised(since):
        sample = store.pages.sample(site, SAMPLE)
        before, learnt_from = store.templates.get(site)
        if not settling and len(sample) < 2 * learnt_from:
            continue
        template = learn_template(filter(None, map(store.pages.get, sample)))
        if (template, len(sample)) != (before, learnt_from):
            with store.transaction():
                store.templates.save(
                    site, template, len(sample), dict.fromkeys(sample, frozenset())
                )
                if template != before:
                    store.pages.revise_site(site)
    if settling and latest != since:
        store.write_note("templates at", latest)


class OwnPages:
    """Reads stored pages without their site's template."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._templates: dict[str, Template] = {}

    def get(self, url: Url) -> Page | None:
        page = self._store.pages.get(url.id)
        return page and self.own(url, page)

    def own(self, url: Url, page: Page) -> Page:
        if url.reason is Reason.IMPORTED or page.filetype != "html":
            return page
        if (site := site_of(url.url)) not in self._templates:
            self._templates[site] = self._store.templates.get(site)[0]
        return without_template(page, self._templates[site])
