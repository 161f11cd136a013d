"""Telling a page that has gone from a site that is temporarily failing.

One 404 on a working site means that the page was deleted. The same 404 on every page means that the
site is broken, and so does one notice, one redirect or one block page. So a response that
contradicts the store is only a *pending change*, and the stored page is kept. Then *canaries* are
fetched: pages that we know. If one responds as it used to, the site works, and each page with a
pending change is fetched once more. The same response again confirms the change. If no canary
works, the site is in an *outage*, and is left alone until the next run.

A run of errors, or of one page at many new addresses, sends out canaries too. That is how a
firewall's block is noticed in a first crawl.
"""

from collections import Counter, deque
from dataclasses import dataclass, field
from typing import NamedTuple

from seospider.ingest.outages.summary import Kind, Summary, summary_of_redirect

DAY = 86400
OUTAGE_LIMIT = 30 * DAY  # a site's pages are kept this long: more than any holiday
FAILURE_LIMIT = 5 * DAY  # and one failing page of a working site, this long
# Bad responses in a row that trigger canaries. Each false alarm doubles it, to `LONGEST_STREAK`.
STREAK, NOT_FOUND_STREAK, LONGEST_STREAK = 3, 20, 200
# If this many responses are alike, and they are this share of all, the site counts as broken even
# if its canaries work.
MASS_COUNT, MASS_SHARE = 10, 0.8
REVIEW_AFTER = 50  # responses for which a change stays pending while its site is still busy
_GROUPS_KEPT = 8  # more than the requests in flight that can come between two alike responses


@dataclass(slots=True, eq=False)
class Group:
    """Responses that are alike."""

    summary: Summary
    urls: set[str] = field(default_factory=set)
    new: set[str] = field(default_factory=set)  # URLs first fetched since the last good canary
    is_move: bool = False  # redirects, of which one was seen to end at the page that it replaced


class PendingChange(NamedTuple):
    group: Group
    since: float
    at_stake: bool  # accepting it would lose a page or its links
    delisted: bool  # the page has lost a link too: see `recrawl/delisting.py`


class Health:
    """What one site's responses have shown in this run."""

    def __init__(self) -> None:
        self.pending: dict[str, PendingChange] = {}
        self.unchecked = False  # no article has worked since the latest pending change
        self.articles_work = False
        self.lists_read = False  # whether the pages that link to the pending ones were refetched
        self._confirming: dict[str, Group] = {}
        self._groups: deque[Group] = deque(maxlen=_GROUPS_KEPT)
        self._streak: dict[str, Group] = {}
        self._alarms: Counter[bool] = Counter()  # false alarms, by whether they were about 404s
        self._good: deque[tuple[str, Summary]] = deque(maxlen=_GROUPS_KEPT)
        self._good_urls: set[str] = set()
        self._since_review = 0

    def group(self, url: str, summary: Summary) -> Group:
        """Put a response with those that it is like."""
        group = next(
            (group for group in self._groups if group.summary.is_like(summary)), Group(summary)
        )
        if group in self._groups:
            self._groups.remove(group)
        self._groups.appendleft(group)
        group.urls.add(url)
        return group

    def is_suspect(self, summary: Summary) -> bool:
        """Whether this is what other addresses are giving in place of their pages."""
        return any(group.summary.is_like(summary) for group in set(self._streak.values()))

    def note_good(self, url: str, summary: Summary, *, is_article: bool) -> None:
        """A page that we hold has responded as it used to."""
        self.pending.pop(url, None)
        self._confirming.pop(url, None)
        self._since_review += bool(self.pending)
        if not self.is_suspect(summary):
            self._good_urls.add(url)
            if is_article:
                self._good.appendleft((url, summary))
                self._streak.clear()
                self.unchecked, self.articles_work = False, True

    def is_suspect_target(self, address: str) -> bool:
        """Whether other addresses are redirecting here in place of giving their pages."""
        return self.is_suspect(summary_of_redirect(address))

    def note_new(self, url: str, summary: Summary) -> Group:
        """A URL has been fetched for the first time."""
        group = self.group(url, summary)
        group.new.add(url)
        self._since_review += bool(self.pending)
        if summary.is_error or len(group.urls) > 1:
            self._streak[url] = group
        elif not self.is_suspect_target(url):
            self._streak.clear()
            if summary.kind is Kind.PAGE:
                self._good.appendleft((url, summary))
        return group

    def confirms(self, url: str, summary: Summary) -> bool:
        """Whether this is the refetch of a page with a pending change, and confirms the change."""
        first = self._confirming.get(url)
        if first is None or first.summary.kind is not summary.kind:
            return False
        # A page that differs at every fetch still confirms, unless other URLs give the same page.
        if first.summary.is_like(summary) or not (
            summary.is_error or len(self.group(url, summary).urls) > 1
        ):
            del self._confirming[url]
            return True
        return False

    def add_pending(
        self, url: str, summary: Summary, since: float, *, at_stake: bool, delisted: bool = False
    ) -> None:
        self._streak[url] = group = self.group(url, summary)
        if not self._confirming.pop(url, None):  # at most two fetches of a page in one run
            self.pending[url] = PendingChange(group, since, at_stake, delisted)
            self.unchecked, self._since_review = True, self._since_review + 1

    def needs_canaries(self, *, idle: bool) -> bool:
        """`idle` means that the site has nothing else to fetch."""
        not_found = sum(group.summary.kind is Kind.NOT_FOUND for group in self._streak.values())
        others = len(self._streak) - not_found
        if idle:
            return self.unchecked or others > 1
        return not_found >= self._patience(not_found=True) or others >= self._patience(
            not_found=False
        )

    def _patience(self, *, not_found: bool) -> int:
        first = NOT_FOUND_STREAK if not_found else STREAK
        return min(first << self._alarms[not_found], LONGEST_STREAK)

    def latest_good(self) -> str | None:
        good = (url for url, summary in self._good if not self.is_suspect(summary))
        return next((url for url in good if not self.is_suspect_target(url)), None)

    def blocks_new_pages(self, group: Group) -> bool:
        return group.summary.kind is not Kind.NOT_FOUND and not group.new.isdisjoint(self._streak)

    def note_working(self, *, articles_work: bool) -> None:
        """The canaries found no outage."""
        if latest := next(reversed(self._streak.values()), None):
            self._alarms[latest.summary.kind is Kind.NOT_FOUND] += 1
        self._streak.clear()
        for group in self._groups:
            group.new.clear()
        self.unchecked, self.articles_work = False, articles_work

    def first_fetches_to_undo(self) -> set[str]:
        """The URLs that were first fetched during the outage, and so must be fetched again."""
        if len(self._streak) < 2:  # one URL that always fails must use up its tries
            return set()
        groups = set(self._streak.values())
        not_found = (
            g.new & self._streak.keys() for g in groups if g.summary.kind is Kind.NOT_FOUND
        )
        return set().union(
            *not_found, *(g.new for g in groups if g.summary.kind is not Kind.NOT_FOUND)
        )

    def take_credible(self, now: float, *, idle: bool) -> list[str]:
        """The URLs whose pending change is now plausible enough to be confirmed by a refetch."""
        if self.unchecked or not (idle or self._since_review >= REVIEW_AFTER):
            return []
        self._since_review = 0
        credible = [url for url, change in self.pending.items() if self._is_credible(change, now)]
        self._confirming |= {url: self.pending.pop(url).group for url in credible}
        return credible

    def _is_credible(self, change: PendingChange, now: float) -> bool:
        group, age = change.group, now - change.since
        alike = 1 if group.is_move else len(group.urls)
        if age >= OUTAGE_LIMIT or (group.summary.is_error and not change.at_stake):
            return True
        good = len(self._good_urls) if self.articles_work else 0
        is_mass = alike >= MASS_COUNT and alike > MASS_SHARE * (alike + good)
        if change.delisted:
            # These were asked for because they seemed deleted, so their share of the responses
            # means nothing. Only an article that works tells a deleted batch from a broken site.
            in_doubt = is_mass or (alike >= STREAK and age < FAILURE_LIMIT)
            is_mass = in_doubt and not self.articles_work
        if is_mass:
            return False
        if group.summary.kind is Kind.FAILED or (alike > 1 and group.summary.sounds_like_outage):
            return self.articles_work and age >= FAILURE_LIMIT
        # A site may send its few deleted pages to one address or one notice, and empty its lists.
        is_empty = not group.summary.phrases
        return group.summary.is_error or is_empty or alike == 1 or self.articles_work
