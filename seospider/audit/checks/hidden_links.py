"""Hidden links to other domains (暗链), the usual trace of a break-in.

Honest pages hide links too, in tabs, menus and answers, and markup cannot tell them apart. So every
one is a finding, and how grave it is follows from its destination and the links that stand with it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice

from seospider.audit.checks.emptiness import substance
from seospider.audit.findings import Fact, Finding, FindingKind, Severity, Verdict, Well, fact
from seospider.audit.reading import Subject, tags_of
from seospider.audit.survey import Survey
from seospider.audit.tags import HiddenLink
from seospider.core.domains import domain_of
from seospider.core.errors import InputError
from seospider.core.urls import path_of, site_of, typed_address
from seospider.pipelines.extract.html.planted import advertises, is_official
from seospider.pipelines.extract.sandbox import Sandbox

CROWD = 8  # unknown domains in one block; link sellers put in about thirty, and honest menus a few
HEADLINE = 14  # Chinese characters' worth in one phrase, from which a link may be a news item
NEW_FOR = 30 * 86400  # seconds
WITNESSES = 10  # pages that are read to find a domain in plain view


def known_domains(given: object) -> set[str]:
    if isinstance(given, list):
        with suppress(InputError):
            return {domain_of(site_of(typed_address(str(one).lstrip("*.")))) for one in given}
    raise InputError(f'KNOWN_DOMAINS must be a list like ["example.com"], not {given!r}.')


class HiddenLinks:
    def __init__(self, survey: Survey, sandbox: Sandbox) -> None:
        self._survey, self._sandbox = survey, sandbox
        self.known = known_domains(survey.settings["KNOWN_DOMAINS"])
        self._is_in_plain_view = cache(self._look_in_plain_view)

    def check(self, subject: Subject) -> Iterator[Verdict]:
        if not (tags := subject.tags):
            return
        links = [one for one in tags.hidden_links if not self._survey.is_ours(one.url)]
        blocks, worst = defaultdict[int, set[str]](set), dict[str, Finding]()
        for link in links:
            if advertises(link.text) or (_is_a_keyword(link) and not self._is_familiar(link)):
                blocks[link.block].add(link.domain)
        for link in (link for link in links if link.domain not in self.known):
            finding = self._finding(subject, link, len(blocks[link.block]))
            worst[link.domain] = min(worst.get(link.domain, finding), finding, key=_urgency)
        yield from worst.values()

        def may_still_be_there(earlier: Finding) -> bool:
            hidden = {link.domain for link in tags.hidden_links}
            is_shown = earlier.subject in tags.shown_domains - hidden and not tags.lacks_sheets
            # One with no subject is about prose, and "" is in every text.
            return not is_shown and earlier.subject in self._survey.source_of(subject.url).lower()

        yield Well(FindingKind.HIDDEN_TEXT, subject.url.url, may_still_be_there)

    def _finding(self, subject: Subject, link: HiddenLink, strangers: int) -> Finding:
        is_keyword, is_advert, signs = _is_a_keyword(link), advertises(link.text), list[Fact]()
        if (is_strange := not self._is_familiar(link)) or is_advert:
            signs += [fact("crowd", strangers)] * (strangers >= CROWD and not link.can_be_opened)
            signs += [fact("concealed")] * link.is_concealed
        # A government's own menu may well name a trade that it regulates, such as small loans.
        is_grave = bool(signs) or (is_advert and is_keyword and not is_official(site_of(link.url)))
        signs += [fact("new")] * (is_strange and self._is_new(subject, link))
        is_doubtful = signs or is_advert or (is_keyword and is_strange)
        what = fact("link", link.text, link.url) if link.text else fact("wordless", link.url)
        return Finding(
            FindingKind.HIDDEN_TEXT,
            subject.url.url,
            (what, *[fact("trade")] * is_advert, *signs),
            subject=link.domain,
            grade=Severity.HIGH if is_grave else Severity.MEDIUM if is_doubtful else Severity.LOW,
        )

    def _is_familiar(self, link: HiddenLink) -> bool:
        is_listed = link.domain in self.known or is_official(site_of(link.url))
        return is_listed or self._is_in_plain_view(link.domain)

    def _look_in_plain_view(self, domain: str) -> bool:
        """On any site of the folder. A link that a sheet we lack may hide has to count as seen."""
        survey = self._survey
        sites = [
            site for site in survey.store.sites.containing(domain) if domain_of(site) == domain
        ]
        pages = map(
            survey.by_id, islice(survey.store.links.one_page_of_each_chunk(sites), WITNESSES)
        )
        read = (tags_of(survey, self._sandbox, page) for page in pages)
        return any(tags and domain in tags.shown_domains for tags in read)

    def _is_new(self, subject: Subject, link: HiddenLink) -> bool:
        """The page was fetched before anything linked there, which was not long ago."""
        target = self._survey.get(link.url)
        visits = self._survey.store.schedule.get(subject.url.id)
        if not (target and visits and visits.history):
            return False
        earliest = max(visits.history[0].at, (subject.url.fetched_at or 0) - NEW_FOR)
        return target.first_seen > earliest


def _is_a_keyword(link: HiddenLink) -> bool:
    """As opposed to a headline, which is one long phrase and leads to an article."""
    longest = max(map(substance, re.split(r"[_|-]", link.text)))
    return bool(link.text) and (longest < HEADLINE or path_of(link.url) == "/")


def _urgency(finding: Finding) -> tuple[int, int]:
    return finding.group.urgency
