"""The value of a field in a row."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from aggregator.seeker.element import Element
from aggregator.seeker.model import Field
from aggregator.seeker.numbers import first_number, joined
from aggregator.seeker.selectors import Selection
from aggregator.seeker.source import Source
from aggregator.urls import Url

_LINK_INSIDE = Selection(".//a/@href", "xpath")


def read_fields(fields: Mapping[str, Field], scope: Any, source: Source) -> dict[str, Any]:
    return {name: read_field(field, scope, source) for name, field in fields.items()}


def read_field(field: Field, scope: Any, source: Source) -> Any:
    # A JSON array stays whole, unless its members are to be converted one by one.
    as_is = not (field.list or field.regex) and field.type == "text"
    matches = find(field, scope, spread=not as_is)
    values = (value for match in matches for value in _values(field, match, source))
    return list(values) if field.list else next(values, None)


def read_link(field: Field, scope: Any, source: Source) -> Url | None:
    hrefs = (href for match in find(field, scope) for href in _texts(field, match, "url"))
    return next(filter(None, (source.resolve(h) for h in hrefs if not h.startswith("#"))), None)


def find(field: Field, scope: Any, *, spread: bool = True) -> list[Any]:
    selection = field.selection
    return selection.apply(scope, spread=spread, inside_first=True) if selection else [scope]


def _values(field: Field, match: Any, source: Source) -> Iterator[Any]:
    if not isinstance(match, Element | str) and not field.regex and field.type != "url":
        if match is not None and (field.type != "number" or isinstance(match, int | float)):
            yield match  # JSON has its own types
        return
    for text in _texts(field, match, field.type):
        if field.type == "url":
            if url := source.resolve(text):
                yield str(url) + "".join(text.partition("#")[1:])
        elif field.type != "number":
            yield text
        elif (number := first_number(text)) is not None:
            yield number


def _texts(field: Field, match: Any, kind: str) -> list[str]:
    if not isinstance(match, Element):
        text = match if isinstance(match, str) else "" if match is None else json.dumps(match)
    elif kind == "url":
        attrs = match.attrs
        inside = [*_LINK_INSIDE.apply(match), "" if match.is_html else match.text]
        text = attrs.get("href") or attrs.get("src") or inside[0]
    elif kind == "number" and not field.regex:
        text = joined(match.text_nodes)
    else:
        text = match.html if kind == "html" else match.text
    texts = [text]
    if field.regex:
        found = re.finditer(field.regex, text.strip())
        texts = [one[1 if one.re.groups else 0] or "" for one in found]
    return [text.strip() for text in texts if text.strip()]
