"""What a set of seeds lets the spider fetch."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile

from seospider.core.domains import domain_of
from seospider.core.fetching import Permit
from seospider.core.urls import host_of, is_ip_address, key, origin_of, site_of
from seospider.frontier.patterns import matches
from seospider.store.seeds import Reach, Rules, Seed
from seospider.store.states import Reason

_NOT_A_PAGE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|bmp|ico|svg|tiff?|psd|mp[34]|m4a|wav|wm[av]|ogg|avi|mov|flv|mkv|webm"
    r"|rmvb|swf|iso|exe|msi|dmg|apk|deb|rpm|css|js|woff2?|ttf|eot)$",
    re.IGNORECASE,
)

# Each set of rules, with the precedence and the order of the highest seed that has it.
_Places = dict[Rules, tuple[int, int]]


def _highest_first(*tables: _Places) -> tuple[Rules, ...]:
    entries = sorted((one for table in tables for one in table.items()), key=lambda one: one[1])
    return tuple(dict.fromkeys(rules for rules, _ in reversed(entries)))


def _bare(site: str) -> str:
    return host_of(site).rstrip(".").removeprefix("www.")


class Scope:
    """Seeds are added in the order in which they were given, which settles equal precedence."""

    def __init__(self, seeds: Iterable[Seed] = ()) -> None:
        self.reset(seeds)

    def reset(self, seeds: Iterable[Seed]) -> None:
        self.seeds: dict[str, Seed] = {}
        self._order: dict[str, int] = {}  # by typed seed
        self._by_host: defaultdict[str, _Places] = defaultdict(dict)
        self._by_domain: defaultdict[str, _Places] = defaultdict(dict)
        self._anywhere: _Places = {}
        self._web_rules: tuple[Rules, ...] = ()
        self._own_rules: dict[str, tuple[Rules, ...]] = {}
        self._vouching: defaultdict[str, set[str]] = defaultdict(set)
        self._typed_endpoints: set[str] = set()
        self.origins: set[str] = set()
        for seed in seeds:
            self.add(seed)

    def add(self, seed: Seed) -> None:
        site, rules = site_of(seed.url), seed.rules
        if seed.redirected_from is None or key(seed.url) not in self.seeds:
            self.seeds[key(seed.url)] = seed
        order = self._order.setdefault(seed.redirected_from or seed.url, len(self._order))
        self._own_rules.clear()
        self.origins.add(origin_of(seed.url))
        tables, place = [self._by_host[_bare(site)]], (seed.precedence, order)
        if rules.scope is not Reach.SITE:
            tables.append(self._by_domain[domain_of(site)])
        if rules.scope is Reach.WEB:
            tables.append(self._anywhere)
        for table in tables:
            table[rules] = max(place, table.get(rules, place))
        if rules.scope is Reach.WEB:
            self._web_rules = _highest_first(self._anywhere)
        if seed.redirected_from is None:  # a redirect inherits no exemption
            self._vouching[_bare(site)].add(host_of(site))
            if rules.scope is not Reach.SITE:
                self._vouching[f"*.{domain_of(site)}"].add(host_of(site))
            if is_ip_address(host_of(site)) or host_of(site) == "localhost":
                self._typed_endpoints.add(site)

    def own_rules(self, site: str) -> tuple[Rules, ...]:
        """The rules of the seeds whose site or domain holds `site`, by falling precedence."""
        if site not in self._own_rules:
            self._own_rules[site] = _highest_first(
                self._by_domain.get(domain_of(site), {}), self._by_host.get(_bare(site), {})
            )
        return self._own_rules[site]

    def rules_for(self, site: str) -> tuple[Rules, ...]:
        return self.own_rules(site) or self._web_rules

    def rules_to_inherit(self, site: str) -> Rules:
        """What a new seed on `site` starts with, so that it opens nothing that was kept out."""
        if own := self.own_rules(site):
            return own[0]
        return Rules(deny=self._web_rules[0].deny) if self._web_rules else Rules()

    def topic_for(self, site: str) -> tuple[str, ...]:
        """Empty unless every seed that covers the site has a topic."""
        topics = [rules.topic for rules in self.rules_for(site)]
        return tuple(sorted(set().union(*topics))) if all(topics) else ()

    def judge(self, url: str, depth: int) -> Reason:
        """NEW if the URL may be queued, or else why not."""
        if url in self.seeds:
            return Reason.NEW
        undenied = takewhile(
            lambda rules: not (rules.deny and matches(rules.deny, url)),
            self.rules_for(site_of(url)),
        )
        admitting = [rules for rules in undenied if not rules.allow or matches(rules.allow, url)]
        if not admitting:
            return Reason.OUT_OF_SCOPE
        if "?" not in url and _NOT_A_PAGE.search(url):
            return Reason.NOT_A_PAGE
        if all(rules.max_depth is not None and depth > rules.max_depth for rules in admitting):
            return Reason.TOO_DEEP
        return Reason.NEW

    def denies(self, url: str) -> bool:
        return any(one.deny and matches(one.deny, url) for one in self.own_rules(site_of(url))[:1])

    def permit(self, url: str) -> Permit:
        site = site_of(url)
        names = (_bare(site), f"*.{domain_of(site)}")
        return Permit(
            local=site in self._typed_endpoints,
            private_seeds=tuple(
                sorted({h for name in names for h in self._vouching.get(name, ())})
            ),
        )
