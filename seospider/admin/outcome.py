"""How many of a command's inputs succeeded, and a message for each that did not."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Outcome:
    done: int
    problems: list[str]
    notes: list[str] = field(default_factory=list)  # what is worth knowing, and no failure
