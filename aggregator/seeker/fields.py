"""The value of a field in a row."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from aggregator.seeker.addresses import address_of
from aggregator.seeker.article import main_text
from aggregator.seeker.badges import without_badges
from aggregator.seeker.dates import from_epoch, only_date
from aggregator.seeker.element import Element
from aggregator.seeker.file_link import FileLink
from aggregator.seeker.model import Field
from aggregator.seeker.numbers import first_number
from aggregator.seeker.old_prices import without_old_prices
from aggregator.seeker.selectors import Selection
from aggregator.seeker.source import Source
from aggregator.seeker.visible import visible_text
from aggregator.urls import Url

_EPOCH = re.compile(r"(?:/Date\()?([0-9]{9,13}(?:\.[0-9]+)?)(?:(?:[-+][0-9]{4})?\)/)?")


def read_fields(fields: Mapping[str, Field], scope: Any, source: Source) -> dict[str, Any]:
    return {name: read_field(field, scope, source) for name, field in fields.items()}


def read_field(field: Field, scope: Any, source: Source) -> Any:
    """Each match has its place, even if it is empty. A `regex` picks among those with text."""
    plain = _unbadged(field, scope)
    # With nothing left, what was taken for a badge was the value.
    if plain and (value := _read(field, plain, source)) not in (None, []):
        return value
    return _read(field, scope, source)


def skips(field: Field, what: Literal["badges", "old_prices"], scope: Any) -> bool:
    """`skip` applies only to HTML."""
    return field.skip == what and isinstance(scope, Element) and scope.is_html


def _unbadged(field: Field, scope: Any) -> Element | None:
    """None if there is no badge to take out."""
    if not skips(field, "badges", scope):
        return None
    row = without_badges(scope.node)
    return None if row is scope.node else Element(row)


def _read(field: Field, scope: Any, source: Source) -> Any:
    kind, selection = field.type, field.selection
    takes_the_first = not (field.list or field.regex or field.skip == "old_prices")
    if selection and takes_the_first and (first := selection.first_within(scope)):
        return _value(first, kind, source)
    # A JSON array stays whole, unless its members are to be converted one by one.
    matches = find(field, scope, spread=field.list or bool(field.regex) or kind != "text")
    if field.regex:
        values = _cut_values(field.regex, matches, kind, source)
        return list(values) if field.list else next(values, None)
    if field.list:
        return [_value(match, kind, source) for match in matches]
    return _value(matches[0], kind, source) if matches else None


def read_link(field: Field, scope: Any, source: Source) -> Url | None:
    """The first match that leads to another page."""
    plain = _unbadged(field, scope)
    matches = (find(field, plain) if plain else []) or find(field, scope)
    hrefs: Iterable[str] = (_text(match, "url") for match in matches)
    if field.regex:
        hrefs = (part for href in hrefs for part in _parts(field.regex, href))
    return next(filter(None, (source.resolve(h) for h in hrefs if h and h[0] != "#")), None)


def find(field: Field, scope: Any, *, spread: bool = True) -> list[Any]:
    selection = field.selection
    matches = [scope]
    if selection:
        matches = selection.apply(scope, spread=spread, inside_first=True)
        matches = _without_indentation(matches, selection)
    if skips(field, "old_prices", scope):
        return without_old_prices(matches, scope.node)
    return matches


def _without_indentation(matches: list[Any], selection: Selection) -> list[Any]:
    """The white space between tags is a text node, but no empty value."""
    if "text()" not in selection.text:
        return matches
    return [match for match in matches if not (isinstance(match, str) and match.isspace())]


def _cut_values(pattern: str, matches: list[Any], kind: str, source: Source) -> Iterator[Any]:
    for match in matches:
        if text := _text(match, kind):
            for part in _parts(pattern, text):
                yield part if kind == "article" else _value(part, kind, source)
        elif not (isinstance(match, Element) and match.tag == "script"):  # its code is elsewhere
            yield None


def _value(match: Any, kind: str, source: Source) -> Any:
    if kind == "text" and isinstance(match, Element):
        return visible_text(match) or None
    if kind == "date":
        return _date(match)
    if kind == "number":
        return _number(match, source)
    if kind in ("url", "file"):
        text = _text(match, kind)
        url = source.resolve(text) if text else None
        if url and kind == "file":
            return FileLink(url, source.url)
        return url and str(url) + "".join(text.partition("#")[1:])
    if isinstance(match, Element | str):
        return _text(match, kind) or None
    return match  # JSON has its own types


def _number(match: Any, source: Source) -> int | float | None:
    if isinstance(match, Element):
        match = visible_text(match, mark_tags=True)
    if not isinstance(match, str):
        return match if type(match) in (int, float) else None
    return first_number(match.strip(), source.language)


def _date(match: Any) -> str | None:
    if isinstance(match, Element):
        stamps = {node.get("datetime") for node in match.node.iter("time")} - {None}
        dates = {_date(stamp) for stamp in stamps} - {None}
        if dates:
            return dates.pop() if len(dates) == 1 else None
        return only_date(visible_text(match))
    if isinstance(match, dict | list):
        return None
    text = _text(match, "text")
    return from_epoch(float(epoch[1])) if (epoch := _EPOCH.fullmatch(text)) else only_date(text)


def _text(match: Any, kind: str) -> str:
    if kind == "article" and isinstance(match, Element | str):
        return main_text(match)
    if not isinstance(match, Element):
        text = match if isinstance(match, str) else "" if match is None else json.dumps(match)
    elif kind in ("url", "file"):
        text = address_of(match)
    else:
        text = match.html if kind == "html" else visible_text(match)
    return text.strip()


def _parts(pattern: str, text: str) -> list[str]:
    parts = (found[1 if found.re.groups else 0] or "" for found in re.finditer(pattern, text))
    return [part.strip() for part in parts if part.strip()]
