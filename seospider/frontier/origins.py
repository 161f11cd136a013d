"""A site's http and https origins: the robots.txt of each, and which of them can be reached."""

from enum import Enum, auto

from seospider.core.fetching import Failure, FetchResult, Task
from seospider.core.urls import host_of, origin_of
from seospider.frontier.admission import Admission
from seospider.frontier.policy import Policy
from seospider.frontier.politeness import LONGEST_PAUSE, Politeness
from seospider.frontier.robots_state import GIVE_UP, RobotsState
from seospider.store import Store
from seospider.store.sites import RobotsFile
from seospider.store.states import READ, Reason


class Https(Enum):
    """Whether https stands in for an http that does not respond."""

    UNTRIED = auto()
    WANTED = auto()
    UNAVAILABLE = auto()
    ONLY = auto()


class Origins:
    def __init__(
        self, site: str, store: Store, policy: Policy, admission: Admission, politeness: Politeness
    ) -> None:
        self.states: dict[str, RobotsState] = {}
        self.https = Https.UNTRIED
        # By origin, new robots.txt files that remove all its rules. A broken server's 404 does that
        # too, so they apply only once canaries have shown that the site works.
        self.lifted: dict[str, RobotsFile] = {}
        self._site, self._store, self._policy = site, store, policy
        self._admission, self._politeness = admission, politeness

    def __getitem__(self, origin: str) -> RobotsState:
        if origin not in self.states:
            self.states[origin] = state = RobotsState(origin)
            if self._policy.obey_robots and (file := self._store.sites.robots(origin)):
                state.load(file)
                self._respect_crawl_delay()
        return self.states[origin]

    def of(self, url: str) -> RobotsState:
        return self[origin_of(url)]

    def forget(self) -> None:
        self.states.clear()

    def expire(self) -> None:
        """Have each robots.txt read again before anything else is asked for."""
        self.lifted.clear()
        self._store.sites.expire_robots(self._site)
        for state in self.states.values():
            state.expires = 0

    def robots_task(self, state: RobotsState, now: float) -> Task | None:
        """The request for the origin's robots.txt, if that must be fetched first."""
        askable = not state.refusal and not state.has_given_up(now)
        if self._policy.obey_robots and state.expires <= now and askable:
            return state.next_task()
        return None

    def observe_robots(self, result: FetchResult, now: float) -> bool:
        """Take in a robots.txt response. False if it gave no file, as after a redirect."""
        state, politeness = self[result.task.subject], self._politeness
        rules_before, last_good = state.robots.rules, state.last_good(now)
        file = state.observe(result, now)
        self._consider_https(state, result)
        if file is None:
            return False
        if rules_before and not state.robots.rules:
            self.lifted[state.origin] = file
            state.load(file := last_good)
        self._store.sites.save_robots(state.origin, file)
        self._respect_crawl_delay()
        politeness.next_at = max(politeness.next_at, now + politeness.delay)
        if state.robots.rules != rules_before:
            self._apply_rules(state)
        return True

    def accept_lifted(self) -> None:
        while self.lifted:
            origin, file = self.lifted.popitem()
            self[origin].load(file)
            self._store.sites.save_robots(origin, file)
            self._respect_crawl_delay()
            self._apply_rules(self[origin])

    def _consider_https(self, state: RobotsState, result: FetchResult) -> None:
        """A site whose http does not respond may have gone over to https, or never had http."""
        if self.https is Https.WANTED and state.origin.startswith("https:"):
            self.https = Https.UNAVAILABLE if result.failure else Https.ONLY
            if not result.failure:
                self[f"http://{self._site}"].retry_at = 0
        elif self.https is Https.UNTRIED and state.origin == f"http://{host_of(self._site)}":
            persists = state.file is None or state.failures >= GIVE_UP
            if result.failure is Failure.UNREACHABLE and persists:
                self.https = Https.WANTED

    def _apply_rules(self, state: RobotsState) -> None:
        """Purge what the rules now forbid, and queue what they no longer do."""
        for url in self._store.urls.of_site(self._site, [Reason.ROBOTS, *READ, Reason.UNREADABLE]):
            if origin_of(url.url) != state.origin or url.is_history:
                continue
            if rule := state.robots.forbidding(url.url):
                self._store.reset(url, Reason.ROBOTS, rule)
            elif url.reason is Reason.ROBOTS:
                self._admission.place([url._replace(reason=Reason.NEW)])

    def _respect_crawl_delay(self) -> None:
        asked = max(state.robots.crawl_delay for state in self.states.values())
        self._politeness.delay = max(self._policy.delay, min(asked, LONGEST_PAUSE))

    def are_unreachable(self, now: float) -> bool:
        states = self.states.values()
        return all(s.trouble for s in states) and any(s.has_given_up(now) for s in states)

    @property
    def trouble(self) -> str:
        troubles = (state.trouble for state in self.states.values() if state.trouble)
        return next((f"robots.txt is unreachable: {trouble}" for trouble in troubles), "")
