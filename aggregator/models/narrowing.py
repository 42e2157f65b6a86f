"""What a reader can narrow a list or a search by."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from aggregator import limits
from aggregator.arguments import as_integer
from aggregator.errors import InputError, Message
from aggregator.strings import one_line

KINDS = ("blog", "other")
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*")


@dataclass(frozen=True, slots=True)
class Narrowing:
    """An empty field narrows nothing."""

    subject: str = ""
    kind: str = ""
    language: str = ""
    active_days: int | None = None
    """Only sites that have posted within this many days."""

    @classmethod
    def parse(cls, asked: Mapping[str, str | None]) -> Self:
        """From `subject`, `kind`, `language` and `active`. Only the store knows the subjects."""
        subject, kind, language, active = (
            one_line(asked.get(name) or "") for name in ("subject", "kind", "language", "active")
        )
        days = as_integer("active", active or None, most=limits.ACTIVE_DAYS)
        return cls(subject, _kind(kind), _language(language), days)

    @property
    def parameters(self) -> dict[str, str]:
        """What `parse` would make this of, less the empty ones."""
        active = "" if self.active_days is None else str(self.active_days)
        named = {"subject": self.subject, "kind": self.kind, "language": self.language}
        return {name: value for name, value in (named | {"active": active}).items() if value}


def _kind(text: str) -> str:
    if (kind := text.lower().removesuffix("s")) in KINDS or not text:
        return kind
    raise InputError(Message("kind must be blog or other, not {text!r}", text=text))


def _language(text: str) -> str:
    if code := _LANGUAGE.fullmatch(text.lower()):
        return code[1]
    if text:
        raise InputError(
            Message("language must be a code such as zh or en, not {text!r}", text=text)
        )
    return ""
