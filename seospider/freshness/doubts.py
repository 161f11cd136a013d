"""When to believe that a page has gone.

One 404 on a working site means that the page was deleted. The same 404 on every page means that
the site is broken, and so does one notice in place of several. So an answer that would cost a
page its text is held until the site's other answers are in. What is not believed then is asked
again daily, and believed once it has lasted `CONFIRMED_AFTER`.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple
from urllib.parse import unquote

from seospider.pipelines.urls import path_of
from seospider.pipelines.visit import Visit
from seospider.pipelines.volatile import without_ticking, without_tokens

CONFIRMED_AFTER = 5 * 86400  # seconds: longer than a weekend with a holiday
FAILING_RUN = 5  # losses in a row, after which earlier good answers prove nothing
MASS_LOSS = (10, 0.8)  # this many, and this share of the answers: broken, whatever else works
MOST_HELD = 500
_CLOSED = re.compile(
    r"[维維][护護]|升[级級]|[暂暫][停时時]|[关關][闭閉]|繁忙|[错錯][误誤]|稍后|maintenance|unavailable|error",
    re.IGNORECASE,
)


class Loss(NamedTuple):
    visit: Visit
    # What stands in the page's place: a text or an address. None for a plain error.
    substitute: str | None = None
    alarming: bool = True  # it reads like an outage


def replacement(visit: Visit, today: date) -> Loss:
    assert visit.page
    said = without_tokens(without_ticking(f"{visit.page.title}\n{visit.page.text}", today))
    path = path_of(visit.task.address)
    for echo in (visit.task.address, path, unquote(path)) if path != "/" else (visit.task.address,):
        said = said.replace(echo, "/")
    return Loss(visit, said, bool(_CLOSED.search(said)))


def move(visit: Visit, target: str) -> Loss:
    """Moves differ by their whole address, unless its query only says where they came from."""
    base, _, query = target.partition("?")
    echoes = path_of(visit.task.address) in unquote(query)
    return Loss(visit, base if echoes else target, alarming=False)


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
        if len(self.held) < MOST_HELD:  # the rest stay in doubt until the next visit
            self.held.append(loss)

    def needs_witness(self) -> bool:
        return not self.witness_called and (not self._good or self._run >= FAILING_RUN)

    def settle(self, is_linked: Callable[[Visit], bool]) -> list[Visit]:
        """The held visits to believe. `is_linked` says if a working page still leads to one."""
        held, self.held, self.witness_called = self.held, [], False
        alike = Counter(loss.substitute for loss in held)
        answering = self._good > 0 and self._run < FAILING_RUN
        mass = self._losses >= MASS_LOSS[0] and self._losses > MASS_LOSS[1] * (
            self._losses + self._good
        )

        def believed(loss: Loss) -> bool:
            if loss.substitute is None:
                return answering and not (mass and is_linked(loss.visit))
            if alike[loss.substitute] == 1:
                return answering or not loss.alarming
            # A site may send its few deleted pages to one place, or to one notice.
            return answering and not loss.alarming and alike[loss.substitute] <= self._good

        return [loss.visit for loss in held if believed(loss)]
