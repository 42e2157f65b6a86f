"""The errors that a user can act on. Commands print them as they are, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class AggregatorError(Exception):
    exit_code = 1


class InputError(AggregatorError):
    """An argument, a setting or a user's file is wrong."""

    exit_code = 2


class StorageError(AggregatorError):
    """The database or the output folder can't be read or written."""


class CrawlError(AggregatorError):
    """The crawl can't go on."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a message about a mistyped `word`: the nearest choice, or else all of them."""
    choices = {choice.lower(): choice for choice in known}
    if near := get_close_matches(word.lower(), choices, n=1):
        return f"did you mean {choices[near[0]]!r}?"
    return f"choose from {', '.join(choices.values())}"
