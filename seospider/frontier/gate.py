"""The gate of one origin: shut until its robots.txt is known, and again when that grows old."""

from dataclasses import dataclass, field

from seospider.frontier.robots import MAX_ROBOTS_BYTES, Robots, parse_robots
from seospider.pipelines.urls import absolute
from seospider.pipelines.visit import Failure, Visit
from seospider.store.sites import RobotsFile

ROBOTS_LIFETIME = 24 * 3600  # seconds; RFC 9309, 2.4
MAX_REDIRECTS = 5  # RFC 9309, 2.3.1.2
RETRY_PAUSES = (1, 3, 600, 3600)  # seconds: ride out a blip, then leave the site for a while


@dataclass(slots=True)
class Gate:
    origin: str
    robots: Robots = field(default_factory=Robots)
    expires: float = 0.0
    retry_at: float = 0.0
    trouble: str = ""  # why robots.txt could not be had
    refusal: str = ""  # why the address rule keeps us out
    _redirects: tuple[str, ...] = ()
    _failures: int = 0

    def load(self, file: RobotsFile) -> None:
        self.robots = parse_robots(file.body, self.origin)
        self.expires = file.fetched_at + ROBOTS_LIFETIME

    def next_address(self) -> str:
        return self._redirects[-1] if self._redirects else f"{self.origin}/robots.txt"

    def hear(self, visit: Visit, now: float) -> RobotsFile | None:
        """Take in an answer to `next_address`. Returns the file once that is settled."""
        answer, redirects = visit.answer, self._redirects
        self._redirects = ()
        if visit.failure is Failure.PRIVATE_ADDRESS and not redirects:
            self.refusal = visit.detail
            return None
        if visit.failure or answer.status >= 500 or answer.status == 429:
            self.trouble = visit.detail or f"HTTP {answer.status}"
            self.retry_at = now + RETRY_PAUSES[min(self._failures, len(RETRY_PAUSES) - 1)]
            self._failures += 1
            return None
        moved = (
            answer.status in range(300, 400) and answer.location and len(redirects) < MAX_REDIRECTS
        )
        if moved and (target := absolute(answer.location, visit.task.address)):
            self._redirects = (*redirects, target)
            return None
        # Any other answer means that there is no file, whatever its body says.
        file = RobotsFile(answer.body[:MAX_ROBOTS_BYTES] if answer.status < 300 else b"", now)
        self.trouble, self._failures = "", 0
        self.load(file)
        return file
