"""From a request to what the index is asked: its query read, expanded and planned."""

from collections import defaultdict
from datetime import date
from typing import NamedTuple

from msgspec import structs

from seospider.core.personal_data import Mask
from seospider.core.site_config import SiteConfigs, specificity
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.backend import IndexReader
from seospider.index.query.conditions import EVERYTHING, NOTHING, Among, Condition, all_of, any_of
from seospider.index.query.filters import filters_of, visible_to
from seospider.index.query.plan import Boosts, Plan, plan_query
from seospider.index.query.request import Request
from seospider.index.query.syntax import Query, parse
from seospider.index.query.terms import terms_of
from seospider.search.coverage import Coverage
from seospider.search.intent import Intent, Interpreter
from seospider.search.masking import asks_for_a_number, with_sealed_numbers
from seospider.search.pins import Pins


class Planned(NamedTuple):
    request: Request
    query: Query  # with the subject as its loose text
    intent: Intent
    coverage: Coverage
    filters: dict[str, Condition]
    plan: Plan  # without the filters, so that choosing one does not change what counts as a hit
    in_unit: Plan | None  # for the subject alone, on the site of the unit that the query names

    @property
    def hits(self) -> Condition:
        return all_of(self.plan.condition, *self.filters.values())


class Planner:
    def __init__(
        self,
        reader: IndexReader,
        lexicon: Lexicon,
        pins: Pins,
        configs: SiteConfigs,
        today: date,
        mask: Mask,
    ) -> None:
        self._reader, self._lexicon, self._mask = reader, lexicon, mask
        self._interpreter = Interpreter(reader, lexicon, pins, today)
        self._boosts = _boosts_of(configs)

    def plan(self, request: Request) -> Planned:
        query = parse(request.query)

        def rehearse() -> None:
            planned = self._plan(query, request)
            for plan in filter(None, (planned.plan, planned.in_unit)):
                self._reader.match(plan)

        self._reader.prepare(terms_of(query.text, self._lexicon), rehearse)
        return self._plan(query, request)

    def _plan(self, query: Query, request: Request) -> Planned:
        query, filters = with_sealed_numbers(query, self._mask, self._reader), filters_of(request)
        intent = self._interpreter.intent_of(query)
        query, coverage = (
            structs.replace(query, text=intent.subject),
            Coverage(self._reader, intent.wanted),
        )
        browsed = [any_of(intent.browsed, intent.titled, intent.invited)] if intent.browsed else []
        plan = plan_query(query, intent.lexicon, [EVERYTHING] if request.browses else browsed)
        asked = all_of(plan.condition, *filters.values())
        is_refused = asks_for_a_number(asked, self._mask) or self._mask.numbers_in(request.query)
        among = NOTHING if is_refused else all_of(plan.constraints, visible_to(request))
        plan = structs.replace(
            plan,
            constraints=all_of(among, coverage.enough(among)),
            invited=intent.invited,
            boosts=self._boosts,
        )
        in_unit = None
        if intent.unit and request.sort == "relevance":
            in_unit = plan_query(
                structs.replace(query, text=intent.subject_in_unit), intent.lexicon
            )
            in_unit = structs.replace(
                in_unit, constraints=all_of(among, intent.unit, *filters.values())
            )
        return Planned(request, query, intent, coverage, filters, plan, in_unit)


def _boosts_of(configs: SiteConfigs) -> Boosts:
    keys = defaultdict[tuple[object, float], set[str]](set)
    for key, boost in configs.given("boost"):
        keys[specificity(key), boost].add(key)
    return tuple((Among("own_keys", frozenset(alike)), boost) for (_, boost), alike in keys.items())
