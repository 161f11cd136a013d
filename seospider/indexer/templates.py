"""A site's template: the blocks that repeat across its pages, and so say nothing about any.

It is learnt from a sample drawn by the hash of each address. So it costs the same for a site of
any size, and depends on which pages the site has but not on the order in which they came.
Blocks are compared with their counters zeroed, so a footer that counts visitors is one block.

A hotline in every footer must still be found, though not on every page. So each block stays in
the index on one page, its *carrier*: the home page where possible, and one of the widest audience.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import chain, pairwise

from seospider.core.audience import Audience
from seospider.core.number_labels import has_a_long_number, may_be_a_label
from seospider.core.page import Origin, Page, PageType, Role, TextBlock
from seospider.core.titles import letters
from seospider.core.urls import site_of
from seospider.core.volatile import counts_in, with_counts_zeroed
from seospider.indexer.audiences import Audiences
from seospider.indexer.lenders import Anchors, Lenders
from seospider.indexer.likeness import wording
from seospider.indexer.site_names import name_of_site
from seospider.store import Store
from seospider.store.states import Reason
from seospider.store.templates import Template
from seospider.store.urls import Url

SAMPLE = 200  # pages
GROWTH = 4  # during a crawl, a template is learnt again when its sample has grown this many times
# (pages, share of the site) from which a block is template. The bar is high for content,
# because dropping it hides a page that says it, and low for the text around it.
CONTENT_BAR = (5, 0.5)
ASIDE_BAR = (3, 0.1)
TITLE_BAR = (3, 0.02)  # of its articles; the links to each show whether it is really its title


def learn_template(pages: Iterable[Page]) -> Template:
    # Pages that say the same count once: a notice posted in three columns is not template.
    bodies: dict[str, set[str]] = {}
    titled: set[tuple[str, str]] = set()
    for page in pages:
        body = wording(page) or page.text or page.title
        titled.update([(page.title, body)] * (page.page_type is PageType.CONTENT))
        bodies.setdefault(body, set()).update(map(_key, page.blocks))
    counts = Counter(text for texts in bodies.values() for text in texts)

    def above(bar: tuple[int, float]) -> frozenset[str]:
        return frozenset(text for text, n in counts.items() if _clears(bar, n, len(bodies)))

    titles = Counter(title for title, _ in titled)
    shared = frozenset(title for title, n in titles.items() if _clears(TITLE_BAR, n, len(titled)))
    return Template(above(CONTENT_BAR), above(ASIDE_BAR), shared)


def _clears(bar: tuple[int, float], count: int, total: int) -> bool:
    least, share = bar
    return count >= least and count > share * total


def _key(block: TextBlock) -> str:
    """The form in which a template holds the block."""
    return with_counts_zeroed(block.text)


def _template_key(block: TextBlock, template: Template) -> str | None:
    """None for a block that is the page's own, as is any that a user's component wrote."""
    keys = template.aside if block.role is Role.ASIDE else template.content
    if not keys or block.origin is Origin.USER or (key := _key(block)) not in keys:
        return None
    return key


def without_template(page: Page, template: Template, kept: Collection[str] = ()) -> Page:
    """`kept` holds the blocks that this page is the carrier of.

    A page with a long number keeps its labels and its tables' headers, which decide what is masked.
    """
    has_numbers = cache(lambda: has_a_long_number(page.text))

    def is_needed(block: TextBlock) -> bool:
        return block.role is not Role.ASIDE and may_be_a_label(block) and has_numbers()

    def own_blocks() -> Iterator[TextBlock]:
        for block in page.blocks:
            key = _template_key(block, template)
            if key is None or key in kept or is_needed(block):
                yield block
            elif block.role is not Role.ASIDE and key != block.text:
                # A count in the content, such as 访问人数：35, may be the page's own figure.
                yield TextBlock(" ".join(counts_in(block.text)), block.role)

    own = replace(page, blocks=tuple(own_blocks()))
    if page.words is None:
        return own
    # A pipeline's word list was made from all the blocks, so take out the template's words.
    dropped = Counter(page.cut_words) - Counter(own.cut_words)
    return replace(own, words=tuple((Counter(page.words) - dropped).elements()))


def choose_carriers(
    pages: Mapping[int, Page], template: Template, audience_of: Mapping[int, Audience]
) -> dict[int, frozenset[str]]:
    """The template's blocks that each page keeps. Between equals, the earlier page is chosen.

    Blocks that often stand together are also kept together, for a quote that runs across them.
    """
    runs = {id_: _runs(page, template) for id_, page in pages.items()}
    counts = Counter(run for page_runs in runs.values() for run in page_runs)
    wanted = {run for run, n in counts.items() if len(run) == 1 or _clears(ASIDE_BAR, n, len(runs))}

    def precedence(id_: int) -> tuple[int, bool, bool]:
        """Home pages first, then pages that would otherwise be left with no text."""
        page = pages[id_]
        emptied = bool(page.text) and not without_template(page, template).text
        return -audience_of[id_], page.page_type is not PageType.HOME, not emptied

    kept = {}
    for id_ in sorted(pages, key=precedence):
        kept[id_] = frozenset(text for run in runs[id_] & wanted for text in run)
        wanted -= runs[id_]
    return kept


def _runs(page: Page, template: Template) -> set[tuple[str, ...]]:
    """Its template blocks, alone and in pairs that are neighbours in the index."""
    runs: set[tuple[str, ...]] = set()
    for aside in (False, True):
        blocks = [block for block in page.blocks if (block.role is Role.ASIDE) is aside]
        texts = [_template_key(block, template) or "" for block in blocks]
        runs.update(filter(all, zip(texts)), filter(all, pairwise(texts)))
    return runs


def update_templates(store: Store, *, final: bool) -> None:
    """Learn the template of each changed site again, and reindex the pages that this affects.

    Unless `final`, a site waits for its sample to grow, which bounds the rework in a crawl.
    """
    since, latest = store.note("templates at") or 0, store.pages.latest_revision()
    for site in store.templates.sites_revised(since):
        sample = store.pages.sample(site, SAMPLE)
        if final or len(sample) >= GROWTH * store.templates.get(site)[1]:
            _update_site(store, site, sample)
    store.revise_queued_sites()
    if final and latest != since:
        store.write_note("templates at", latest)


def _update_site(store: Store, site: str, sample: list[int]) -> None:
    # A large site's sample seldom has its home page.
    homes = [url.id for url in store.urls.homes(site)]
    ids = dict.fromkeys([*homes, *sample])
    pages = {id_: page for id_ in ids if (page := store.pages.get(id_)) and page.filetype == "html"}
    template = learn_template(pages[id_] for id_ in sample if id_ in pages)
    audiences = Audiences(store)
    audience_of = {id_: audiences.linker(id_)[1] for id_ in pages}
    kept = choose_carriers(pages, template, audience_of)
    widest = max(audience_of.values(), default=Audience.PUBLIC)
    shown = {id_: page for id_, page in pages.items() if audience_of[id_] is widest}
    called = Lenders(store, audiences, widest).names_from_outside(site)
    if name := name_of_site(shown.get(homes[0]) if homes else None, [*shown.values()], [*called]):
        namer = _namer(name, shown, called)
        template = template._replace(name=name, namer=namer, name_audience=widest)
        kept.setdefault(namer, frozenset())  # so that a change to it has the name chosen again
    with store.transaction():
        (before, learnt_from), kept_before = store.templates.get(site), store.templates.pages(site)
        if (template, len(sample), kept) != (before, learnt_from, kept_before):
            store.templates.save(site, template, len(sample), kept)
        if template != before:
            store.queue_site(site)
        else:
            store.pages.revise(sorted({id_ for id_, k in kept.items() ^ kept_before.items() if k}))


def _namer(name: str, pages: Mapping[int, Page], called: Anchors) -> int:
    """One of the pages that the name can have come from."""
    bearing = (id_ for id_, page in pages.items() if name in page.html_title + page.site_name)
    calling = (url.id for text, url in called.items() if letters(name) in letters(text))
    return next(chain(bearing, calling, pages, (url.id for url in called.values())))


class OwnPages:
    """Reads stored pages without their site's template."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._templates: dict[str, Template] = {}

    def get(self, url: Url) -> Page | None:
        page = self._store.pages.get(url.id)
        return page and self.own(url, page)

    def for_index(self, url: Url) -> Page | None:
        """Like `get`, but with the blocks that this page is the carrier of."""
        page = self._store.pages.get(url.id)
        return page and self.own(url, page, self._store.templates.kept_on(site_of(url.url), url.id))

    def own(self, url: Url, page: Page, kept: Collection[str] = ()) -> Page:
        return without_template(page, self.template_of(url, page), kept)

    def template_of(self, url: Url, page: Page) -> Template:
        """Imported pages and files have an empty one."""
        if url.reason is Reason.IMPORTED or page.filetype != "html":
            return Template()
        return self.of_site(site_of(url.url))

    def of_site(self, site: str) -> Template:
        if site not in self._templates:
            self._templates[site] = self._store.templates.get(site)[0]
        return self._templates[site]
