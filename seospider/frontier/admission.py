"""Whether a known URL is queued, and how far up. Every way into the queue leads through here."""

from collections.abc import Callable, Iterable

from seospider.frontier import traps
from seospider.frontier.order import priority
from seospider.frontier.policy import Policy
from seospider.frontier.scope import Scope
from seospider.frontier.standings import Standings
from seospider.frontier.topic import TUNNEL
from seospider.index.text import fingerprint
from seospider.pipelines.urls import site_of
from seospider.store import Store
from seospider.store.states import Reason
from seospider.store.urls import Url

# The states that follow from the rules and the links alone, and so change when those do.
BY_RULE = frozenset(
    {
        Reason.NEW,
        Reason.OUT_OF_SCOPE,
        Reason.TOO_DEEP,
        Reason.OVER_BUDGET,
        Reason.OFF_TOPIC,
        Reason.TRAP,
    }
)
# Known, but not by a link that may be followed.
UNLINKED_TO = frozenset({Reason.NOFOLLOW, Reason.BEHIND_A_FORM})


class Admission:
    """Call its methods inside a transaction. `on_queued` hears of each site that gains work."""

    def __init__(
        self, store: Store, policy: Policy, scope: Scope, on_queued: Callable[[str], None]
    ) -> None:
        self._store, self._scope, self.on_queued = store, scope, on_queued
        self._policy = policy
        self._remembered = Scope(store.seeds.all())
        self.standings = Standings(store, policy, (scope, self._remembered), on_queued)

    def scope_for(self, site: str) -> Scope:
        """A link into another remembered site waits for that site's next crawl."""
        if self._scope.own_rules(site) or not self._remembered.own_rules(site):
            return self._scope if self._scope.rules_for(site) else self._remembered
        return self._remembered

    def judge(self, url: Url) -> Reason:
        """NEW if the URL may be queued, or else why not."""
        site = site_of(url.url)
        scope = self.scope_for(site)
        reason = scope.judge(url.url, url.depth)
        if reason is not Reason.NEW or url.url in scope.seeds:
            return reason
        if self.standings.of(site).dropped:
            return Reason.DROPPED
        if url.strayed > TUNNEL and scope.topic_for(site):
            return Reason.OFF_TOPIC
        if self.is_trap(url):
            return Reason.TRAP
        return Reason.NEW if self.standings.of(site).room > 0 else Reason.OVER_BUDGET

    def is_trap(self, url: Url) -> bool:
        if url.family is None:
            return False
        site = site_of(url.url)
        streak = self._store.novelty.streak(site, url.family)
        return traps.is_closed(streak, self._store.sites.record(site).wasted)

    def place(self, urls: Iterable[Url]) -> None:
        """Save the standing of unfetched URLs, new or known, and judge them by it."""
        rows = []
        for url in urls:
            site = site_of(url.url)
            reason = self.judge(url) if url.reason in BY_RULE else url.reason
            if reason is Reason.NEW:
                self.on_queued(site)
            rank = priority(url.url, url.value, url.depth, self.standings.of(site).mix)
            rows.append((url._replace(reason=reason), rank))
        self._store.urls.place(rows)

    def review(self, site: str) -> bool:
        """Reconsider the site if anything that its URLs were judged under has changed."""
        policy, scope = self._policy, self._scope
        terms = (
            sorted(map(repr, scope.rules_for(site))),
            [scope.permit(f"{scheme}://{site}/") for scheme in ("http", "https")],
            (policy.allowed_networks, policy.obey_robots, policy.renders),
            (policy.site_weights, policy.site_budgets),
        )
        if changed := self._store.sites.agree(site, str(fingerprint(repr(terms)))):
            self.reconsider(site)
        return changed

    def reconsider(self, site: str) -> None:
        """Judge the site's unfetched URLs again, under this crawl's rules."""
        self.standings.refresh(site)
        topic = " ".join(self._scope.topic_for(site))
        reasons = [*BY_RULE, Reason.PRIVATE_ADDRESS, Reason.ROBOTS, Reason.IRRELEVANT]
        urls = self._store.urls.of_site(site, reasons + [Reason.JAVASCRIPT] * self._policy.renders)
        self.place(
            url._replace(reason=Reason.NEW)
            for url in urls
            if url.reason is not Reason.IRRELEVANT or url.detail != topic
        )
