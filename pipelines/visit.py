"""The item that passes through the pipelines: one request and all that came of it."""

from dataclasses import dataclass
from enum import StrEnum

from seospider.pipelines.feeds import Listing
from seospider.pipelines.page import Page


class Purpose(StrEnum):
    PAGE = "page"
    ROBOTS = "robots"
    FEED = "feed"


@dataclass(frozen=True, slots=True)
class Permit:
    """How far into the user's own network one request may reach."""

    local: bool = False  # a seed names this very address and port
    private_seeds: tuple[str, ...] = ()  # hosts of the seeds whose own scope holds this host


@dataclass(frozen=True, slots=True)
class Task:
    """A request that the frontier wants made."""

    purpose: Purpose
    subject: (
        str  # the key of the page, the address of the feed, or the origin whose robots.txt this is
    )
    address: str
    permit: Permit = Permit()


class Failure(StrEnum):
    UNREACHABLE = "unreachable"
    INTERRUPTED = "interrupted"  # connected, but the answer was late or broken
    PRIVATE_ADDRESS = "private address"
    TOO_LARGE = "too large"
    UNREADABLE = "unreadable"
    NOT_A_DOCUMENT = "not a document"


@dataclass(frozen=True, slots=True)
class Answer:
    status: int = 0
    body: bytes = b""
    content_type: str = ""
    location: str = ""
    robots_tags: tuple[str, ...] = ()
    retry_after: str = ""
    seconds: float = 0.0  # until the headers arrived


@dataclass(frozen=True, slots=True)
class Visit:
    task: Task
    answer: Answer = Answer()
    page: Page | None = None
    listing: Listing | None = None
    failure: Failure | None = None
    detail: str = ""  # the failure, in words
