"""Whether a known URL is queued, and at what priority. Every URL is queued through here."""

from collections.abc import Callable, Iterable

from seospider.core.site_config import FETCH_SETTINGS, SiteConfig
from seospider.core.text import fingerprint
from seospider.core.urls import key, site_of
from seospider.frontier import traps
from seospider.frontier.budgets import Budgets
from seospider.frontier.order import priority
from seospider.frontier.policy import Policy
from seospider.frontier.scope import Scope
from seospider.frontier.topic import TUNNEL
from seospider.store import Store
from seospider.store.seeds import Seed
from seospider.store.states import READ, Reason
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
        Reason.NOT_A_PAGE,
        Reason.DROPPED,
    }
)
# Known, but not by a link that may be followed.
UNLINKED_TO = frozenset({Reason.NOFOLLOW, Reason.BEHIND_A_FORM})
UNFETCHED = BY_RULE | UNLINKED_TO
# What a site may answer to a request that lacks its headers.
_CLOSED = (Reason.LOGIN, Reason.CAPTCHA, Reason.JAVASCRIPT, Reason.FAILED, Reason.GONE)


class Admission:
    """Call its methods inside a transaction. `on_queued` hears of each site that gains work."""

    def __init__(self, store: Store, policy: Policy, on_queued: Callable[[str], None]) -> None:
        self._store, self.policy, self.on_queued = store, policy, on_queued
        self.scope = Scope()  # of this crawl's seeds
        self.remembered = Scope(store.seeds.all())
        self.budgets = Budgets(store, policy, (self.scope, self.remembered), on_queued)
        self._typed: dict[str, Seed] = {}

    def load_seeds(self, more: Iterable[Seed] = ()) -> None:
        """Rebuild `scope` and `remembered`, adding `more` to this crawl's seeds."""
        store = self._store
        self._typed |= {seed.url: seed for seed in more}
        ours = (s for s in self._typed.values() if not store.sites.is_dropped(site_of(s.url)))
        self.scope.reset(store.seeds.with_redirects(ours))
        self.remembered.reset(store.seeds.all())
        self.budgets.forget()

    def adopt(self, seed: Seed) -> None:
        """Take in an address that a seed of this crawl redirects to."""
        self.scope.add(seed)
        if key(seed.redirected_from or seed.url) in self.remembered.seeds:
            self.remembered.add(seed)

    def admits(self, url: str) -> bool:
        return self.refusal(url, 0) is None

    def refusal(self, url: str, depth: int) -> Reason | None:
        """Why no seed wants the URL, be it a seed of this crawl or a remembered one."""
        reason = self.remembered.judge(url, depth)
        wanted = reason is Reason.NEW or self.scope.judge(url, depth) is Reason.NEW
        return None if wanted else reason

    def reads_feeds(self, site: str) -> bool:
        """Whether the site's feeds are read. `max_depth` rules it out: entries have no depth."""
        rules = self.remembered.rules_for(site) or self.scope.rules_for(site)
        return any(r.max_depth is None for r in rules) and not self.budgets.of(site).dropped

    def config_for(self, url: str) -> SiteConfig:
        """The URL's site config. The seeds, or else past fetches, say if it is https only."""
        configs, site = self.policy.site_configs, site_of(url)
        if not (config := configs.for_url(url)).headers:
            return config
        seeded = self.scope.origins | self.remembered.origins
        https_only = f"https://{site}" in seeded or (
            f"http://{site}" not in seeded and self._store.urls.has_fetched(f"https://{site}")
        )
        return configs.for_url(url, https_only=https_only)

    def scope_for(self, site: str) -> Scope:
        """The scope that judges the site's URLs.

        A link into another remembered site waits for that site's next crawl.
        """
        if self.scope.own_rules(site) or not self.remembered.own_rules(site):
            return self.scope if self.scope.rules_for(site) else self.remembered
        return self.remembered

    def judge(self, url: Url) -> Reason:
        """NEW if the URL may be queued, or else why not."""
        site = site_of(url.url)
        scope = self.scope_for(site)
        if url.url in scope.seeds:
            return Reason.NEW
        if self._store.removals.covers(url.url):
            return Reason.REMOVED
        if (reason := scope.judge(url.url, url.depth)) is not Reason.NEW:
            return reason
        if (budget := self.budgets.of(site)).dropped:
            return Reason.DROPPED
        if url.off_topic_hops > TUNNEL and scope.topic_for(site):
            return Reason.OFF_TOPIC
        if self.is_trap(url):
            return Reason.TRAP
        return Reason.NEW if budget.room > 0 else Reason.OVER_BUDGET

    def is_trap(self, url: Url) -> bool:
        if url.family is None:
            return False
        site = site_of(url.url)
        streak = self._store.novelty.streak(site, url.family)
        return traps.is_closed(streak, self._store.sites.record(site).wasted)

    def place(self, urls: Iterable[Url]) -> None:
        """Save these URLs with their priorities. The rules decide the state of unfetched ones."""
        rows = []
        for url in urls:
            site = site_of(url.url)
            reason = self.judge(url) if url.reason in BY_RULE else url.reason
            if reason is Reason.NEW:
                self.on_queued(site)
            rank = priority(url.url, url.cash, url.depth, self.budgets.of(site).mix)
            rows.append((url, reason, rank))
        self._store.urls.place(rows)

    def review(self, site: str) -> bool:
        """Reconsider the site if anything that its URLs were judged under has changed."""
        policy, scope = self.policy, self.scope
        terms = (
            sorted(map(repr, scope.rules_for(site))),
            [scope.permit(f"{scheme}://{site}/") for scheme in ("http", "https")],
            (policy.allowed_networks, policy.obey_robots, policy.renders),
            (policy.site_weights, policy.site_budgets),
            [[*policy.site_configs.given(name, site)] for name in FETCH_SETTINGS],
        )
        if changed := self._store.sites.agree(site, str(fingerprint(repr(terms)))):
            self.reconsider(site)
            self._follow_config(site)
        return changed

    def _follow_config(self, site: str) -> None:
        """Queue the URLs that would now be fetched in another way, or may now open."""
        store = self._store
        lists = store.pages.lists(site) if self.policy.renders else {}
        for url in store.urls.of_site(site, [*READ, *_CLOSED, Reason.REDIRECT, Reason.UNREADABLE]):
            mode = self.config_for(url.address).mode
            unrendered = url.id in lists and lists[url.id].trouble
            stale = mode != url.mode or (mode and url.reason in _CLOSED) or unrendered
            if stale and not url.is_history:
                store.urls.set_state(url.id, Reason.NEW)
                self.on_queued(site)

    def reconsider(self, site: str) -> None:
        """Judge the site's unfetched URLs again, under this crawl's rules."""
        self.budgets.refresh(site)
        topic = " ".join(self.scope.topic_for(site))
        reasons = [*BY_RULE, Reason.PRIVATE_ADDRESS, Reason.ROBOTS, Reason.IRRELEVANT]
        urls = self._store.urls.of_site(site, reasons + [Reason.JAVASCRIPT] * self.policy.renders)
        self.place(
            url._replace(reason=Reason.NEW)
            for url in urls
            if url.reason is not Reason.IRRELEVANT or url.detail != topic
        )
