"""Edits of a plan's request: its address, and the parts of it that `each` fills."""

import re
from collections.abc import Callable, Iterator, MutableMapping
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import quote, unquote, unquote_plus, urlsplit

from aggregator.errors import Message
from aggregator.learning.drafts import Draft, plan_uri
from aggregator.learning.editing.errors import BuilderError
from aggregator.learning.editing.field_edits import drop_stale_keys, require_unused
from aggregator.learning.editing.outline import Keys, header_of
from aggregator.seeker.model.each import PLACEHOLDER, Value
from aggregator.seeker.session import is_as_safe_as
from aggregator.seeker.variables import map_strings, names_in
from aggregator.urls import Url, parse_typed_url

Values = list[Value] | dict[str, int]
"""A list, or a range."""

_ADDRESS = re.compile(r"(?:\w+://)?[^/?#]*(?P<path>[^?#]*)(?P<query>[^#]*)")
_EXTENSION = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp|json|xml)$")
_FOR_ITS_SERVER = ("headers", "cookies", "login")


@dataclass(frozen=True, slots=True)
class Slot:
    """A part of the request that a keyword can fill."""

    key: str
    label: str
    value: str
    put: Callable[[str], None]
    """Writes a text in its place."""


def slots_of(draft: Draft) -> list[Slot]:
    """Those that hold no secret, keyword or page number already."""
    header = header_of(draft)
    slots = [*_in_address(header), *_in_params(header), *_in_json(header.get("json"), "")]
    return [
        slot
        for slot in slots
        if not (names_in(slot.value) or PLACEHOLDER.search(slot.value))
        if slot.label != header.get("pageParam")
    ]


def set_keywords(draft: Draft, name: str, values: Values, slot_key: str | None) -> None:
    header = header_of(draft)
    if isinstance(values, list):
        stripped = (value.strip() if isinstance(value, str) else value for value in values)
        values = [value for value in dict.fromkeys(stripped) if value != ""]
    if not values:
        raise BuilderError("no_values", Message("Give {name} at least one value.", name=name), name)
    if name not in header.get("each", {}):
        if not PLACEHOLDER.fullmatch(f"{{{name}}}"):
            message = Message("Name the keyword with one word, such as city.")
            raise BuilderError("bad_name", message, name)
        require_unused(draft, name, name)
        slot = next((slot for slot in slots_of(draft) if slot.key == slot_key), None)
        if slot is None:
            message = Message("Choose the part of the address that {name} fills.", name=name)
            raise BuilderError("no_such_slot", message, name)
        before, after = _around(slot.value, values) if slot.key.startswith("path:") else ("", "")
        slot.put(f"{quote(before)}{{{name}}}{quote(after)}")
    header.setdefault("each", {})[name] = values


def drop_keywords(draft: Draft, name: str) -> None:
    """The first value takes the keyword's place."""
    header = header_of(draft)
    if name not in header.get("each", {}):
        raise BuilderError("no_such_field", Message("There is no field {name}.", name=name), name)
    values = header["each"].pop(name)
    first = Keys(values)["from"] if isinstance(values, dict) else next(iter(values), "")
    fill_in(header, name, first)
    if not header["each"]:
        del header["each"]
    drop_stale_keys(draft, {name})


def fill_in(header: Keys, name: str, first: Value) -> None:
    """Write a value for good wherever the request has `{name}`."""

    def filled(text: str, value: str = str(first).replace("${", "$${")) -> str:
        return PLACEHOLDER.sub(lambda found: value if found[1] == name else found[0], text)

    def filled_json(data: Any) -> Any:
        if isinstance(data, dict):
            return {key: filled_json(item) for key, item in data.items()}
        if isinstance(data, list):
            return list(map(filled_json, data))
        is_number = data == f"{{{name}}}" and not isinstance(first, str)
        return first if is_number else map_strings(data, filled)

    escape = partial(quote, str(first), safe="", errors="xmlcharrefreplace")
    path, mark, query = header["uri"].partition("?")
    in_query = escape(encoding=header.get("encoding", "utf-8"))
    header["uri"] = filled(path, escape()) + mark + filled(query, in_query)
    for key in ("params", "json"):
        if key in header:
            header[key] = filled_json(header[key])


def set_address(draft: Draft, address: str) -> None:
    """Keywords that the new address has no place for are dropped."""
    header, address = header_of(draft), plan_uri(address.strip())
    url, old = typed_address(PLACEHOLDER.sub("1", address)), _server(header["uri"])
    is_private = names_in(header.data) or any(header.get(key) for key in _FOR_ITS_SERVER)
    if is_private and not (old and is_as_safe_as(url, old)):
        message = Message(
            "This plan's headers, cookies or secrets are for its own server. Start a new plan."
        )
        raise BuilderError("other_server", message)
    for name in set(PLACEHOLDER.findall(header["uri"])) - set(PLACEHOLDER.findall(address)):
        if name in header.get("each", {}):
            drop_keywords(draft, name)
    header["uri"] = address if PLACEHOLDER.search(address) else str(url)


def typed_address(address: str) -> Url:
    if url := parse_typed_url(address.strip()):
        return url
    raise BuilderError("bad_address", Message("That is not a web address."))


def _server(uri: str) -> Url | None:
    parts = urlsplit(PLACEHOLDER.sub("1", uri))
    return parse_typed_url(f"{parts.scheme}://{parts.netloc}/" if parts.netloc else uri)


def _around(part: str, values: Values) -> tuple[str, str]:
    """What stays of a part of the path, such as `list_` and `.html` of `list_12.html`."""
    if isinstance(values, dict):
        patterns = [r"\d+(?=\D*$)"]
    else:
        patterns = [rf"(?<![^\W_]){re.escape(str(value))}(?![^\W_])" for value in values]
    stem = _EXTENSION.sub("", part)
    found = next(filter(None, (re.search(pattern, stem) for pattern in patterns)), None)
    start, end = found.span() if found else (0, len(stem))
    return part[:start], part[end:]


def _in_address(header: Keys) -> Iterator[Slot]:
    uri, encoding = header["uri"], header.get("encoding", "utf-8")
    parts = _ADDRESS.match(uri)
    assert parts

    def put(span: tuple[int, int], text: str) -> None:
        header["uri"] = uri[: span[0]] + text + uri[span[1] :]

    for number, part in enumerate(re.compile("[^/]+").finditer(uri, *parts.span("path"))):
        value = unquote(part[0])
        yield Slot(f"path:{number}", f"/{value}", value, partial(put, part.span()))
    pairs = re.compile("[?&]([^&=]+)=([^&]*)").finditer(uri, *parts.span("query"))
    for number, pair in enumerate(pairs):
        name, value = (unquote_plus(text, encoding) for text in pair.groups())
        yield Slot(f"query:{number}", name, value, partial(put, pair.span(2)))


def _in_params(header: Keys) -> Iterator[Slot]:
    params = header.get("params", {})
    places: list[tuple[str, MutableMapping[str, Any], str]]
    if isinstance(params, dict):
        places = [(name, params, name) for name in params]
    else:
        places = [(str(pair.get("key")), pair, "value") for pair in map(Keys, params)]
    for number, (name, holder, key) in enumerate(places):
        if not isinstance(value := holder.get(key), list):
            text = "" if value is None else str(value)
            yield Slot(f"params:{number}", name, text, partial(holder.__setitem__, key))


def _in_json(data: Any, above: str) -> Iterator[Slot]:
    for key, value in data.items() if isinstance(data, dict) else ():
        path = above + key
        if type(value) in (str, int, float):
            yield Slot(f"json:{path}", path, str(value), partial(data.__setitem__, key))
        yield from _in_json(value, f"{path}.")
