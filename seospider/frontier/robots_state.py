"""One origin's robots state. No page is fetched until its robots.txt is known and fresh."""

from dataclasses import dataclass, field

from seospider.core.cookies import CookieJar
from seospider.core.fetching import CUT_SHORT, Failure, FetchResult, Purpose, Task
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
    _cookies: CookieJar = field(default_factory=CookieJar)  # those set by these redirects
    _truncated: bytes | None = None  # the last body, if it may lack its end
    failures: int = 0  # in a row
    file: RobotsFile | None = None

    def load(self, file: RobotsFile) -> None:
        self.robots = parse_robots(file.body, self.origin)
        self.file, self.expires = file, file.expires

    def has_given_up(self, now: float) -> bool:
        return self.retry_at > now and self.failures >= GIVE_UP

    def next_task(self) -> Task:
        address = self._redirects[-1] if self._redirects else f"{self.origin}/robots.txt"
        return Task(Purpose.ROBOTS, self.origin, address, cookies=self._cookies.header_for(address))

    def observe(self, result: FetchResult, now: float) -> RobotsFile | None:
        """Take in the response to `next_task`. Returns the file, once there is one."""
        response, redirects, cookies = result.response, self._redirects, self._cookies
        # A wrong Content-Length gives the same bytes twice. A broken connection seldom does.
        in_doubt = response.truncated and response.body != self._truncated
        self._redirects, self._cookies = (), CookieJar()
        self._truncated = response.body if response.truncated else None
        if result.failure is Failure.PRIVATE_ADDRESS and not redirects:
            self.refusal = result.detail
            return None
        if result.failure or response.status >= 500 or response.status == 429:
            self._fail(result.detail or f"HTTP {response.status}", now)
            return None
        address, moved = result.task.address, 300 <= response.status < 400 and response.location
        target = address if in_doubt else moved and absolute(response.location, address)
        if target and len(redirects) < MAX_REDIRECTS:
            cookies.take(address, response.set_cookies)
            self._redirects, self._cookies = (*redirects, target), cookies
            return None
        if in_doubt:
            self._fail(CUT_SHORT, now)
            return None
        file = self._file_from(result, now)
        self.trouble, self.failures = "", 0
        self.load(file)
        return file

    def _fail(self, trouble: str, now: float) -> None:
        self.trouble = trouble
        self.retry_at = now + RETRY_PAUSES[min(self.failures, len(RETRY_PAUSES) - 1)]
        self.failures += 1

    def last_good(self, now: float) -> RobotsFile:
        """The file that is in force, to be asked for again soon."""
        return (self.file or RobotsFile(b"", now, 0))._replace(expires=now + UNSURE_LIFETIME)

    def _file_from(self, result: FetchResult, now: float) -> RobotsFile:
        response, last = result.response, self.file
        body = response.body[:MAX_ROBOTS_BYTES]
        is_part = response.truncated and last and last.body != body and last.body.startswith(body)
        is_file = response.status < 300 and not is_part and is_robots_file(body, self.origin)
        if is_file and body.strip():
            return RobotsFile(body, now, now + ROBOTS_LIFETIME)
        if not (last and last.body):
            return RobotsFile(b"", now, now + ROBOTS_LIFETIME)
        deleted = response.status in (404, 410) and result.task.address.endswith("/robots.txt")
        if is_file or deleted or now - last.fetched_at > LAST_GOOD_LIFETIME:
            return RobotsFile(b"", now, now + UNSURE_LIFETIME)
        # A refusal, a captcha, a notice or a part of the last file says nothing about the rules.
        return self.last_good(now)
