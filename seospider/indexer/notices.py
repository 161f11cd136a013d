"""What a file takes from the notice that it is attached to: a date, and perhaps a title."""

from dataclasses import replace

from seospider.core.page import LinkKind, Page, PageType
from seospider.store import Store
from seospider.store.urls import Url


def with_notice(store: Store, url: Url, file: Page) -> Page:
    """A file that is shown inside a notice is its body, and so goes by the notice's title.

    Of several notices, the earliest is the one that published it.
    """
    if file.filetype == "html":
        return file
    notices = [
        (page, kind is LinkKind.EMBEDDED)
        for source, kind in store.links.holders(url.id)
        if (page := store.pages.get(source)) and page.page_type is PageType.CONTENT
    ]
    title = next((page.title for page, embeds in notices if embeds and page.title), file.title)
    published = min((page.published for page, _ in notices if page.published), default=None)
    return replace(
        file,
        title=file.title if "title" in file.overridden else title,
        published=file.published or published,
    )
