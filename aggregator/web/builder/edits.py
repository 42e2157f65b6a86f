"""The edits that the builder's page may ask for, each applied to the plan that comes with it."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt

from aggregator.errors import Message
from aggregator.learning.drafts import Draft
from aggregator.learning.editing import click_edits, field_edits, keywords, pager_edits
from aggregator.learning.editing.clicks import Node, Take
from aggregator.learning.editing.errors import BuilderError
from aggregator.learning.editing.outline import Level
from aggregator.learning.exploring import explore_page
from aggregator.seeker.model.field import FieldType
from aggregator.seeker.source import Source
from aggregator.web.builder.inert_copy import numbered
from aggregator.web.builder.json_tree import json_paths
from aggregator.web.builder.page_cache import address_mark, have_same_nodes
from aggregator.web.builder.workspace import Workspace


class EditContext:
    """A plan under edit, and the pages that the user saw."""

    def __init__(self, workspace: Workspace, seen: list[str]) -> None:
        self.draft = workspace.draft
        self.level_pages = workspace.level_pages
        self.sources = [level_page.source for level_page in workspace.level_pages]
        self.keys = workspace.keys
        """Of the pages to show next."""
        self.added: str | None = None
        self._seen = seen

    def level(self, number: int) -> Level:
        return field_edits.level_at(self.draft, number)

    def source(self, number: int) -> Source:
        return field_edits.source_of(self.level(number), self.sources)

    def node(self, level: int, number: int) -> Node:
        source = self.source(level)
        if level >= len(self._seen) or not have_same_nodes(self._seen[level], self.keys[level]):
            message = Message("The page has changed since it was shown. Click again.")
            raise BuilderError("page_changed", message)
        if not (source.is_json or source.root.is_html):
            raise BuilderError(
                "not_html", Message("This is XML. Only HTML and JSON can be clicked.")
            )
        nodes = json_paths(source.root) if source.is_json else numbered(source.root.node)
        if number >= len(nodes):
            message = Message("The page has no element {number}.", number=number)
            raise BuilderError("no_such_node", message)
        return nodes[number]


class _OfLevel(BaseModel):
    level: NonNegativeInt = 0


class _OfField(BaseModel):
    name: str


class Add(_OfLevel):
    op: Literal["add"]
    node: NonNegativeInt
    take: Take | None = None
    all: bool = False
    name: str | None = None

    def apply(self, on: EditContext) -> None:
        node = on.node(self.level, self.node)
        on.added = click_edits.add_field(
            on.draft, on.sources, self.level, node, self.take, self.name, every=self.all
        )


class Repick(_OfField):
    op: Literal["repick"]
    node: NonNegativeInt
    take: Take | None = None
    all: bool | None = None

    def apply(self, on: EditContext) -> None:
        level, _ = field_edits.find_field(on.draft, on.sources, self.name)
        node = on.node(level.number, self.node)
        click_edits.repick(on.draft, on.sources, self.name, node, self.take, self.all)


class Rename(_OfField):
    op: Literal["rename"]
    to: str

    def apply(self, on: EditContext) -> None:
        field_edits.rename(on.draft, on.sources, self.name, self.to)


class Retype(_OfField):
    op: Literal["retype"]
    type: FieldType | None = None
    all: bool | None = None

    def apply(self, on: EditContext) -> None:
        field_edits.retype(on.draft, on.sources, self.name, self.type, self.all)


class Move(_OfField):
    op: Literal["move"]
    to: NonNegativeInt

    def apply(self, on: EditContext) -> None:
        field_edits.move(on.draft, on.sources, self.name, self.to)


class Remove(_OfField):
    op: Literal["remove"]

    def apply(self, on: EditContext) -> None:
        field_edits.remove(on.draft, on.sources, self.name)


class Clear(_OfLevel):
    op: Literal["clear"]

    def apply(self, on: EditContext) -> None:
        field_edits.clear(on.draft, self.level)


class Pager(_OfLevel):
    op: Literal["pager"]
    way: Literal["link", "more", "scroll", "auto", "none"]
    node: NonNegativeInt | None = None
    param: str | None = None
    """For a cursor in JSON: the parameter that takes it."""

    def apply(self, on: EditContext) -> None:
        pager_edits.set_pager(on.level(self.level), self._keys(on))

    def _keys(self, on: EditContext) -> Draft:
        if self.way in ("none", "scroll"):
            return {"next": {"scroll": True}} if self.way == "scroll" else {}
        level, source = on.level(self.level), on.source(self.level)
        page = on.level_pages[self.level].opened.page
        if self.way == "auto" or self.node is None:
            if keys := pager_edits.found_pager(level, page, source):
                return keys
            raise BuilderError(
                "no_pager", Message("No pager was found. Click the way to the next page.")
            )
        if isinstance(node := on.node(self.level, self.node), tuple):
            return pager_edits.json_pager(source, node, self.param)
        return pager_edits.clicked_pager(level, page, source, node, is_link=self.way == "link")


class Limit(_OfLevel):
    op: Literal["limit"]
    pages: PositiveInt | None = None

    def apply(self, on: EditContext) -> None:
        field_edits.limit_pages(on.level(self.level), self.pages)


class Follow(_OfLevel):
    op: Literal["follow"]
    node: NonNegativeInt

    def apply(self, on: EditContext) -> None:
        node = on.node(self.level, self.node)
        href = click_edits.follow(on.draft, on.sources, self.level, node)
        if url := on.source(self.level).resolve(href):
            on.keys[self.level + 1 :] = [address_mark(url)]


class Unfollow(_OfLevel):
    op: Literal["unfollow"]

    def apply(self, on: EditContext) -> None:
        field_edits.unfollow(on.draft, self.level)


class Rows(_OfLevel):
    op: Literal["rows"]
    node: NonNegativeInt | None = None

    def apply(self, on: EditContext) -> None:
        source = on.source(self.level)
        if self.node is not None:
            node = on.node(self.level, self.node)
            click_edits.set_rows(on.draft, self.level, [])
            on.added = click_edits.add_field(
                on.draft, on.sources, self.level, node, starts_rows=True
            )
            return
        page, level = on.level_pages[self.level].opened.page, on.level(self.level)
        proposals = explore_page(page).proposals
        if not proposals:
            raise BuilderError(
                "no_list", Message("No list was found. Click a value in one of its rows.")
            )
        click_edits.set_rows(on.draft, self.level, proposals[0].draft["tracks"])
        if keys := pager_edits.found_pager(level, page, source):
            pager_edits.set_pager(level, keys)


class Keywords(_OfField):
    op: Literal["keywords"]
    values: keywords.Values
    slot: str | None = None

    def apply(self, on: EditContext) -> None:
        keywords.set_keywords(on.draft, self.name.strip(), self.values, self.slot)


class DropKeywords(_OfField):
    op: Literal["drop_keywords"]

    def apply(self, on: EditContext) -> None:
        keywords.drop_keywords(on.draft, self.name)


class Address(BaseModel):
    op: Literal["address"]
    url: str

    def apply(self, on: EditContext) -> None:
        keywords.set_address(on.draft, self.url)


_FieldEdit = Add | Repick | Rename | Retype | Move | Remove
_LevelEdit = Clear | Pager | Limit | Follow | Unfollow | Rows
Edit = Annotated[
    _FieldEdit | _LevelEdit | Keywords | DropKeywords | Address, Field(discriminator="op")
]
