"""Text for people to read: safe on a terminal, and counted in good English."""

import re
import unicodedata

ERASE_LINE = "\r\x1b[K"

# Control characters and direction overrides: they would act on a terminal, not show on it.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)


def printable(text: str) -> str:
    return text if text.isprintable() else _UNPRINTABLE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def display_width(text: str) -> int:
    """The cells that `text` takes on a terminal, where Chinese is twice as wide."""
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"
