"""The data needed to rank a page and show it as a hit, worked out when the page is indexed."""

from datetime import datetime
from typing import Self

from msgspec import Struct

from seospider.core.text import fingerprint, fold
from seospider.core.titles import letters
from seospider.index import facts
from seospider.index.document import Document, Pairs
from seospider.index.passages import SENTENCE, Passages


class Features(Struct, frozen=True, array_like=True, gc=False):
    """An attribute that shares its name with one of `Document` has the same value."""

    url: str
    site: str
    title: str
    site_name: str
    column: str
    fields: Pairs
    lists: tuple[str, ...]
    page_type: str
    genre: str
    category: str
    filetype: str
    address_only: bool
    has_snapshot: bool
    has_images: bool
    has_personal_data: bool
    bare_title: str
    local_time: datetime
    title_letters: str
    column_letters: str
    iso_published: str  # MessagePack would lose its time zone
    passages: Passages

    @classmethod
    def of(cls, page: Document) -> Self:
        return cls(
            **{name: getattr(page, name) for name in _SHARED},
            title_letters=letters(fold(page.title)),
            column_letters=letters(fold(page.column)),
            iso_published=page.published.isoformat() if page.published else "",
            passages=Passages.of(page),
        )

    @property
    def folded_title(self) -> str:
        return self.passages.folded(0, self.passages.title_end) if self.title else ""

    @property
    def published(self) -> datetime | None:
        return datetime.fromisoformat(self.iso_published) if self.iso_published else None


_SHARED = [name for name in Features.__struct_fields__ if hasattr(Document, name)]


def features_fingerprint() -> int:
    """A number that changes with the stored features' format, which forces a rebuild."""
    fields = (*Features.__struct_fields__, *Passages.__struct_fields__, str(SENTENCE))
    return fingerprint(*fields, facts.SOURCE.read_text("utf-8"))
