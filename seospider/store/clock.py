"""The latest time that the store has seen, by which a wrong clock is noticed."""

from seospider.store.database import Database
from seospider.store.schedule import Schedule

STEP = 60  # seconds; a smaller move of the clock, either way, does no harm
LEAP = 180 * 86400  # seconds; after a longer gap the clock is more likely wrong than right

# What was written under a clock that ran ahead would keep every request waiting until then.
_REWIND = (
    "UPDATE sites SET next_at = min(next_at, :now), down_since = min(down_since, :now)",
    "UPDATE robots SET expires = 0, fetched_at = min(fetched_at, :now)",
    "UPDATE feeds SET due = min(due, :now)",
    "UPDATE urls SET due = min(due, :now), first_seen = min(first_seen, :now),"
    " fetched_at = min(fetched_at, :now), unlinked_since = min(unlinked_since, :now)"
    " WHERE max(due, first_seen, ifnull(fetched_at, 0), ifnull(unlinked_since, 0)) > :now",
    "DELETE FROM notes WHERE name = 'swept at'",
)


class Clock:
    def __init__(self, db: Database, schedule: Schedule) -> None:
        self._db, self._schedule = db, schedule

    def set(self, now: float) -> None:
        """Call it inside a transaction."""
        latest = self._db.value("SELECT value FROM notes WHERE name = 'clock'") or 0
        if now < latest - STEP:
            for sql in _REWIND:
                self._db.execute(sql, {"now": now})
            self._schedule.rewind(now)
        elif latest and now > latest + LEAP:  # the gap does not count as time in an outage
            self._db.execute("UPDATE sites SET down_since = ? WHERE down_since", (now,))
        if abs(now - latest) > STEP:
            self._db.execute("REPLACE INTO notes VALUES ('clock', ?)", (now,))
