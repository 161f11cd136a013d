"""When to believe that a page has gone.

One 404 on a working site means that the page was deleted. The same 404 on every page means that
the site is broken, and so does one notice in place of them all. So an answer that would cost a
page its text is held until the site's other answers are in. What is not believed then is asked
again daily, and believed once it has lasted `CONFIRMED_AFTER`.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from seospider.freshness.changes import gist
from seospider.pipelines.visit import Visit

CONFIRMED_AFTER = 5 * 86400  # seconds: longer than a weekend with a holiday
FAILING_RUN = 5  # losses in a row, after which earlier good answers prove nothing
MASS_LOSS = (10, 0.8)  # this many, and this share of the answers: broken, whatever else works
MOST_HELD = 500
_CLOSED = re.compile(
    r"[维維][护護]|升[级級]|[暂暫][停时時]|[关關][闭閉]|maintenance|unavailable", re.IGNORECASE
)


class Loss(NamedTuple):
    visit: Visit
    sameness: object  # equal for answers that are the same: one notice, one redirect target
    is_error: bool  # as opposed to a new text or a new address


def replacement(visit: Visit) -> Loss:
    assert visit.page
    says_closed = _CLOSED.search(f"{visit.page.title} {visit.page.text}")
    return Loss(visit, gist(visit.page), is_error=bool(says_closed))


@dataclass(slots=True)
class Doubts:
    """One site's evidence in one run."""

    held: list[Loss] = field(default_factory=list)
    witness: int | None = None  # the last page that answered as it used to
    witness_called: bool = False
    _good: int = 0
    _losses: int = 0
    _run: int = 0

    def note_good(self, id_: int) -> None:
        self.witness, self._good, self._run = id_, self._good + 1, 0

    def hold(self, loss: Loss) -> None:
        self._losses, self._run = self._losses + 1, self._run + 1
        if len(self.held) < MOST_HELD:  # the rest stay in doubt until tomorrow
            self.held.append(loss)

    def needs_witness(self) -> bool:
        return (
            not self.witness_called and not self._works() and len(self._believed()) < len(self.held)
        )

    def settle(self) -> list[Visit]:
        """The held visits that are to be believed."""
        believed, self.held = self._believed(), []
        self.witness_called = False
        return believed

    def _works(self) -> bool:
        mass = self._losses >= MASS_LOSS[0] and self._losses > MASS_LOSS[1] * (
            self._losses + self._good
        )
        return self._good > 0 and self._run < FAILING_RUN and not mass

    def _believed(self) -> list[Visit]:
        alike = Counter(loss.sameness for loss in self.held)
        works = self._works()
        return [
            loss.visit
            for loss in self.held
            if works or (alike[loss.sameness] == 1 and not loss.is_error)
        ]
