"""What a reader must know to take an audit's findings rightly, for the report and the terminal."""

from collections.abc import Iterator

from seospider.audit.audit import Audit
from seospider.audit.wording import Language, words


def day_of(moment: str | None) -> str:
    return (moment or "?").partition("T")[0]


def notices(audit: Audit, language: Language) -> Iterator[str]:
    say, links, comparison = words(language)["notice"], audit.links, audit.comparison
    if comparison:
        earlier = say["dated"].format(day_of(comparison.audited_at))
        changes = (f"{count:,}" for count in audit.changes.values())
        yield say["compared"].format(earlier if comparison.audited_at else say["undated"], *changes)
    if audit.agent:
        yield say["agent"].format(audit.agent)
    counts = {
        "undecided": comparison and comparison.undecided,
        "unseen": len(audit.unseen_pages),
        "partial": audit.unfetched,
        "unchecked_own": links.unchecked_own,
        "unchecked_outside": links.unchecked_outside,
        "inconclusive": links.inconclusive,
        "unread": audit.unread_snapshots,
    }
    yield from (say[name].format(f"{count:,}") for name, count in counts.items() if count)
