"""What a plan may say. Validation and the JSON Schema both come from here."""

import codecs
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator
from pydantic.alias_generators import to_camel

from aggregator.errors import suggest
from aggregator.seeker.selectors import Language, Selection
from aggregator.seeker.variables import names_in
from aggregator.urls import parse_typed_url

BUILT_IN_SEARCHER = "com.nico.seeker.searcher.impl.NicoSearcher"
DEFAULT_MAX_PAGES = 1000

Scalar = str | int | float | bool
_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


class UnknownKey(ValueError):
    def __init__(self, key: str, known: list[str]) -> None:
        super().__init__(f"unknown key {key!r}; {suggest(key, known)}")
        self.key = key


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _as_text(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value) if isinstance(value, int | float) else value


def _as_pairs(value: object) -> object:
    if not isinstance(value, dict):
        return value
    listed = {key: one if isinstance(one, list) else [one] for key, one in value.items()}
    return [{"key": key, "value": one} for key, values in listed.items() for one in values]


def _web_address(uri: str) -> str:
    if not names_in(uri) and not parse_typed_url(uri.strip()):
        raise ValueError(f"{uri!r} is not an http or https address")
    return uri.strip()


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"no encoding is called {name!r}") from None
    # Pages that say gb2312 mean GBK, as browsers have it.
    return "gbk" if codecs.lookup(name).name == "gb2312" else name


def _pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"bad regular expression `{pattern}`: {error}") from None
    return pattern


def _css(selector: str) -> str:
    Selection(selector, "css").check(in_json=False)
    return selector


def _header_name(name: str) -> str:
    if not _TOKEN.fullmatch(name):
        raise ValueError(f"{name!r} can't be the name of a header or a cookie")
    return name


Text = Annotated[str, BeforeValidator(_as_text, json_schema_input_type=Scalar | None)]
Flag = Annotated[
    bool,
    BeforeValidator(
        lambda value: _lower(value) or False, json_schema_input_type=bool | Literal["true", "false"]
    ),
]
Css = Annotated[str, AfterValidator(_css)]
Address = Annotated[str, AfterValidator(_web_address)]
HeaderName = Annotated[str, AfterValidator(_header_name)]


class _Part(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, extra="forbid", frozen=True, use_attribute_docstrings=True
    )

    @model_validator(mode="before")
    @classmethod
    def _read_keys(cls, given: object) -> object:
        """Take `paramName`, `paramname` and `param_name` alike, and null as left out."""
        if not isinstance(given, dict):
            return given
        known = [field.alias or name for name, field in cls.model_fields.items()]
        by_plain_name = {key.lower(): key for key in known}
        read: dict[str, object] = {}
        for key, value in given.items():
            name = by_plain_name.get(re.sub(r"[\s_-]", "", key).lower())
            if name is None:
                raise UnknownKey(key, [key for key in known if key != "seacher"])
            if name in read:
                raise ValueError(f"{name!r} is given twice")
            read[name] = value
        return {name: value for name, value in read.items() if value is not None}


class _Selecting(_Part):
    css: str | None = None
    """A CSS selector."""
    xpath: str | None = None
    """An XPath."""
    jmespath: str | None = None
    """A JMESPath, for a JSON response."""

    @property
    def selection(self) -> Selection | None:
        given: dict[Language, str | None] = {
            "css": self.css,
            "xpath": self.xpath,
            "jmespath": self.jmespath,
        }
        found = [Selection(text, language) for language, text in given.items() if text is not None]
        if len(found) > 1:
            raise ValueError("give only one of css, xpath and jmespath")
        return found[0] if found else None

    @model_validator(mode="after")
    def _check_selection(self) -> Self:
        if self.selection:
            self.selection.check(in_json=None)
        return self


class Field(_Selecting):
    """One value of a row. Without a selector, it is the row itself."""

    select: str | None = None
    """CSS, XPath or JMESPath, told by its look and the page. A field may be just this string."""
    type: Annotated[Literal["text", "number", "url", "html"], BeforeValidator(_lower)] = "text"
    """What to make of the match."""
    list: Flag = False
    """Take every match, as a list."""
    regex: Annotated[str, AfterValidator(_pattern)] | None = None
    """Keep only this pattern's match, or its first group."""

    @property
    def selection(self) -> Selection | None:
        explicit = super().selection
        if explicit and self.select is not None:
            raise ValueError("give only one of select, css, xpath and jmespath")
        return explicit if self.select is None else Selection(self.select)


ShortField = Annotated[
    Field,
    BeforeValidator(
        lambda value: {"select": value} if isinstance(value, str) else value,
        json_schema_input_type=Field | str,
    ),
]


class Param(_Part):
    key: Text
    value: Text = ""


Params = Annotated[
    list[Param],
    BeforeValidator(
        _as_pairs, json_schema_input_type=list[Param] | dict[str, Scalar | list[Scalar]]
    ),
]


class Follow(_Part):
    """More fields, from a page that each row links to."""

    link: ShortField
    """The link within the row."""
    fields: dict[str, ShortField]
    """What to take from that page."""
    wait_for: Css | None = None
    """Render that page, and wait for this CSS selector."""


class Track(_Selecting):
    """One step: search, harvest, reset, then the further tracks."""

    prefix: Text = ""
    """A tag name. Blank means any tag."""
    param_name: Text = ""
    """An attribute. Blank means no condition."""
    param_value: Text | None = None
    """That attribute's whole value, exactly, spaces included."""
    recycle: Flag = False
    """Harvest what this step found."""
    record: Text = ""
    """The harvest's label."""
    reset: Flag = False
    """Go back to the whole document."""
    track_beans: list["Track"] = []
    """Further tracks, which share the current set."""
    fields: dict[str, ShortField] = {}
    """Harvest a row with these fields for each match."""
    follow: Follow | None = None
    type: Text = ""
    """Ignored, as in Seeker."""

    @property
    def gives_rows(self) -> bool:
        return bool(self.fields or self.follow)

    @property
    def harvests(self) -> bool:
        return self.recycle or self.gives_rows

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.selection and (self.prefix.strip() or self.param_name.strip()):
            raise ValueError(
                "a selector stands in place of prefix and paramName: give only one kind"
            )
        if self.css and re.search(r"::(?:text|attr)", self.css):
            raise ValueError(
                f"`{self.css}`: a track finds elements; ::text and ::attr are for fields"
            )
        if self.follow and (twice := self.fields.keys() & self.follow.fields.keys()):
            raise ValueError(f"the field {min(twice)!r} is in both fields and follow.fields")
        in_json = self.jmespath is not None if self.selection or self.prefix else None
        for field in [*self.fields.values(), *([self.follow.link] if self.follow else [])]:
            if field.selection:
                field.selection.check(in_json=in_json)
        return self


class Login(_Part):
    """A form to fill in before the first page."""

    uri: Address
    """The page with the form. If it has none, the values are posted to this address."""
    params: Params = []
    """The values to fill in. Hidden ones are kept."""
    form: ShortField | None = None
    """Which form, if not the one with a password box."""
    success: ShortField | None = None
    """Something that only a successful login shows."""


class Header(_Part):
    """The request."""

    uri: Address
    """The first page. `${name}` is a secret variable, here and in every other request value."""
    method: Annotated[
        Literal["get", "post"],
        BeforeValidator(
            _lower, json_schema_input_type=Literal["get", "post", "GET", "POST", "Get", "Post"]
        ),
    ] = "get"
    params: Params = []
    """The query for GET, or the form for POST."""
    json_body: Any = pydantic.Field(default=None, alias="json")
    """A JSON body, sent by POST."""
    headers: dict[HeaderName, Text] = {}
    cookies: dict[HeaderName, Text] = {}
    encoding: Annotated[str, AfterValidator(_encoding)] = "utf-8"
    """The encoding of query and form values."""
    format: Annotated[Literal["html", "xml", "json"], BeforeValidator(_lower)] | None = None
    """What the pages are, where their Content-Type misleads."""
    render: Flag = False
    """Run the pages' scripts in a browser first."""
    wait_for: Css | None = None
    """With rendering, which this turns on: a CSS selector to wait for on each page of the list."""
    login: Login | None = None
    next: ShortField | None = None
    """The link to the next page."""
    page_param: str | None = None
    """A parameter to count up for each next page."""
    page_step: Annotated[int, pydantic.Field(ge=1)] = 1
    max_pages: Annotated[int, pydantic.Field(ge=1)] = DEFAULT_MAX_PAGES
    searcher: Text = ""
    """The name of a searcher in the AGGREGATOR_SEARCHERS setting."""
    seacher: Text = ""
    """Seeker's spelling of `searcher`."""

    @property
    def searcher_name(self) -> str | None:
        name = (self.searcher or self.seacher).strip()
        return None if name in ("", BUILT_IN_SEARCHER) else name

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.next and self.page_param:
            raise ValueError("give next or pageParam, not both")
        if (
            self.json_body is not None
            and "method" in self.model_fields_set
            and self.method == "get"
        ):
            raise ValueError("a json body is sent by POST, but the method is GET")
        return self


class Plan(_Part):
    """An Aggregator plan, in Seeker's format."""

    header: Header
    tracks: list[Track] = []
    """With none, the whole page is harvested."""
    name: str | None = None
    """The name of the output files, if not that of the plan's file."""
    schema_url: str | None = pydantic.Field(default=None, alias="$schema")

    def walk(self) -> Iterator[tuple[str, Track]]:
        """Every track in the order that they run, with where it stands in the plan."""

        def within(tracks: list[Track], path: str) -> Iterator[tuple[str, Track]]:
            for index, track in enumerate(tracks):
                yield f"{path}[{index}]", track
                yield from within(track.track_beans, f"{path}[{index}].trackBeans")

        return within(self.tracks, "tracks")

    @property
    def variables(self) -> set[str]:
        sent = {"uri", "params", "json_body", "headers", "cookies", "login"}
        return names_in(self.header.model_dump(include=sent))
