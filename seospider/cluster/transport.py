"""The Redis transport: message queues, and the registry in which workers find a crawl.

Every call blocks, so the event loop makes them from a thread. Every key expires, so a crawl that
dies leaves nothing behind.
"""

import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
from redis import Redis, RedisError, ResponseError
from scrapy import Spider
from scrapy.settings import BaseSettings
from scrapy_redis import connection
from scrapy_redis.queue import FifoQueue

from seospider.cluster.messages import Announcement, WorkerConfig
from seospider.core.errors import InputError, SeospiderError

logger = logging.getLogger(__name__)
_T = TypeVar("_T")

ANNOUNCEMENT_LIFETIME, KEY_LIFETIME = 10, 300  # seconds
_CRAWLS = "seospider:crawls"
_BATCH = 16  # messages taken at once


class ClusterError(SeospiderError):
    """Redis, or the other end, cannot be worked with."""


def connect(settings: BaseSettings) -> Redis:
    """Make a Redis client. Errors do not quote REDIS_URL, since it may hold a password."""
    url = str(settings["REDIS_URL"] or "")
    try:
        if not url or ("@" in url and "@" not in urlsplit(url).netloc):
            raise ValueError
        server: Redis = connection.from_settings(settings)
    except (TypeError, ValueError):
        raise InputError(
            "REDIS_URL must look like redis://:password@host:6379/0, or rediss://… for TLS. "
            "Write a / # or ? in the password as %2F, %23 or %3F."
        ) from None
    return server


def check(server: Redis) -> None:
    try:
        server.ping()
        with suppress(ResponseError):  # an ACL may forbid INFO
            if server.info("cluster").get("cluster_enabled"):
                raise ClusterError(
                    "REDIS_URL names a node of a Redis Cluster, which seospider cannot use. "
                    "Point it at a single Redis server, started without cluster-enabled."
                )
    except RedisError as error:
        raise ClusterError(f"Cannot use Redis: {error} Check REDIS_URL.") from None


def _decode(encoded: object, kind: type[_T]) -> _T | None:
    try:
        return msgspec.json.decode(encoded, type=kind) if isinstance(encoded, bytes) else None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        logger.error("Skipped a malformed message from Redis: %a", str(error)[:200])
        return None


class Mailbox(FifoQueue):  # type: ignore[misc]
    """A scrapy-redis queue that carries JSON, since its default of pickle could run code."""

    def __init__(self, server: Redis, spider: Spider, crawl: str, owner: str) -> None:
        super().__init__(server, spider, f"seospider:{crawl}:mail:{owner}")

    def post(self, messages: Iterable[bytes]) -> None:
        self.server.pipeline().lpush(self.key, *messages).expire(self.key, KEY_LIFETIME).execute()

    def collect(self, kind: Any, seconds: float) -> list[Any]:
        """The oldest messages, waiting up to `seconds` for the first."""
        encoded = self.server.rpop(self.key, _BATCH)
        if not encoded and (first := self.server.brpop(self.key, max(seconds, 0.01))):
            encoded = [first[1]]
        return [message for one in encoded or () if (message := _decode(one, kind))]


class Registry:
    """Where the running crawls announce themselves."""

    def __init__(self, server: Redis) -> None:
        self._server = server

    def announce(self, crawl: str, announcement: Announcement, config: bytes) -> None:
        key = f"seospider:{crawl}:briefing:{announcement.config}"
        if not self._server.expire(key, ANNOUNCEMENT_LIFETIME):
            self._server.set(key, config, ex=ANNOUNCEMENT_LIFETIME)
        steps = self._server.pipeline()
        steps.set(
            f"seospider:{crawl}:notice", msgspec.json.encode(announcement), ex=ANNOUNCEMENT_LIFETIME
        )
        steps.sadd(_CRAWLS, crawl)
        steps.expire(_CRAWLS, KEY_LIFETIME)
        steps.execute()

    def withdraw(self, crawl: str) -> None:
        self._server.srem(_CRAWLS, crawl)
        self._server.delete(f"seospider:{crawl}:notice")

    def announcements(self) -> dict[str, Announcement]:
        crawls = sorted(map(os.fsdecode, self._server.smembers(_CRAWLS)))
        read = (_decode(self._server.get(f"seospider:{c}:notice"), Announcement) for c in crawls)
        return {
            crawl: announcement
            for crawl, announcement in zip(crawls, read, strict=True)
            if announcement
        }

    def config(self, crawl: str, announcement: Announcement) -> WorkerConfig | None:
        return _decode(
            self._server.get(f"seospider:{crawl}:briefing:{announcement.config}"), WorkerConfig
        )
