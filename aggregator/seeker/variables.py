"""Secrets: filling them into requests, and keeping them out of everything else."""

import html
import json
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar

from aggregator.errors import InputError

T = TypeVar("T")

ENVIRONMENT_PREFIX = "AGGREGATOR_VAR_"
ARGUMENT_PREFIX = "var_"
MASK = "***"
_OWN_KEYS = ("attrs", "text", "html", "href")
_REFERENCE = re.compile(r"\$(\$?)\{([A-Za-z_]\w*)\}", re.ASCII)
# Masking a shorter value everywhere would wreck the data, and hide nothing.
_SHORTEST_MASKED_IN_TEXT = 4


def names_in(value: object) -> set[str]:
    found = _REFERENCE.findall(json.dumps(value))
    return {name.lower() for escaped, name in found if not escaped}


def map_strings(value: T, change: Callable[[str], str]) -> T:
    changed: Any = value
    if isinstance(value, str):
        changed = change(value)
    elif isinstance(value, list):
        changed = [map_strings(item, change) for item in value]
    elif isinstance(value, dict):
        changed = {key: map_strings(item, change) for key, item in value.items()}
    return changed  # type: ignore[no-any-return]


class Variables:
    def __init__(
        self, needed: Collection[str], given: Mapping[str, str], encoding: str = "utf-8"
    ) -> None:
        values = {name.lower(): value for name, value in given.items()}
        if missing := sorted(set(needed) - values.keys()):
            name = missing[0]
            raise InputError(
                f"the plan needs the variable {name!r}: set {ENVIRONMENT_PREFIX}{name.upper()} "
                f"in the environment, or pass -a {ARGUMENT_PREFIX}{name}=VALUE"
            )
        self._values = {name: values[name] for name in needed}
        secrets = sorted(filter(None, self._values.values()), key=len, reverse=True)
        self._any_secret = re.compile("|".join(_pattern(s, encoding) for s in secrets) or "(?!)")

    def __bool__(self) -> bool:
        return bool(self._values)

    def fill(self, value: T, quote: Callable[[str], str] = str) -> T:
        def replace(found: re.Match[str]) -> str:
            return found[0][1:] if found[1] else quote(self._values[found[2].lower()])

        return map_strings(value, lambda text: _REFERENCE.sub(replace, text))

    def mask(self, value: T) -> T:
        if not self._values:
            return value
        return self._masked(value)  # type: ignore[no-any-return]

    def _masked(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._masked, value))
        if isinstance(value, dict):
            # A key is masked only if it is the secret, whole.
            return {
                MASK
                if self._any_secret.fullmatch(key) and key not in _OWN_KEYS
                else key: self._masked(item)
                for key, item in value.items()
            }
        if isinstance(value, str | int | float) and self.shows_in(str(value)):
            return self._any_secret.sub(MASK, str(value))
        return value

    def shows_in(self, text: str) -> bool:
        return bool(self._any_secret.search(text))


def _pattern(secret: str, encoding: str) -> str:
    """The secret in any mix of the escapes that URLs, markup and JSON have for it."""

    def forms(char: str) -> str:
        coded = (char.encode(name, "ignore") for name in ("utf-8", encoding))
        escapes = {"".join(f"%(?:25)?{byte:02x}" for byte in data) for data in coded if data}
        escapes |= {re.escape(html.escape(char)), re.escape(json.dumps(char)[1:-1])} - {
            re.escape(char)
        }
        escapes |= {r"\+"} if char == " " else set()
        return f"(?:(?i:{'|'.join(sorted(escapes))})|{re.escape(char)})"

    whole = "".join(map(forms, secret))
    return whole if len(secret) >= _SHORTEST_MASKED_IN_TEXT else rf"(?<==){whole}(?![^&\s>])"
