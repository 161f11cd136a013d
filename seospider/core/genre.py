"""The kinds of page that a search tells apart."""

from enum import StrEnum


class Genre(StrEnum):
    SERVICE = "service"  # a standing guide, a form or a way to get in touch
    NOTICE = "notice"
    TENDER = "tender"  # a notice of a purchase, which names a service without offering it
    NEWS = "news"
    POLICY = "policy"
    PERSON = "person"
    OTHER = "other"


def category_of(genre: str) -> str:
    """The category that users see for a genre. To them a tender is a notice."""
    return Genre.NOTICE.value if genre == Genre.TENDER else genre


CATEGORIES = tuple(dict.fromkeys(category_of(genre.value) for genre in Genre))
CHINESE_NAMES = {
    "service": "办事",
    "notice": "通知",
    "news": "新闻",
    "policy": "政策",
    "person": "人员",
    "other": "其他",
}
