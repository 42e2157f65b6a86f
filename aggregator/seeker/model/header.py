"""The request."""

import codecs
import re
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import AfterValidator, BeforeValidator, model_validator

from aggregator.errors import suggest
from aggregator.seeker.model.each import PLACEHOLDER, Values, texts_in
from aggregator.seeker.model.field import ShortField
from aggregator.seeker.model.paging import Paged
from aggregator.seeker.model.parts import Css, Flag, Part, Scalar, Text, lower_case
from aggregator.seeker.variables import names_in
from aggregator.urls import parse_typed_url

BUILT_IN_SEARCHER = "com.nico.seeker.searcher.impl.NicoSearcher"
_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def _as_pairs(value: object) -> object:
    if not isinstance(value, dict):
        return value
    listed = {key: one if isinstance(one, list) else [one] for key, one in value.items()}
    return [{"key": key, "value": one} for key, values in listed.items() for one in values]


def _web_address(uri: str) -> str:
    if not names_in(uri) and not parse_typed_url(PLACEHOLDER.sub("1", uri.strip())):
        raise ValueError(f"{uri!r} is not an http or https address")
    return uri.strip()


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"no encoding is called {name!r}") from None
    # Pages that say gb2312 mean GBK, as browsers have it.
    return "gbk" if codecs.lookup(name).name == "gb2312" else name


def _header_name(name: str) -> str:
    if not _TOKEN.fullmatch(name):
        raise ValueError(f"{name!r} can't be the name of a header or a cookie")
    return name


Address = Annotated[str, AfterValidator(_web_address)]
HeaderName = Annotated[str, AfterValidator(_header_name)]


class Param(Part):
    key: Text
    value: Text = ""


Params = Annotated[
    list[Param],
    BeforeValidator(
        _as_pairs, json_schema_input_type=list[Param] | dict[str, Scalar | list[Scalar]]
    ),
]


class Login(Part):
    """A form to fill in before the first page."""

    uri: Address
    """The page with the form. If it has none, the values are posted to this address."""
    params: Params = []
    """The values to fill in. Hidden ones are kept."""
    form: ShortField | None = None
    """Which form, if not the one with a password box."""
    success: ShortField | None = None
    """Something that only a successful login shows."""


class Header(Paged):
    """The request."""

    uri: Address
    """The first page. `${name}` is a secret variable, here and in every other request value."""
    method: Annotated[
        Literal["get", "post"],
        BeforeValidator(
            lower_case, json_schema_input_type=Literal["get", "post", "GET", "POST", "Get", "Post"]
        ),
    ] = "get"
    params: Params = []
    """The query for GET, or the form for POST."""
    json_body: Any = pydantic.Field(default=None, alias="json")
    """A JSON body, sent by POST."""
    each: dict[str, Values] = {}
    """Run for each of these values, which fill `{name}` in the request and become columns."""
    headers: dict[HeaderName, Text] = {}
    cookies: dict[HeaderName, Text] = {}
    encoding: Annotated[str, AfterValidator(_encoding)] = "utf-8"
    """The encoding of query and form values."""
    format: Annotated[Literal["html", "xml", "json"], BeforeValidator(lower_case)] | None = None
    """What the pages are, where their Content-Type misleads."""
    render: Flag = False
    """Run the pages' scripts in a browser first."""
    wait_for: Css | None = None
    """With rendering, which this turns on: a CSS selector to wait for on each page of the list."""
    login: Login | None = None
    searcher: Text = ""
    """The name of a searcher in the AGGREGATOR_SEARCHERS setting."""
    seacher: Text = ""
    """Seeker's spelling of `searcher`."""

    @property
    def searcher_name(self) -> str | None:
        name = (self.searcher or self.seacher).strip()
        return None if name in ("", BUILT_IN_SEARCHER) else name

    def placeholders(self, *, in_address: bool = True) -> set[str]:
        texts = [self.uri if in_address else "", *self._sent_texts()]
        return {name for text in texts for name in PLACEHOLDER.findall(text)}

    def likely_placeholders(self, *, in_address: bool = True) -> set[str]:
        """Braces are also the stuff of GraphQL, templates and JSON within a value."""
        sent = (text for text in self._sent_texts() if self.each or PLACEHOLDER.fullmatch(text))
        return {
            name
            for text in [self.uri if in_address else "", *sent]
            if "{" not in PLACEHOLDER.sub("", re.sub(r"\$\{\w+\}", "", text))
            for name in PLACEHOLDER.findall(text)
        }

    def _sent_texts(self) -> list[str]:
        return [*(param.value for param in self.params), *texts_in(self.json_body)]

    @model_validator(mode="after")
    def _check_each(self) -> Self:
        present = self.placeholders()
        if self.page_param in self.each:
            raise ValueError(f"{self.page_param!r} is both the pageParam and a name in each")
        for name in self.each:
            if name not in present:
                hint = f"; {suggest(name, sorted(present))}" if present else ""
                raise ValueError(
                    f"each.{name}: there is no {{{name}}} in uri, params or json{hint}"
                )
        unfilled = self.likely_placeholders() - {*self.each, self.page_param or ""}
        if self.each and unfilled:
            name = min(unfilled)
            raise ValueError(
                f'{{{name}}} has no values: give "each": {{"{name}": [...]}}, '
                f'or "pageParam": "{name}"'
            )
        return self

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (
            self.json_body is not None
            and "method" in self.model_fields_set
            and self.method == "get"
        ):
            raise ValueError("a json body is sent by POST, but the method is GET")
        return self
