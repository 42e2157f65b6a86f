"""Arguments and settings, which arrive as text, to values or a clear error."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import overload

from aggregator.errors import InputError, Message, suggest

_FLAGS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


def check_names(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise InputError(f"unknown argument {name!r}; {suggest(name, known)}")


@overload
def as_integer(name: str, value: str, *, least: int = ..., most: int = ...) -> int: ...
@overload
def as_integer(name: str, value: None, *, least: int = ..., most: int = ...) -> None: ...
def as_integer(name: str, value: str | None, *, least: int = 0, most: int = 10**9) -> int | None:
    if value is None:
        return None
    digits = unicodedata.normalize("NFKC", value).strip()
    if not re.fullmatch(r"[0-9]{1,18}", digits) or not least <= int(digits) <= most:
        wrong = "{name} must be a whole number from {least} to {most:,}, not {value!r}"
        raise InputError(Message(wrong, name=name, least=least, most=most, value=value))
    return int(digits)


def as_number(name: str, value: str | None) -> float | None:
    if value is None:
        return None
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise InputError(f"{name} must be a number, 0 or more, not {value!r}")
    return number


def as_flag(name: str, value: str) -> bool:
    if (flag := _FLAGS.get(value.strip().lower())) is None:
        raise InputError(
            Message("{name} must be true or false, not {value!r}", name=name, value=value)
        )
    return flag


def as_path(name: str, value: str) -> Path:
    try:
        return Path(value).expanduser()
    except RuntimeError:
        raise InputError(f"{name}: there is no home folder for {value!r}") from None
