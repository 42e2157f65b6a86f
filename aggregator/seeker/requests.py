"""The requests for a plan's pages: its address, parameters and body, page by page."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self
from urllib.parse import quote, quote_plus, unquote_plus

from aggregator.errors import InputError
from aggregator.net.messages import Query
from aggregator.seeker.model import Header
from aggregator.seeker.model.paging import Paged
from aggregator.seeker.source import with_encoded_query
from aggregator.seeker.variables import Variables, map_strings
from aggregator.urls import Url, parse_typed_url

Pairs = Sequence[tuple[str, str]]
Inputs = Mapping[str, Any]

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
_PLACEHOLDER = re.compile(r"(?<!\$)\{([^\W\d]\w*)\}")


def encode_form(pairs: Pairs, encoding: str) -> str:
    def encode(text: str) -> str:
        return quote_plus(text, encoding=encoding, errors="xmlcharrefreplace")

    return "&".join(f"{encode(key)}={encode(value)}" for key, value in pairs)


def plan_address(
    uri: str, variables: Variables, encoding: str, inputs: Inputs | None = None
) -> Url:
    def filled(part: str, input_encoding: str) -> str:
        return _fill_text(
            part,
            inputs or {},
            lambda text: variables.fill(text, partial(_escape, encoding=encoding)),
            partial(_escape, encoding=input_encoding),
        )

    # As in a browser, only the query is in the site's own encoding.
    path, mark, query = uri.partition("?")
    address = filled(path, "utf-8") + mark + filled(query, encoding)
    if url := parse_typed_url(with_encoded_query(address, encoding)):
        return url
    raise InputError(f"{uri!r} is not an http or https address")


def placeholders(value: Any) -> set[str]:
    """The names of each `{name}` in a text or a JSON value."""
    return set(_PLACEHOLDER.findall(json.dumps(value, ensure_ascii=False)))


class PageRequests:
    def __init__(
        self,
        header: Header,
        variables: Variables,
        url: Url | None,
        overrides: Pairs,
        inputs: Inputs | None = None,
    ) -> None:
        """`url` stands in for the plan's address, and `overrides` for some of its parameters.

        `inputs` has the value for each `{name}`.
        """
        self._header, self.variables = header, variables
        self._url, self._inputs = url, dict(inputs or {})
        typed = {_key(part, header.encoding) for part in _query_parts(url)} if url else set()
        self._params = [(p.key, p.value) for p in header.params if p.key not in typed]
        self._overrides = list(overrides)
        key = header.page_param
        self.counts_in_address = key in placeholders("" if url else header.uri)
        holder, name = _holder(header.json_body, key or "")
        # Beside a number of that name, `{page}` is the body's own text, as in GraphQL.
        body = None if holder and type(holder[name]) is int else header.json_body
        self.is_template = self.counts_in_address or key in placeholders([self._params, body])
        """Whether `pageParam` names a `{placeholder}`, and not a parameter."""
        self.first_number = self._start_of_count()
        """Where `pageParam` starts, if the plan says so."""
        if self.is_template:  # a parameter of its name only says where it starts
            self._params = [p for p in self._params if p[0] != key or placeholders(p[1])]
            self._overrides = [pair for pair in overrides if pair[0] != key]

    @classmethod
    def from_link(cls, url: Url, paged: Paged, variables: Variables, encoding: str) -> Self:
        """For a list that starts at a followed link."""
        header = Header.model_construct(
            uri=str(url), page_param=paged.page_param, page_step=paged.page_step, encoding=encoding
        )
        return cls(header, variables, url, ())

    @property
    def unfilled(self) -> list[str]:
        """The names that look like placeholders, but are sent as they are."""
        header = self._header
        names = header.likely_placeholders(in_address=not self._url)
        return sorted(names - {header.page_param or "", *header.each})

    def first(self) -> Query:
        """The request as the plan has it."""
        if self.is_template:
            return self.numbered(1 if self.first_number is None else self.first_number)
        return self._query(self._inputs)

    def numbered(self, number: int) -> Query:
        """The request with `pageParam` at this number."""
        key = self._header.page_param or ""
        if self.is_template:
            return self._query(self._inputs | {key: number})
        return self._query(self._inputs, {key: number})

    def unnumbered(self, *, in_any_folder: bool) -> Url | None:
        """`list.html` for `list_{page}.html`, which is where many sites keep the first page."""
        name = re.escape(self._header.page_param or "")
        before = "[_-]|/(?:page|p)/" if in_any_folder else "[_-]"
        uri, count = re.subn(rf"(?:{before})\{{{name}\}}", "", self._header.uri)
        if not count or self._url:
            return None
        first = self.first()
        url = plan_address(uri, self.variables, self._header.encoding, self._inputs)
        return None if first.method == "POST" else url._replace(query=first.url.query)

    def with_cursor(self, param: str, cursor: Any) -> Query:
        """A JSON body gets it, unless the plan has that parameter only in the query."""
        holder, _ = _holder(self._header.json_body, param)
        is_in_body = isinstance(self._header.json_body, dict) and (
            holder is not None or param not in self._sent_by_name()
        )
        if not is_in_body:
            return self._query(self._inputs, {param: _as_text(cursor)})
        query = self.first()
        body = json.loads(query.body)
        _put(body, param, cursor)
        return replace(query, body=json.dumps(body).encode())

    def _query(self, inputs: Inputs, paging: Inputs | None = None) -> Query:
        header, encoding = self._header, self._header.encoding
        url = self._address(inputs)
        body = self._filled(header.json_body, inputs)
        planned = [(key, _as_text(self._filled(value, inputs))) for key, value in self._params]
        changes = _replaced(self._overrides, [(k, str(v)) for k, v in (paging or {}).items()])
        changes = [(key, value) for key, value in changes if not _replace_in(body, key, value)]
        query = _query_parts(url)
        own_keys = {_key(part, encoding) for part in query}
        in_query = [pair for pair in changes if pair[0] in own_keys]
        params = _replaced(planned, changes)
        has_form = header.method == "post" and body is None
        if has_form:  # a change goes wherever its parameter already is
            params = [pair for pair in params if pair[0] in dict(planned) or pair not in in_query]
        else:
            in_query, params = params, []
        query = [part for part in query if _key(part, encoding) not in dict(in_query)]
        joined = "&".join(filter(None, [*query, encode_form(in_query, encoding)]))
        url = url._replace(query=f"?{joined}" if joined else "")
        if body is not None:
            return Query(
                url, "POST", {"Content-Type": "application/json"}, json.dumps(body).encode()
            )
        if has_form:
            return Query(url, "POST", FORM, encode_form(params, encoding).encode())
        return Query(url)

    def _address(self, inputs: Inputs) -> Url:
        header = self._header
        return self._url or plan_address(header.uri, self.variables, header.encoding, inputs)

    def _filled(self, value: Any, inputs: Inputs) -> Any:
        def fill(text: str) -> Any:
            whole = _PLACEHOLDER.fullmatch(text)
            if whole and whole[1] in inputs:
                return inputs[whole[1]]  # a number stays one
            return _fill_text(text, inputs, self.variables.fill, str)

        return map_strings(value, fill)

    def _sent_by_name(self) -> dict[str, str]:
        """The parameters of the query and the form."""
        parts = _query_parts(self._address(self._inputs))
        values = {_key(part, self._header.encoding): part.partition("=")[2] for part in parts}
        return values | {k: _as_text(self._filled(v, self._inputs)) for k, v in self._params}

    def _start_of_count(self) -> int | None:
        key = self._header.page_param
        if not key:
            return None
        values = self._sent_by_name()
        holder, name = _holder(self._filled(self._header.json_body, self._inputs), key)
        values |= ({key: str(holder[name])} if holder else {}) | dict(self._overrides)
        if key not in values or key in placeholders(values[key]):
            return None
        if not values[key].strip().isdecimal():
            raise InputError(f"pageParam counts up {key!r}, but that is not a whole number")
        return int(values[key])


def _escape(value: str, encoding: str) -> str:
    return quote(value, safe="", encoding=encoding, errors="xmlcharrefreplace")


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def _fill_text(
    text: str, inputs: Inputs, fill_secrets: Callable[[str], str], escape: Callable[[str], str]
) -> str:
    """In one pass, so that an input is never searched for secrets, nor a secret for inputs."""
    pieces = _PLACEHOLDER.split(text)
    pieces[::2] = map(fill_secrets, pieces[::2])
    pieces[1::2] = (
        escape(_as_text(inputs[name])) if name in inputs else f"{{{name}}}" for name in pieces[1::2]
    )
    return "".join(pieces)


def _query_parts(url: Url) -> list[str]:
    """Kept as they were written, since servers can be particular about that."""
    return [part for part in url.query[1:].split("&") if part]


def _replace_in(body: Any, key: str, value: str) -> bool:
    holder, name = _holder(body, key)
    if holder is None:
        return False
    is_count = type(holder[name]) is int and value.removeprefix("-").isdecimal()
    holder[name] = int(value) if is_count else value
    return True


def _put(body: dict[str, Any], key: str, value: Any) -> None:
    *path, name = key.split(".")
    for step in path:
        if not isinstance(body.get(step), dict):
            body[step] = {}
        body = body[step]
    body[name] = value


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
