"""The errors that a user can act on. Commands print them as they are, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Self


class Message(str):
    """English text that remembers its template and values, so that the pages can translate it."""

    template: str
    values: dict[str, object]

    def __new__(cls, template: str, /, **values: object) -> Self:
        message = super().__new__(cls, template.format(**values) if values else template)
        message.template, message.values = template, values
        return message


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
        return Message("did you mean {choice!r}?", choice=choices[near[0]])
    return Message("choose from {choices}", choices=", ".join(choices.values()))
