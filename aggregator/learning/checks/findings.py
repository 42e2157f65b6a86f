"""What may be wrong with a plan, and how to say so."""

from dataclasses import dataclass
from typing import Any

from aggregator.errors import Message
from aggregator.strings import one_line, shortened

Row = dict[str, Any]

_QUOTED_CHARACTERS = 40


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str
    message: Message
    field: str | None = None
    """The one at fault, if it is a matter of one field."""
    is_wrong: bool = False
    """Whether the plan gives wrong data. Otherwise it is only a doubt."""


def excerpt(value: object) -> str:
    return shortened(one_line(str(value)), _QUOTED_CHARACTERS)


def is_blank(value: object) -> bool:
    return value in (None, "", [], {})
