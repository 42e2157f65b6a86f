"""The requests for a plan's pages: its address, parameters and body, page by page."""

import json
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, quote_plus, unquote_plus

from aggregator.errors import InputError
from aggregator.net.messages import Query
from aggregator.seeker.model import Header
from aggregator.seeker.source import with_encoded_query
from aggregator.seeker.variables import Variables
from aggregator.urls import Url, parse_typed_url

Pairs = Sequence[tuple[str, str]]

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def encode_form(pairs: Pairs, encoding: str) -> str:
    def encode(text: str) -> str:
        return quote_plus(text, encoding=encoding, errors="xmlcharrefreplace")

    return "&".join(f"{encode(key)}={encode(value)}" for key, value in pairs)


def plan_address(uri: str, variables: Variables, encoding: str) -> Url:
    def escape(value: str) -> str:
        return quote(value, safe="", encoding=encoding, errors="xmlcharrefreplace")

    if url := parse_typed_url(with_encoded_query(variables.fill(uri, escape), encoding)):
        return url
    raise InputError(f"{uri!r} is not an http or https address")


class PageRequests:
    def __init__(
        self, header: Header, variables: Variables, url: Url | None, overrides: Pairs
    ) -> None:
        """`url` stands in for the plan's address, and `overrides` for some of its parameters."""
        self._header = header
        self._url = url or plan_address(header.uri, variables, header.encoding)
        self._json = variables.fill(header.json_body)
        self._in_query = header.method == "get" or self._json is not None
        typed = {_key(part, header.encoding) for part in self._query_parts()} if url else set()
        self._params = [
            (p.key, variables.fill(p.value)) for p in header.params if p.key not in typed
        ]
        self._overrides = list(overrides)
        self._first_number = self._start_of_count()

    def page(self, index: int) -> Query:
        """The request for the first page, or for the one `index` steps of `pageParam` on."""
        header, encoding = self._header, self._header.encoding
        changes = self._overrides
        if index and header.page_param:
            number = self._first_number + index * header.page_step
            changes = _replaced(changes, [(header.page_param, str(number))])
        body = json.loads(json.dumps(self._json))
        changes = [
            (key, value) for key, value in changes if not self._put_in_json(body, key, value)
        ]
        query = self._query_parts()
        own_keys = {_key(part, encoding) for part in query}
        in_query = [pair for pair in changes if pair[0] in own_keys]
        params = _replaced(self._params, changes)
        if self._in_query:
            in_query, params = params, []
        else:  # a form, where a change goes wherever its parameter already is
            planned = dict(self._params)
            params = [pair for pair in params if pair[0] in planned or pair[0] not in own_keys]
        query = [part for part in query if _key(part, encoding) not in dict(in_query)]
        joined = "&".join(filter(None, [*query, encode_form(in_query, encoding)]))
        url = self._url._replace(query=f"?{joined}" if joined else "")
        if body is not None:
            return Query(
                url, "POST", {"Content-Type": "application/json"}, json.dumps(body).encode()
            )
        if self._in_query:
            return Query(url)
        return Query(url, "POST", FORM, encode_form(params, encoding).encode())

    def _query_parts(self) -> list[str]:
        """Kept as they were written, since servers can be particular about that."""
        return [part for part in self._url.query[1:].split("&") if part]

    def _put_in_json(self, body: Any, key: str, value: str) -> bool:
        holder, name = _holder(body, key)
        if holder is None:
            return False
        is_count = type(holder[name]) is int and value.removeprefix("-").isdecimal()
        holder[name] = int(value) if is_count else value
        return True

    def _start_of_count(self) -> int:
        key = self._header.page_param
        if not key:
            return 1
        encoding = self._header.encoding
        values = {_key(part, encoding): part.partition("=")[2] for part in self._query_parts()}
        values |= dict(self._params)
        holder, name = _holder(self._json, key)
        values |= ({key: str(holder[name])} if holder else {}) | dict(self._overrides)
        if not values.get(key, "1").strip().isdecimal():
            raise InputError(f"pageParam counts up {key!r}, but that is not a whole number")
        return int(values.get(key, "1"))


def _key(part: str, encoding: str) -> str:
    return unquote_plus(part.partition("=")[0], encoding)


def _replaced(pairs: Pairs, changes: Pairs) -> list[tuple[str, str]]:
    """`pairs`, with each changed key given its new values in its old place."""
    changed = dict(changes)
    order = {key: index for index, key in enumerate(dict([*pairs, *changes]))}
    kept = [pair for pair in pairs if pair[0] not in changed]
    return sorted([*kept, *changes], key=lambda pair: order[pair[0]]) if changes else kept


def _holder(body: Any, key: str) -> tuple[dict[str, Any] | None, str]:
    """The object in a JSON body that has `key`, which may be a path such as `query.page`."""
    *path, name = key.split(".")
    for step in path:
        body = body.get(step) if isinstance(body, dict) else None
    return body if isinstance(body, dict) and name in body else None, name
