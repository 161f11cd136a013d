"""What the final ranking needs of a page. It is worked out when the page is indexed."""

from datetime import datetime
from typing import Self

from msgspec import Struct

from seospider.core.text import fold
from seospider.core.titles import letters
from seospider.index.document import Document

OPENING = 5_000  # characters of a page in which a query's words are looked for side by side
_ENCODING = "utf-16-le"  # of Chinese, a third smaller than UTF-8, and much quicker to decode


class Features(Struct, frozen=True, array_like=True, gc=False):
    """Every text but the addresses is folded."""

    url: str
    site: str
    title: str
    title_letters: str
    bare_title: str
    column_letters: str
    site_name: str
    page_type: str
    filetype: str
    has_images: bool
    has_personal_data: bool
    local_time: datetime
    encoded_opening: bytes

    @classmethod
    def of(cls, page: Document) -> Self:
        return cls(
            page.url,
            page.site,
            title := fold(page.title),
            letters(title),
            page.bare_title,
            letters(fold(page.column)),
            fold(page.site_name),
            str(page.page_type),
            page.filetype,
            page.has_images,
            page.has_personal_data,
            page.local_time,
            fold(page.text[:OPENING]).encode(_ENCODING),
        )

    @property
    def opening(self) -> str:
        return self.encoded_opening.decode(_ENCODING)
