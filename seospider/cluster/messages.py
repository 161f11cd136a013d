"""All that passes between a coordinator and its workers, as JSON."""

from dataclasses import dataclass
from typing import Annotated, Any

from msgspec import Meta, Struct

from seospider.core.fetching import FetchResult, Task
from seospider.index.analysis.words import UserWord

# The coordinator's settings that workers fetch and read by. None of them can name code to run.
SHARED_SETTINGS = (
    "ALLOWED_NETWORKS",
    "CONCURRENT_REQUESTS_PER_DOMAIN",
    "DEFAULT_REQUEST_HEADERS",
    "DOWNLOAD_DELAY",
    "DOWNLOAD_MAXSIZE",
    "DOWNLOAD_TIMEOUT",
    "READ_MEMORY_MB",
    "READ_TIMEOUT",
    "RENDER",
    "RENDER_TIMEOUT",
    "ROBOTSTXT_OBEY",
    "TLS_UNVERIFIED_HOSTS",
    "USER_AGENT",
)


@dataclass(frozen=True, slots=True)
class Announcement:
    """A running crawl's sign of life. Every version must be able to read `version` from it."""

    version: str
    config: int = 0  # a fingerprint
    workers: int = 0


@dataclass(frozen=True, slots=True)
class WorkerConfig:
    crawl: str
    settings: dict[str, Any]
    user_words: tuple[UserWord, ...]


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
    ping: str  # the last that it heard
    holding: frozenset[str]
    leaving: bool = False


Order = Lease | Ping
Reply = Completion | Heartbeat
