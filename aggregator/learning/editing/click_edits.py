"""Edits of a plan's fields and levels by a click on its page. Each changes the draft in place."""

from typing import Any

from lxml.html import HtmlElement

from aggregator.errors import Message
from aggregator.learning.drafts import SELECTOR_KEYS, Draft, Field, in_full
from aggregator.learning.editing import field_edits
from aggregator.learning.editing.clicks import Click, ElementClick, Named, Node, Take, click_on
from aggregator.learning.editing.errors import BuilderError
from aggregator.learning.editing.field_edits import Sources, level_at, source_of
from aggregator.learning.editing.matches import elements, matches, row_scopes
from aggregator.learning.editing.outline import Keys, Level, field_names
from aggregator.learning.fields.naming import column_name, column_type, unused_name
from aggregator.learning.fields.picks import Pick
from aggregator.learning.markup.elements import lineage, link_at, text_of
from aggregator.learning.tracks import track_for
from aggregator.seeker import model
from aggregator.seeker.harvest import Step
from aggregator.seeker.source import Source

_ADDRESS_TYPES = ("url", "file")


def add_field(
    draft: Draft,
    sources: Sources,
    number: int,
    node: Node,
    take: Take | None = None,
    name: str | None = None,
    *,
    every: bool = False,
    starts_rows: bool = False,
) -> str:
    """Returns its name. With `starts_rows`, it is of a new list, and not of a page as a whole."""
    level = level_at(draft, number)
    source, taken = source_of(level, sources), field_edits.column_names(draft, sources)
    if name is not None:
        field_edits.require_unused(draft, name := name.strip(), name, taken)
    if take is None and not every and isinstance(node, HtmlElement):
        take = _what_is_left(level, source, node)
    click = click_on(source, node, take, every=every, field=name)
    if level.track or (number and not starts_rows):
        owner, named = _place(level, click, name or click.name)
        field_edits.name_every_column(level, owner, sources)
    else:
        track, named = click.new_rows()
        owner = _add_track(level, track)
    own = name or unused_name(named.name or click.name, taken)
    owner.setdefault("fields", {})[own] = named.field
    if take == "file":
        field_edits.retype(draft, sources, own, "file", None)
    if isinstance(click, ElementClick) and owner is not level.holder:
        values = _values(level, source, own)
        if not (name or named.name):
            better = column_name(click.pick.node, values, click.pick.attribute)
            field_edits.rename(draft, sources, own, own := unused_name(better, taken))
        kind = column_type(values, own, source.language)
        if kind in ("number", "date") and len(values) > 1 and not click.pick.attribute:
            field_edits.retype(draft, sources, own, kind, None)
    return own


def repick(
    draft: Draft, sources: Sources, name: str, node: Node, take: Take | None, every: bool | None
) -> None:
    """The field keeps its name and its place, and its type unless `take` says otherwise."""
    level, owner = field_edits.find_field(draft, sources, name)
    source = source_of(level, sources)
    field_edits.name_every_column(level, owner, sources)
    old = _parsed(owner["fields"][name])
    meant = take or ("file" if old.type in _ADDRESS_TYPES else "text")
    click = click_on(source, node, meant, every=old.list if every is None else every, field=name)
    named = click.on_page() if owner is level.holder else _in_rows(level, click)
    is_alone = list(owner["fields"]) == [name] and not owner.others("css", "jmespath", "fields")
    is_misplaced = named is None or len(_values(level, source, name)) < 2
    if owner is not level.holder and is_alone and is_misplaced:
        track, named = click.new_rows()  # no other field needs the rows that a wrong click made
        owner.clear()
        owner.update(track | {"fields": {}})
    if named is None:
        raise _outside(name, owner)
    owner["fields"][name] = named.field
    kind = "file" if take == "file" else "text" if take else old.type
    if kind != "text":
        field_edits.retype(draft, sources, name, kind, None)


def follow(draft: Draft, sources: Sources, number: int, node: Node) -> str:
    """Make the clicked link lead to the next level, and return it as the page writes it."""
    level = level_at(draft, number)
    source = source_of(level, sources)
    click = click_on(source, node, "link")
    if level.track is None:
        add_field(draft, sources, number, node, "link", starts_rows=True)
    named, track = _in_rows(level, click), level.track
    if named is None or track is None:
        raise BuilderError("outside_rows", Message("That link is outside the rows."))
    link = {key: value for key, value in in_full(named.field).items() if key != "type"}
    short = next((link[key] for key in (*SELECTOR_KEYS, "jmespath") if {key} == set(link)), link)
    Keys(track.setdefault("follow", {"link": short, "fields": {}}))["link"] = short
    return str(click.pick.node.get("href") if isinstance(click, ElementClick) else click.value)


def set_rows(draft: Draft, number: int, tracks: list[Draft]) -> None:
    """Give the level other tracks. Fields whose names are in use get new ones."""
    level, before = level_at(draft, number), field_names(draft)
    field_edits.drop_tracks(level)
    field_edits.drop_stale_keys(draft, before - field_names(draft))
    taken = field_names(draft)
    for track in tracks:
        fields: Draft = {}
        for name, field in track.get("fields", {}).items():
            fields[unused_name(name, {*taken, *fields})] = field
        level.holder.setdefault("tracks", []).append(track | ({"fields": fields} if fields else {}))


def _place(level: Level, click: Click, name: str) -> tuple[Keys, Named]:
    """What is to have the clicked field: the rows, or else the page."""
    if (track := level.track) and (named := _in_rows(level, click)):
        return track, named
    if level.number:
        return level.holder, click.on_page()
    if track and isinstance(click, ElementClick) and (field := _widen(level, track, click)):
        return track, Named(field)
    raise _outside(name, track)


def _in_rows(level: Level, click: Click) -> Named | None:
    track, step = level.track, level.step(level.harvest(click.source))
    return click.in_rows(track, step) if track and step else None


def _widen(level: Level, track: Keys, click: ElementClick) -> Field | None:
    """Make the rows take in a pick, if all that they gave stays the same. Returns its field."""
    step = level.step(level.harvest(click.source))
    if step is None or len(level.tracks) > 1 or track.others("css", "fields"):
        return None
    own = step.track.fields
    firsts = {name: elements(matches(field, step.found[:1])) for name, field in own.items()}
    if not all(firsts.values()):
        return None
    picks = {name: Pick(nodes[0], every=own[name].list) for name, nodes in firsts.items()}
    wider = track_for(picks | {"": click.pick})
    added: Field = wider["fields"].pop("")
    for name, field in own.items():
        if options := field.model_dump(include={"type", "regex", "skip"}, exclude_defaults=True):
            wider["fields"][name] = in_full(wider["fields"][name]) | options
    trial = Level(0, Keys({"tracks": [wider]}), level.paging).harvest(click.source)
    if [row.fields for row in trial.harvests] != [row.fields for row in step.rows]:
        return None
    track.clear()
    track.update(wider)
    return added


def _add_track(level: Level, track: Draft) -> Keys:
    """It goes first and then resets, so that the other tracks find what they did."""
    tracks = level.holder.setdefault("tracks", [])
    tracks.insert(0, track | ({"reset": True} if tracks else {}))
    return Keys(tracks[0])


def _what_is_left(level: Level, source: Source, node: HtmlElement) -> Take | None:
    """A second click on a link means its address, and any other second click is a slip."""
    step, link = level.step(level.harvest(source)), link_at(node, source)
    fields = _fields_with_nodes(level, step, source)
    text = text_of(node)

    def has_it(field: model.Field, nodes: list[HtmlElement]) -> bool:
        if not text:
            return node in nodes
        near = set(nodes).intersection([*lineage(node), *node.iter()])
        is_text = field.type not in _ADDRESS_TYPES
        return is_text and any(text_of(one) == text for one in near)

    name = next((name for name, found in fields.items() if has_it(*found)), None)
    if name is None:
        return None
    links = {one for own, nodes in fields.values() if own.type in _ADDRESS_TYPES for one in nodes}
    if link is not None and link not in links:
        return "link"
    raise BuilderError(
        "picked_already", Message("That is the field {name} already.", name=name), name
    )


def _fields_with_nodes(
    level: Level, step: Step | None, source: Source
) -> dict[str, tuple[model.Field, list[HtmlElement]]]:
    found = {}
    for name, given in level.holder.get("fields", {}).items():
        found[name] = (field := _parsed(given)), elements(matches(field, [source.root]))
    if step and (track := level.track):
        for name, given in field_edits.row_fields(track, step).items():
            field = _parsed(given)
            found[name] = field, elements(matches(field, row_scopes(step, field)))
    return found


def _values(level: Level, source: Source, name: str) -> list[Any]:
    step = level.step(level.harvest(source))
    values = ((row.fields or {}).get(name) for row in (step.rows if step else ()))
    return [one for value in values for one in (value if isinstance(value, list) else [value])]


def _parsed(field: Field) -> model.Field:
    return model.Field.model_validate(in_full(field))


def _outside(name: str, track: Keys | None) -> BuilderError:
    """It names the rows' first field too, since that may have been the wrong click."""
    message = Message("{name}: that is outside the rows. Click a value within one.", name=name)
    if track and (first := next(iter(track.get("fields", ())), name)) != name:
        message = Message(
            "{name}: that is not in the rows of {first}. Click in one, undo or start afresh.",
            name=name,
            first=first,
        )
    return BuilderError("outside_rows", message, name)
