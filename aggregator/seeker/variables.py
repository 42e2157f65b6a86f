"""Secrets: filling them into requests, and keeping them out of everything else."""

import html
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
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
_PLAIN_VALUE = re.compile(r".{,7}|\d{4}-\d\d-\d\d")
_SECRET_NAME = re.compile(
    r"pass|pwd|psw|secret|token|key(?!_?word)|auth(?!or(?!i[sz]))|sess|cookie|credential|bearer"
    r"|access|private|signature|login|csrf|xsrf|jwt|ticket|invit|mima|密|口令|令牌|\bcode\b"
    r"|captcha|verif|验证|(?:sms|security|check|unlock)[-_]?code"
    # A word of its own, as in user_pin and userPin.
    r"|(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))"
    r"(?:pw|pas|pin|t?otp|[2m]fa|cv[cv]|ssn|vcode|sid|sig|sign|salt|ak|sk|appid)(?-i:(?![a-z]))",
    re.IGNORECASE,
)
_SECRET_PARTS = ("login", "cookies", "headers")
_SERVER = re.compile(r"^\w+://([^/?#]*@)?[^/?#]*")


def names_in(value: object) -> set[str]:
    found = _REFERENCE.findall(json.dumps(value))
    return {name.lower() for escaped, name in found if not escaped}


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def plain_names_in(request: Mapping[str, Any]) -> set[str]:
    """The variables of a plan's request that are neither named nor used like a secret."""
    secret = names_in([request.get(part) for part in _SECRET_PARTS])
    secret |= {name for name, label in _uses(request, "") if is_secret_name(label)}
    return names_in(request) - secret


def _uses(value: object, label: str) -> Iterator[tuple[str, str]]:
    """Each variable in `value`, with its own name and those of the parameters that hold it."""
    if isinstance(value, list):
        for item in value:
            yield from _uses(item, label)
    elif isinstance(value, dict):
        is_param = value.keys() == {"key", "value"}
        for key, item in value.items():
            yield from _uses(item, f"{label} {value['key'] if is_param and key != 'key' else key}")
    elif isinstance(value, str):
        if server := _SERVER.match(value):
            yield from _uses(server[1], "login")
        for piece in re.split("[?&]", _SERVER.sub("", value)):
            before = _REFERENCE.sub("", piece[: piece.rfind("${")])
            yield from ((name, f"{label} {before} {name}") for name in names_in(piece))
        yield from ((name.lower(), name) for _, name in _REFERENCE.findall(value))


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
        self,
        needed: Collection[str],
        given: Mapping[str, str],
        encoding: str = "utf-8",
        plain: Collection[str] = (),
    ) -> None:
        """Every variable is a secret, but for the `plain` ones whose value is short or a date."""
        values = {name.lower(): value for name, value in given.items()}
        if missing := sorted(set(needed) - values.keys()):
            name = missing[0]
            raise InputError(
                f"the plan needs the variable {name!r}: set {ENVIRONMENT_PREFIX}{name.upper()} "
                f"in the environment, or pass -a {ARGUMENT_PREFIX}{name}=VALUE"
            )
        self._values = {name: values[name] for name in needed}
        self._secrets = [
            value
            for name, value in self._values.items()
            if name not in plain or not _PLAIN_VALUE.fullmatch(value)
        ]
        secrets = sorted(filter(None, self._secrets), key=len, reverse=True)
        self._any_secret = re.compile("|".join(_pattern(s, encoding) for s in secrets) or "(?!)")

    def __bool__(self) -> bool:
        """Whether there is a secret to keep."""
        return bool(self._secrets)

    def fill(self, value: T, quote: Callable[[str], str] = str) -> T:
        def replace(found: re.Match[str]) -> str:
            return found[0][1:] if found[1] else quote(self._values[found[2].lower()])

        return map_strings(value, lambda text: _REFERENCE.sub(replace, text))

    def mask(self, value: T) -> T:
        if not self._secrets:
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
