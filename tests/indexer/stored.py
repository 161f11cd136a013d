"""Pages put straight into a store, for histories that would take a crawl many days."""

from seospider.core.page import Image, Page, TextBlock
from seospider.indexer import sync
from seospider.indexer.opening import open_store
from seospider.store.states import Reason


def save(folder, pages):
    """Store pages as if fetched, or withdraw those that are None, and index them."""
    with open_store(folder, create=True) as store, store.transaction():
        for address, page in pages.items():
            id_ = store.urls.put(address, Reason.INDEXED, 0)
            if page:
                store.urls.set_fetched(id_, 200, 0, 1)
                store.pages.save(id_, page)
            else:
                store.reset(store.urls.by_id(id_), Reason.GONE)
    sync.sync_all(folder)


def article(text, picture=None, title="新闻", **fields):
    images = (Image(picture, ""),) if picture else ()
    return Page(title, tuple(map(TextBlock, text.split("\n"))), images=images, **fields)


def delete_url(folder, id_):
    with open_store(folder) as store:
        store.reset(store.urls.by_id(id_), Reason.GONE)
        store.urls.delete(id_)
