"""What a command made of its inputs."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Outcome:
    done: int
    problems: list[str]
