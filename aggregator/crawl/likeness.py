"""What is left of an address or a page without the parts that a server can vary for ever."""

import re
from dataclasses import replace

from aggregator.crawl.links import Page
from aggregator.text.document import Zone
from aggregator.urls import Url

_TOKEN = re.compile(
    r"\b(?:[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}"
    r"|(?=[a-z]*+\d)(?:\w{16,}+|(?=\d*+[a-f])[a-f\d]{8,}+))\b",
    re.ASCII | re.IGNORECASE,
)
_DATE_OR_TIME = re.compile(
    r"\b(?:\d{4} ?年|\d\d? ?[月日]|\d{4}(?:[-/.]\d\d?){1,2}\b|\d\d?(?::\d\d){1,2}"
    r"|(?:\d\d? )?(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6} (?:\d\d?,? )?\d{4})",
    re.ASCII,
)
_DIGITS_TO_LETTERS = str.maketrans("0123456789", "bcdfghklpq")
_ADDRESS = re.compile(r"(?:/|%2F)[!-~]*", re.IGNORECASE)


def shape(url: Url) -> str:
    """The kind of page, told by the first folder and the first parameter: `tag?page`."""
    folder, _, below = url.path.removeprefix(url.home.path).strip("/").partition("/")
    if not below:
        folder = ""
    elif any(map(str.isdigit, folder)):
        folder = "*"
    name, is_named, _ = url.query.partition("=")
    return folder + (name if is_named else url.query[:1])


def without_tokens(url: Url) -> str:
    """Its location, less what may be a session's id, or just as well a post's."""
    return _TOKEN.sub("*", url.location)


def gist(page: Page) -> Page:
    """The page with only its own words, pictures and outside links, to compare others by."""
    location = page.url.location
    text = "\n".join(text for _, text in page.document.passages)
    text = _TOKEN.sub(lambda token: token[0] if token[0] in location else "", text)
    text = _DATE_OR_TIME.sub("", text)
    if _ADDRESS.search(page.url.query):  # it may repeat the address that it is to go back to
        text = _ADDRESS.sub("", text)
    # In letters, since a calendar's pages are compared without their numbers.
    pictures = str(page.document.pictures).translate(_DIGITS_TO_LETTERS)
    lines = [text, pictures, *(url.site for url in page.other_sites)]
    return Page(page.url, replace(page.document, passages=[(Zone.BODY, "\n".join(lines))]))
