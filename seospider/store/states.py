"""The state of a URL: one of four classes, and the reason that it is there."""

from enum import StrEnum


class UrlClass(StrEnum):
    CRAWLED = "crawled"  # fetched
    WAITING = "waiting"  # queued
    CRAWLABLE = "crawlable"  # known and allowed, but not queued
    DARK = "dark"  # a spider cannot read it


class Reason(StrEnum):
    url_class: UrlClass

    def __new__(cls, value: str, url_class: UrlClass = UrlClass.CRAWLED) -> "Reason":
        reason = str.__new__(cls, value)
        reason._value_ = value
        reason.url_class = url_class
        return reason

    INDEXED = "indexed"
    DUPLICATE = "duplicate"  # how an indexed page is reported while it has an original
    IMPORTED = "imported"
    REDIRECT = "redirect"
    NOINDEX = "noindex"
    UNREADABLE = "unreadable"
    NOT_A_DOCUMENT = "not a document"
    IRRELEVANT = "irrelevant"  # to the topic
    FILTERED = "filtered"  # by a user's Scrapy component
    COMPONENT_ERROR = "component error"  # a user's Scrapy component failed on it
    FEED = "feed"
    GONE = "gone"
    FAILED = "failed"

    NEW = "new", UrlClass.WAITING
    RETRY = "retry", UrlClass.WAITING

    OUT_OF_SCOPE = "out of scope", UrlClass.CRAWLABLE
    TOO_DEEP = "too deep", UrlClass.CRAWLABLE
    OVER_BUDGET = "over budget", UrlClass.CRAWLABLE
    OFF_TOPIC = "off topic", UrlClass.CRAWLABLE
    TRAP = "trap", UrlClass.CRAWLABLE
    NOFOLLOW = "nofollow", UrlClass.CRAWLABLE
    NOT_A_PAGE = "not a page", UrlClass.CRAWLABLE
    DROPPED = "site dropped", UrlClass.CRAWLABLE
    REMOVED = "removed", UrlClass.CRAWLABLE
    UNLINKED = "unlinked", UrlClass.CRAWLABLE

    ROBOTS = "robots", UrlClass.DARK
    LOGIN = "login", UrlClass.DARK
    CAPTCHA = "captcha", UrlClass.DARK
    JAVASCRIPT = "needs JavaScript", UrlClass.DARK
    BEHIND_A_FORM = "behind a form", UrlClass.DARK
    PRIVATE_ADDRESS = "private address", UrlClass.DARK


class Outcome(StrEnum):
    """What a revisit found, where the URL's reason stays as it was."""

    UNCHANGED = "unchanged"
    CHANGED = "changed"
    PENDING = "pending"


# What the user decided, and no fetch may undo.
BY_HAND = frozenset({Reason.IMPORTED, Reason.REMOVED})
# The URL's text was read, whether or not it was then indexed.
READ = frozenset({Reason.INDEXED, Reason.NOINDEX, Reason.IRRELEVANT, Reason.FILTERED})
# The URL has links that are followed.
LEADS_ON = READ | {Reason.FEED}
# Excluded, so that a result which was still on its way is thrown away.
RULED_OUT = BY_HAND | {Reason.ROBOTS, Reason.DROPPED, Reason.OUT_OF_SCOPE, Reason.UNLINKED}
# Fetched, and in the index.
HITS = frozenset({Reason.INDEXED, Reason.UNREADABLE})
# Unread, yet findable by its address and the links to it.
ADDRESS_ONLY = frozenset({Reason.ROBOTS, Reason.UNREADABLE})
