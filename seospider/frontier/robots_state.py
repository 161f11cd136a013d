"""One origin's robots state. No page is fetched until its robots.txt is known and fresh."""

from dataclasses import dataclass, field

from seospider.core.fetching import Failure, FetchResult
from seospider.core.urls import absolute
from seospider.frontier.robots import MAX_ROBOTS_BYTES, Robots, is_robots_file, parse_robots
from seospider.store.sites import RobotsFile

ROBOTS_LIFETIME = 20 * 3600  # seconds; RFC 9309, 2.4, allows up to 24 hours
UNSURE_LIFETIME = 3600  # seconds, after a response that a site may give by mistake
LAST_GOOD_LIFETIME = 30 * 86400  # seconds; RFC 9309, 2.3.1.4
MAX_REDIRECTS = 5  # RFC 9309, 2.3.1.2
RETRY_PAUSES = (1, 3, 600, 3600)  # seconds: two quick retries, then long pauses
GIVE_UP = 3  # the failure after which the pauses are long


@dataclass(slots=True)
class RobotsState:
    origin: str
    robots: Robots = field(default_factory=Robots)
    expires: float = 0.0
    retry_at: float = 0.0
    trouble: str = ""  # why robots.txt could not be had
    refusal: str = ""  # why its address may not be fetched, if it is private
    _redirects: tuple[str, ...] = ()
    failures: int = 0  # in a row
    file: RobotsFile | None = None

    def load(self, file: RobotsFile) -> None:
        self.robots = parse_robots(file.body, self.origin)
        self.file, self.expires = file, file.expires

    def has_given_up(self, now: float) -> bool:
        return self.retry_at > now and self.failures >= GIVE_UP

    def next_address(self) -> str:
        return self._redirects[-1] if self._redirects else f"{self.origin}/robots.txt"

    def observe(self, result: FetchResult, now: float) -> RobotsFile | None:
        """Take in the response to `next_address`. Returns the file, once there is one."""
        response, redirects = result.response, self._redirects
        self._redirects = ()
        if result.failure is Failure.PRIVATE_ADDRESS and not redirects:
            self.refusal = result.detail
            return None
        if result.failure or response.status >= 500 or response.status == 429:
            self.trouble = result.detail or f"HTTP {response.status}"
            self.retry_at = now + RETRY_PAUSES[min(self.failures, len(RETRY_PAUSES) - 1)]
            self.failures += 1
            return None
        moved = (
            response.status in range(300, 400)
            and response.location
            and len(redirects) < MAX_REDIRECTS
        )
        if moved and (target := absolute(response.location, result.task.address)):
            self._redirects = (*redirects, target)
            return None
        file = self._file_from(result, now)
        self.trouble, self.failures = "", 0
        self.load(file)
        return file

    def last_good(self, now: float) -> RobotsFile:
        """The file that is in force, to be asked for again soon."""
        return (self.file or RobotsFile(b"", now, 0))._replace(expires=now + UNSURE_LIFETIME)

    def _file_from(self, result: FetchResult, now: float) -> RobotsFile:
        response, last = result.response, self.file
        body = response.body[:MAX_ROBOTS_BYTES]
        is_file = response.status < 300 and is_robots_file(body, self.origin)
        if is_file and body.strip():
            return RobotsFile(body, now, now + ROBOTS_LIFETIME)
        if not (last and last.body):
            return RobotsFile(b"", now, now + ROBOTS_LIFETIME)
        deleted = response.status in (404, 410) and result.task.address.endswith("/robots.txt")
        if is_file or deleted or now - last.fetched_at > LAST_GOOD_LIFETIME:
            return RobotsFile(b"", now, now + UNSURE_LIFETIME)
        # A refusal, a captcha or a notice says nothing about the rules.
        return self.last_good(now)
