"""Telling the sites from the text, among the words of `scrapy curate`."""

from collections.abc import Sequence
from itertools import takewhile

from aggregator.errors import InputError
from aggregator.store.db.database import Database
from aggregator.store.directory.lookup import NotListed, listed_site, standing
from aggregator.urls import parse_typed_url


def sites_and_topic(db: Database, words: Sequence[str]) -> tuple[list[str], str]:
    """Listed sites may follow the first. A topic of one word may look like a site, as asp.net."""
    names = [words[0], *takewhile(lambda word: _is_listed(db, word), words[1:])]
    topic = words[len(names) :]
    if not topic:
        raise _ambiguous(names[-1], "topic")
    if len(topic) == 1 and _is_plainly_a_site(db, topic[0]):
        raise _ambiguous(topic[0], "topic")
    if len(topic) > 1 and (doubtful := next(filter(_is_address, topic), None)):
        raise _ambiguous(doubtful, "topic")
    return names, " ".join(topic)


def site_and_text(db: Database, words: Sequence[str]) -> tuple[list[str], str]:
    """A sentence may well begin with a site's name, so that is never taken for a second site."""
    name, *text = words
    if len(text) > 1 and _is_listed(db, text[0]):
        raise _ambiguous(text[0], "text")
    return [name], " ".join(text)


def _is_address(word: str) -> bool:
    return len(word.split()) == 1 and parse_typed_url(word) is not None


def _is_plainly_a_site(db: Database, word: str) -> bool:
    """A whole address, or a seed or member that is not listed. A mere link may be to asp.net."""
    if not _is_address(word):
        return False
    if "://" in word or word.startswith("www."):
        return True
    try:
        return standing(db, word).depth == 0
    except NotListed:
        return False


def _is_listed(db: Database, word: str) -> bool:
    try:
        return len(word.split()) == 1 and bool(listed_site(db, word))
    except NotListed:
        return False


def _ambiguous(word: str, what: str) -> InputError:
    return InputError(
        f"is {word!r} a site, or part of the {what}? "
        f'Name the sites, and then give the {what} as --text "{what.upper()}"'
    )
