"""A site's template: the blocks that repeat across its pages, and so say nothing about any.

It is learnt from a sample drawn by the hash of each address. So it costs the same for a site of
any size, and depends on which pages the site has but not on the order in which they came.
Blocks are compared with their counters zeroed, so a footer that counts visitors is one block.
A block of the content must also stand in the same place, so a word of the menu stays in a notice.

A hotline in every footer must still be found, though not on every page. So each block stays in
the index on one page: the home page where possible, and one of the widest audience.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from enum import Enum, auto
from functools import cache
from itertools import chain, pairwise
from operator import attrgetter
from typing import TypeVar

from seospider.core.audience import Audience
from seospider.core.long_numbers import has_a_long_number
from seospider.core.number_labels import may_be_a_label
from seospider.core.page import Origin, Page, PageType, Role, Shape, TextBlock
from seospider.core.titles import letters
from seospider.core.urls import site_of
from seospider.core.volatile import counts_in, with_counts_zeroed
from seospider.indexer.audiences import Audiences
from seospider.indexer.digests import wording
from seospider.indexer.lenders import Anchors, Lenders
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
TITLE_BAR = (3, 0.02)  # for titles; the links to a page then show whether such a title is its own
PARAGRAPH = 100  # characters; no breadcrumb or byline is as long
_PLACE, _TEXT = attrgetter("place"), attrgetter("text")
_T = TypeVar("_T")


def learn_template(pages: Iterable[Page]) -> Template:
    # Pages that say the same count once: a notice posted in three columns is not template.
    bodies: dict[str, set[tuple[str, str]]] = {}
    titled: set[tuple[str, str]] = set()
    for page, body in _with_bodies([*pages]):
        titled.add((page.title, body))
        bodies.setdefault(body, set()).update(
            zip(map(_PLACE, page.blocks), _keys(page), strict=True)
        )
    placed = Counter(chain.from_iterable(bodies.values()))
    anywhere = Counter(chain.from_iterable({text for _, text in one} for one in bodies.values()))
    titles = Counter(title for title, _ in titled)
    return Template(
        _above(CONTENT_BAR, placed, len(bodies)),
        _above(ASIDE_BAR, anywhere, len(bodies)),
        _above(TITLE_BAR, titles, len(titled)),
    )


def _with_bodies(pages: list[Page]) -> Iterator[tuple[Page, str]]:
    """Each page, with a text that is the same for pages that say the same.

    Normalising a page's words is slow, and needless if it has a paragraph that no other page has.
    """
    longest = [max((one.text for one in page.content), key=len, default="") for page in pages]
    counts = Counter(longest)
    for page, line in zip(pages, longest, strict=True):
        is_original = len(line) >= PARAGRAPH and counts[line] == 1
        yield page, line if is_original else wording(page) or page.text or page.title


def _above(bar: tuple[int, float], counts: Counter[_T], total: int) -> frozenset[_T]:
    least, share = bar
    return frozenset(one for one, n in counts.items() if n >= least and n > share * total)


def _keys(page: Page) -> Iterator[str]:
    """The form in which a template holds each block."""
    return map(with_counts_zeroed, map(_TEXT, page.blocks))


def _template_keys(page: Page, template: Template) -> list[str | None]:
    """For each block, its key, or None if it is the page's own.

    A block is also the page's own if a user's component wrote it, if it is a row of a table that
    has rows of the page's own, or if it is a heading over text of the page's own.
    """
    if not (template.aside or template.content):
        return [None] * len(page.blocks)
    # This runs for every block of a site, and an enum's members are slow to look up.
    aside, user = Role.ASIDE, Origin.USER
    places = {place for place, _ in template.content}
    keys: list[str | None] = [None] * len(page.blocks)
    for n, block in enumerate(page.blocks):
        if (block.role is aside or block.place in places) and block.origin is not user:
            key = with_counts_zeroed(block.text)
            if (
                key in template.aside
                if block.role is aside
                else (block.place, key) in template.content
            ):
                keys[n] = key
    content = [(n, block) for n, block in enumerate(page.blocks) if block.role is not aside]
    if any(keys[n] for n, _ in content):
        own_tables = {_table_of(block) for n, block in content if not keys[n]} - {None}
        section: list[int] = []  # the headings over the block, since the last text before them
        for (n, block), (_, before) in zip(content, [content[0], *content], strict=False):
            if block.role is Role.HEADING:
                section = [*section, n] if before.role is Role.HEADING else [n]
            elif not keys[n] or _table_of(block) in own_tables:
                for spared in (n, *section):
                    keys[spared] = None
    return keys


def _table_of(block: TextBlock) -> int | None:
    is_a_row = block.form and block.form.shape in (Shape.ROW, Shape.MORE_OF_ROW)
    return block.form.number if block.form and is_a_row else None


def without_template(page: Page, template: Template, kept: Collection[str] = ()) -> Page:
    """`kept` holds the template's blocks that stay indexed on this page.

    A page with a long number keeps its labels and its tables' headers, which decide what is masked.
    """
    has_numbers = cache(lambda: has_a_long_number(page.text))

    def own_blocks() -> Iterator[TextBlock]:
        aside = Role.ASIDE
        for block, key in zip(page.blocks, _template_keys(page, template), strict=True):
            if key is None or key in kept:
                yield block
            elif block.role is aside:
                continue
            elif may_be_a_label(block) and has_numbers():
                yield block
            elif key != block.text:
                # A count in the content, such as 访问人数：35, may be the page's own figure.
                yield TextBlock(" ".join(counts_in(block.text)), block.role)

    own = replace(page, blocks=tuple(own_blocks()))
    if page.words is None:
        return own
    # A pipeline's word list was made from all the blocks, so take out the template's words.
    dropped = Counter(page.cut_words) - Counter(own.cut_words)
    return replace(own, words=tuple((Counter(page.words) - dropped).elements()))


def choose_kept_blocks(
    pages: Mapping[int, Page], template: Template, audience_of: Mapping[int, Audience]
) -> dict[int, frozenset[str]]:
    """The template's blocks that each page keeps. Between equals, the earlier page is chosen.

    Blocks that often stand together are also kept together, for a quote that runs across them.
    """
    keyed = {id_: _keyed_by_side(page, template) for id_, page in pages.items()}
    runs = {id_: _runs(content) | _runs(aside) for id_, (content, aside) in keyed.items()}
    counts = Counter(chain.from_iterable(runs.values()))
    wanted = {run for run in counts if len(run) == 1} | _above(ASIDE_BAR, counts, len(runs))

    def precedence(id_: int) -> tuple[int, bool, bool]:
        """Home pages first, then pages that would otherwise be left with no text."""
        page, (content, _) = pages[id_], keyed[id_]
        emptied = all(content) and bool(page.text) and not without_template(page, template).text
        return -audience_of[id_], page.page_type is not PageType.HOME, not emptied

    kept = {}
    for id_ in sorted(pages, key=precedence):
        kept[id_] = frozenset(text for run in runs[id_] & wanted for text in run)
        wanted -= runs[id_]
    return kept


def _keyed_by_side(page: Page, template: Template) -> tuple[list[str], list[str]]:
    """The keys of the content blocks and of the side blocks, with "" for each of the page's own."""
    sides: tuple[list[str], list[str]] = [], []
    aside = Role.ASIDE
    for block, key in zip(page.blocks, _template_keys(page, template), strict=True):
        sides[block.role is aside].append(key or "")
    return sides


def _runs(keys: list[str]) -> set[tuple[str, ...]]:
    """The template's blocks, alone and in pairs that are neighbours in the index."""
    return {*filter(all, zip(keys)), *filter(all, pairwise(keys))}


class Stage(Enum):
    """When templates are brought up to date, which decides how long a changed site can wait."""

    CATCHING_UP = auto()  # until its sample has grown `GROWTH` times, or its queue is empty
    MIDWAY = auto()  # in a long crawl: while it has a full sample, and as many pages are to come
    FINAL = auto()  # not at all


def update_templates(store: Store, stage: Stage, skipped: Collection[str] = ()) -> None:
    """Learn the template of each changed site again, and reindex the pages that this affects.

    A growing site's sample keeps changing, and each block that crosses a bar then has a tenth of
    the site or more indexed again. Waiting bounds that rework.
    """
    since, latest = store.note("templates at") or 0, store.pages.latest_revision()
    waiting = {} if stage is Stage.FINAL else store.urls.waiting_by_site()
    for site in (site for site in store.templates.sites_revised(since) if site not in skipped):
        sample, learnt_from = store.pages.sample(site, SAMPLE), store.templates.get(site)[1]
        if stage is Stage.CATCHING_UP:
            is_whole = site not in waiting and len(sample) > learnt_from
            if is_whole or len(sample) >= GROWTH * learnt_from:
                _update_site(store, site)
        elif min(learnt_from, len(sample), waiting.get(site, 0)) >= SAMPLE:
            store.pages.revise(sample[:1])  # so that the next pass still counts it as changed
        else:
            _update_site(store, site)
    store.revise_queued_sites()
    if stage is not Stage.CATCHING_UP and latest != since:
        store.write_note("templates at", latest)


def _update_site(store: Store, site: str) -> None:
    since, sample = store.pages.latest_revision(), store.pages.sample(site, SAMPLE)
    # A large site's sample seldom has its home page.
    homes = [url.id for url in store.urls.homes(site)]
    ids = dict.fromkeys([*homes, *sample])
    pages = {id_: page for id_ in ids if (page := store.pages.get(id_)) and page.filetype == "html"}
    template = learn_template(pages[id_] for id_ in sample if id_ in pages)
    audiences = Audiences(store)
    audience_of = {id_: audiences.linker(id_)[1] for id_ in pages}
    kept = choose_kept_blocks(pages, template, audience_of)
    widest = max(audience_of.values(), default=Audience.PUBLIC)
    shown = {id_: page for id_, page in pages.items() if audience_of[id_] is widest}
    called = Lenders(store, audiences, widest).names_from_outside(site)
    if name := name_of_site(shown.get(homes[0]) if homes else None, [*shown.values()], [*called]):
        namer = _namer(name, shown, called)
        template = template._replace(name=name, namer=namer, name_audience=widest)
        kept.setdefault(namer, frozenset())  # so that a change to it has the name chosen again
    earlier = store.templates.get(site)[0]
    affected = _pages_affected(store, site, earlier, template)
    with store.transaction():
        (before, learnt_from), kept_before = store.templates.get(site), store.templates.pages(site)
        is_current = site not in store.templates.sites_revised(since)
        if (template, len(sample), kept) != (before, learnt_from, kept_before):
            store.templates.save(site, template, len(sample), kept)
        # A page that was stored during the search may already be indexed with the old template.
        if affected is None or before != earlier:
            affected = store.pages.of_site(site)
        elif template != before and not is_current:
            affected += (one.id for one in store.pages.revisions(since))
        keepers = {id_ for id_, blocks in kept.items() ^ kept_before.items() if blocks}
        store.revise_in_site(site, sorted({*affected, *keepers}))
        if is_current:
            store.templates.note_current(site, store.pages.latest_revision())


def _pages_affected(store: Store, site: str, old: Template, new: Template) -> list[int] | None:
    """The pages that have a block on which the two templates differ. None stands for all."""
    if old._replace(content=new.content, aside=new.aside) != new:
        return None
    changed = {text for _, text in old.content ^ new.content} | (old.aside ^ new.aside)
    pages = ((id_, store.pages.get(id_)) for id_ in (store.pages.of_site(site) if changed else ()))
    return [id_ for id_, page in pages if page and not changed.isdisjoint(_keys(page))]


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
        """Like `get`, but with the template's blocks that stay indexed on this page."""
        page = self._store.pages.get(url.id)
        return page and self.own(url, page, self._store.templates.kept_on(site_of(url.url), url.id))

    def own(self, url: Url, page: Page, kept: Collection[str] = ()) -> Page:
        return without_template(page, self.template_of(url, page), kept)

    def template_of(self, url: Url, page: Page) -> Template:
        """The template of the page's site. Imported pages and files have an empty one."""
        if url.reason is Reason.IMPORTED or page.filetype != "html":
            return Template()
        return self.of_site(site_of(url.url))

    def of_site(self, site: str) -> Template:
        if site not in self._templates:
            self._templates[site] = self._store.templates.get(site)[0]
        return self._templates[site]
