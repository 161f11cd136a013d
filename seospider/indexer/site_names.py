"""What a site is called."""

from collections import Counter
from collections.abc import Sequence

from seospider.core.page import Page, PageType, Source
from seospider.core.titles import is_name_of_a_body, is_parent_body, parts_of, site_name_in

MOST_TITLES = 0.5  # the share of a site's titles that must contain a name for it to be the site's


def name_of_site(home: Page | None, pages: Sequence[Page], called: Sequence[str]) -> str:
    """`called` is what other sites' links to it say, the commonest first."""
    declared = Counter(page.site_name for page in pages if page.sources.site_name is Source.META)
    if declared:
        return max(sorted(declared), key=declared.__getitem__)
    homes = (page for page in pages if page.page_type is PageType.HOME)
    titled = (site_name_in(page.html_title) for page in filter(None, (home, *homes)))
    own = next(filter(None, titled), "") or _common_part(pages)
    names = [name for name in map(site_name_in, called) if is_name_of_a_body(name)]
    # Sister sites leave out the name of the parent organisation, which they all share.
    short = (
        name for name in names if own.endswith(name) and is_parent_body(own[: -len(name)].strip())
    )
    if is_parent_body(own) and own not in names:  # a unit's site that bears only its parent's name
        short = (name for name in names if not is_parent_body(name))
    return next(short, own) or next(iter(names), "")


def _common_part(pages: Sequence[Page]) -> str:
    titles = {page.html_title for page in pages}
    ends = Counter(
        part for title in titles if (parts := parts_of(title)) for part in {parts[0], parts[-1]}
    )
    shared = [part for part, n in sorted(ends.items()) if n > MOST_TITLES * len(titles)]
    name = site_name_in(" | ".join(shared))
    return name if len(titles) > 1 or len(pages) > 1 or is_name_of_a_body(name) else ""
