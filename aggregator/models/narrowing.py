"""What a reader can narrow a list or a search by."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Narrowing:
    """An empty field narrows nothing."""

    subject: str = ""
    kind: str = ""
    language: str = ""
    active_days: int | None = None
    """Only sites that have posted within this many days."""
