"""Putting untrusted text into HTML and XML so that it stays text."""

import html
import re

from aggregator.strings import one_line

_FORBIDDEN_IN_XML = re.compile("[\ufffe\uffff]")  # `one_line` takes out the others


def plain(text: str) -> str:
    return one_line(_FORBIDDEN_IN_XML.sub("", text))


def escape(value: object) -> str:
    return html.escape(plain(str(value)))


def attributes(**values: str) -> str:
    """Those that are not empty."""
    return "".join(f' {name}="{escape(value)}"' for name, value in values.items() if value)


def web_address(url: str) -> str:
    """`url` if it is safe to link to, or else nothing."""
    return url if url.startswith(("http://", "https://")) else ""
