"""How many of a command's inputs succeeded, and a message for each that did not."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Outcome:
    done: int
    problems: list[str]
