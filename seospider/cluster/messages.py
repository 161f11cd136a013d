"""All that passes between a coordinator and its workers, as JSON."""

from dataclasses import dataclass
from typing import Annotated, Any

from msgspec import Meta, Struct

from seospider.core.fetching import FetchResult, Task
from seospider.index.analysis.words import UserWord


@dataclass(frozen=True, slots=True)
class Announcement:
    """A running crawl's sign of life. Every version must be able to read `version` from it."""

    version: str
    config: int = 0  # a fingerprint of the crawl's `WorkerConfig`
    workers: int = 0


@dataclass(frozen=True, slots=True)
class WorkerConfig:
    settings: dict[str, Any]
    user_words: tuple[UserWord, ...]
    components: dict[str, dict[str, int | None]]  # the user's, by the setting that lists them
    name: str  # of the spider, which components may ask for
    spider: str | None  # the user's subclass, and its own arguments
    arguments: dict[str, Any]
    crawl: str = ""


class Lease(Struct, frozen=True, tag=True):
    id: str
    task: Task


class Ping(Struct, frozen=True, tag=True):
    """Asks a worker which leases it holds."""

    id: str


class Completion(Struct, frozen=True, tag=True):
    lease: str
    result: FetchResult


class Heartbeat(Struct, frozen=True, tag=True):
    """A worker's sign of life. It follows every result that the worker has finished."""

    worker: Annotated[str, Meta(pattern=r"^[\w.-]{1,100}$")]
    capacity: Annotated[int, Meta(ge=1, le=100_000)]
    ping: str  # the id of the last ping that the worker received
    holding: frozenset[str]
    leaving: bool = False


Order = Lease | Ping
Reply = Completion | Heartbeat
