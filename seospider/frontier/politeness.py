"""Politeness: the delay and the concurrency for one site, adapted to how it responds."""

from dataclasses import dataclass

from seospider.core.fetching import Failure, FetchResult, HttpResponse, Purpose, http_date

LONGEST_PAUSE = 24 * 3600  # seconds; a site that asks for more is asked again after this
SLOW = 1.0  # seconds; a site that takes this long to respond gets one request at a time
STRAIN = 3  # responses this many times slower than the site's best mean that it is struggling
NOTICEABLE = 0.25  # seconds; quicker responses show no strain, whatever their ratio
SMOOTHING = 0.3  # the weight of the latest response in the running mean
GIVE_UP, DOWN_PAUSE = 5, 600  # after this many failures in a row, a site rests this many seconds
OVERLOADED = (429, 503)


@dataclass(slots=True)
class Politeness:
    delay: float  # seconds from one response to the next request
    concurrency: int  # requests at once, while there is no delay
    next_at: float = 0.0  # no request before this time; it is stored between runs
    down_until: float = 0.0  # our back-off from a failing site; it is not stored
    trouble: str = ""
    _failures: int = 0
    _typical: float | None = None
    _best: float = float("inf")

    def ready_at(self) -> float:
        return max(self.next_at, self.down_until)

    def slots(self) -> int:
        unhurried = self.delay or self._failures or self._strain() or (self._typical or 0) > SLOW
        return 1 if unhurried else self.concurrency

    def is_about_to_rest(self) -> bool:
        return self._failures == GIVE_UP - 1

    def start(self, now: float) -> None:
        self.next_at = now + self.delay

    def observe(self, result: FetchResult, now: float) -> None:
        response, pause = result.response, 0.0
        if response.status in (*OVERLOADED, 502, 504) or result.failure is Failure.UNREACHABLE:
            if now >= self.ready_at() - self.delay:  # requests sent together fail as one
                self._failures += 1
            back_off = min(2.0 ** min(self._failures - 1, 20), LONGEST_PAUSE)
            if response.status in OVERLOADED:
                pause = retry_after(response, now) or back_off
            else:
                self.down_until = now + back_off - 1
            self.trouble = result.detail or f"HTTP {response.status}"
            if self._failures >= GIVE_UP:
                self.down_until = now + max(back_off, DOWN_PAUSE)
        elif response.status:
            self._failures, self.trouble = 0, ""
            # A static robots.txt, a redirect or a 304 is quick on any site, and sets no standard.
            if result.task.purpose is Purpose.PAGE and response.status == 200:
                self._time(response.seconds)
            elif self._typical and self._strain():  # but enough of them show that it has recovered
                self._typical += SMOOTHING * min(response.seconds - self._typical, 0)
        self.next_at = max(self.next_at, now + max(pause, self.delay + self._strain()))

    def _time(self, seconds: float) -> None:
        typical = seconds if self._typical is None else self._typical
        self._typical = typical + SMOOTHING * (seconds - typical)
        self._best = min(self._best * 1.01, self._typical)  # slowly accept a new normal

    def _strain(self) -> float:
        """Extra delay for a site that is slowing down: its typical response time."""
        typical = self._typical or 0.0
        return typical if typical > max(NOTICEABLE, STRAIN * self._best) else 0.0


def retry_after(response: HttpResponse, now: float) -> float:
    """The seconds that Retry-After asks for, given as a number or as a date."""
    asked = response.retry_after.strip()
    seconds = float(asked) if asked.isdecimal() else (http_date(asked) or now) - now
    return float(min(max(seconds, 0), LONGEST_PAUSE))
