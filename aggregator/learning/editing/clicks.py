"""What a click on a page means: a field of some rows or of the page, or new rows."""

from dataclasses import dataclass
from itertools import accumulate
from operator import getitem
from typing import Any, Literal, NamedTuple

from lxml.html import HtmlElement

from aggregator.errors import Message
from aggregator.learning.drafts import Draft, Field
from aggregator.learning.editing.errors import BuilderError
from aggregator.learning.editing.matches import elements
from aggregator.learning.editing.outline import Keys
from aggregator.learning.fields.details import detail_field
from aggregator.learning.fields.naming import column_name
from aggregator.learning.fields.picks import Pick, field_within
from aggregator.learning.json_data.lists import json_field
from aggregator.learning.json_data.paths import JsonPath, jmespath_of
from aggregator.learning.markup.elements import lineage, link_at, text_of
from aggregator.learning.tables.tracks import column_field
from aggregator.learning.tracks import track_for
from aggregator.seeker.harvest import Step
from aggregator.seeker.source import Source

Take = Literal["text", "link", "image", "file"]
Node = HtmlElement | JsonPath


class Named(NamedTuple):
    field: Field
    name: str = ""
    """Empty if it is best told from the field's values."""


@dataclass(frozen=True, slots=True)
class ElementClick:
    source: Source
    pick: Pick

    @property
    def name(self) -> str:
        pick = self.pick
        return column_name(pick.node, [text_of(pick.node)], pick.attribute)

    def in_rows(self, track: Keys, step: Step) -> Named | None:
        """None if it is outside them."""
        found = elements(step.found)
        if "table" not in track:
            field = field_within(self.pick, found) if found else None
            return Named(field) if field else None
        if set(found).isdisjoint(lineage(self.pick.node)):
            return None
        return self._in_table({"table": track["table"], "fields": track.get("fields", {})})

    def on_page(self) -> Named:
        return Named(detail_field(self.pick))

    def new_rows(self) -> tuple[Draft, Named]:
        """A track with no fields yet, for the list that it is in."""
        track = track_for({"": self.pick})
        named = self._in_table(track) if "table" in track else None
        field = track.pop("fields")[""]
        return track, Named(field, named.name if named else "")

    def _in_table(self, track: Draft) -> Named | None:
        found = column_field(track, self.pick)
        return Named(found[1], found[0]) if found else None


@dataclass(frozen=True, slots=True)
class JsonClick:
    source: Source
    path: JsonPath
    is_address: bool

    @property
    def name(self) -> str:
        return json_field(self.source.root, self.path)[1]

    @property
    def value(self) -> Any:
        return self._lineage()[-1]

    def in_rows(self, _: Keys, step: Step) -> Named | None:
        places = {id(row): place for place, row in enumerate(step.found)}
        for depth, value in enumerate(self._lineage()):
            if id(value) in places:
                path = (places[id(value)], *self.path[depth:])
                _rows, name, field = json_field(step.found, path, jmespath_of(()))
                return Named(self._typed(field), name)
        return None

    def on_page(self) -> Named:
        return Named(self._typed(jmespath_of(self.path)), self.name)

    def new_rows(self) -> tuple[Draft, Named]:
        rows, name, field = json_field(self.source.root, self.path)
        return {"jmespath": rows}, Named(self._typed(field), name)

    def _lineage(self) -> list[Any]:
        return list(accumulate(self.path, getitem, initial=self.source.root))

    def _typed(self, field: Field) -> Field:
        if not self.is_address:
            return field
        return ({"jmespath": field} if isinstance(field, str) else field) | {"type": "url"}


Click = ElementClick | JsonClick


def click_on(
    source: Source, node: Node, take: Take | None, *, every: bool = False, field: str | None = None
) -> Click:
    """With no `take`, whatever the element has. `field` is the one that the click is for."""
    if isinstance(node, tuple):
        click = JsonClick(source, node, is_address=take not in (None, "text"))
        if click.is_address and not _is_address(click.value, source):
            raise _lacking("link", field)
        return click
    for kind in {None: ("text", "image", "link"), "file": _file_kinds(node)}.get(take, (take,)):
        if pick := _pick(node, str(kind), source, every):
            return ElementClick(source, pick)
    raise _lacking(take, field)


def _file_kinds(node: HtmlElement) -> tuple[str, ...]:
    return ("image",) if node.tag == "img" else ("link", "image")


def _pick(node: HtmlElement, kind: str, source: Source, every: bool) -> Pick | None:
    if kind == "text":
        is_empty_cell = node.tag in ("td", "th")  # its column is meant
        has_text = text_of(node) or (is_empty_cell and not len(node))
        return Pick(node, every=every) if has_text else None
    found = link_at(node, source) if kind == "link" else next(node.iter("img"), None)
    return None if found is None else Pick(found, "href" if kind == "link" else "src", every=every)


def _is_address(value: Any, source: Source) -> bool:
    is_word = isinstance(value, str) and len(value.split()) == 1
    return is_word and any(mark in value for mark in "/?.") and bool(source.resolve(value))


def _lacking(take: Take | None, field: str | None) -> BuilderError:
    kind, message = {
        "link": ("not_a_link", Message("That is not a link.")),
        "file": ("not_a_link", Message("That is not a link.")),
        "image": ("no_image", Message("That is not an image.")),
    }.get(take or "", ("no_value", Message("There is no text there.")))
    if field:
        message = Message("{name}: {cause}", name=field, cause=message)
    return BuilderError(kind, message, field)
