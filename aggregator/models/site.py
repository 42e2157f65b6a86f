"""A listed site. The item, the stored row, the JSON line, the CSV and OpenSearch follow this."""

from dataclasses import dataclass, replace
from types import NoneType, UnionType
from typing import Annotated, Literal, TypedDict, get_args, get_origin, get_type_hints

from aggregator.text.keywords import Keyword


@dataclass(frozen=True, slots=True)
class Field:
    table: Literal["listings", "sites", "curation"] = "listings"
    """The table that has a column of this name."""
    search_as: Literal["text", "date"] | None = None
    """For a string that a search server should not match only as a whole."""
    name: str = ""
    kind: type = str
    is_optional: bool = False


class Site(TypedDict):
    """A line of sites.jsonl. The fields that a user's pipelines add come after these.

    A new field goes last, so that the columns of the CSV keep their places.
    """

    domain: Annotated[str, Field("sites")]
    url: str
    title: Annotated[str, Field(search_as="text")]
    description: Annotated[str, Field(search_as="text")]
    language: str
    keywords: list[Keyword]
    title_words: list[str]
    links: list[str]
    feeds: list[str]
    depth: Annotated[int, Field("sites")]
    found_on: Annotated[str | None, Field("sites")]
    fetched_at: Annotated[str, Field(search_as="date")]
    rendered: bool
    starred: Annotated[bool, Field("curation")]
    note: Annotated[str, Field("curation", search_as="text")]
    kind: str
    subjects: list[str]
    last_posted: Annotated[str | None, Field(search_as="date")]
    member: Annotated[bool, Field("sites")]
    status: Annotated[str, Field("sites")]


def _field(name: str, hint: object) -> Field:
    field = Field()
    if get_origin(hint) is Annotated:
        hint, field = get_args(hint)
    kinds = get_args(hint) if isinstance(hint, UnionType) else (hint,)
    kind = get_origin(kinds[0]) or kinds[0]
    return replace(field, name=name, kind=kind, is_optional=NoneType in kinds)


FIELDS = {
    name: _field(name, hint) for name, hint in get_type_hints(Site, include_extras=True).items()
}


def added_fields(site: Site) -> dict[str, object]:
    return {name: value for name, value in site.items() if name not in FIELDS}


def star(site: Site) -> str:
    """What goes before the title of a starred site."""
    return "★ " if site["starred"] else ""
