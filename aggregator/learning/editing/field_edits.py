"""Edits of a plan's fields and levels that need no click. Each changes the draft in place."""

from collections.abc import Collection, Sequence

from aggregator.errors import Message
from aggregator.learning.drafts import Draft, in_full
from aggregator.learning.editing.errors import BuilderError
from aggregator.learning.editing.outline import Keys, Level, field_names, gives_rows, levels_of
from aggregator.learning.markup.elements import common_ancestor
from aggregator.learning.pagers.in_html import END_KEYS, PAGER_KEYS
from aggregator.learning.tables.tracks import listed_fields
from aggregator.seeker.harvest import Step
from aggregator.seeker.model import Track
from aggregator.seeker.source import Source

Sources = Sequence[Source]
"""A page for each level, as far down as there are any."""


def rename(draft: Draft, sources: Sources, name: str, to: str) -> None:
    level, owner = find_field(draft, sources, name)
    if (to := to.strip()) == name:
        return
    name_every_column(level, owner, sources)
    require_unused(draft, to, name, column_names(draft, sources))
    fields = owner["fields"]
    if "table" in owner and _is_column(owner, name):
        fields[name] = {"column": name, **fields[name]}
    owner["fields"] = {to if own == name else own: field for own, field in fields.items()}
    plan = Keys(draft)
    if name in _keys(plan) and name not in field_names(draft):
        keys = [to if key == name else key for key in _keys(plan)]
        plan["key"] = to if isinstance(plan["key"], str) else keys


def retype(draft: Draft, sources: Sources, name: str, kind: str | None, every: bool | None) -> None:
    """None leaves the type, or whether it is a list, as it is."""
    level, owner = find_field(draft, sources, name)
    if name not in owner.get("fields", ()):
        name_every_column(level, owner, sources)
    fields = owner["fields"]
    field = Keys(in_full(fields[name]))
    for key, value, default in (("type", kind, "text"), ("list", every, False)):
        if value == default:
            field.discard(key)
        elif value is not None:
            field[key] = value
    fields[name] = field.data


def move(draft: Draft, sources: Sources, name: str, to: int) -> None:
    level, owner = find_field(draft, sources, name)
    name_every_column(level, owner, sources)
    names = [own for own in owner["fields"] if own != name]
    names.insert(to, name)
    owner["fields"] = {own: owner["fields"][own] for own in names}


def remove(draft: Draft, sources: Sources, name: str) -> None:
    level, owner = find_field(draft, sources, name)
    name_every_column(level, owner, sources)
    before = field_names(draft)
    del owner["fields"][name]
    if owner is not level.holder and not (owner["fields"] or "follow" in owner):
        _drop_rows(level, owner)
    elif "table" in owner:
        _keep_to_named_columns(owner, name)
    drop_stale_keys(draft, before - field_names(draft))


def clear(draft: Draft, number: int) -> None:
    """Start the level afresh. The first keeps its pager, which needs no rows."""
    level, before = level_at(draft, number), field_names(draft)
    drop_tracks(level)
    if number:
        level.holder["fields"] = {}
    else:
        level.holder.discard("key")
    drop_stale_keys(draft, before - field_names(draft))


def unfollow(draft: Draft, number: int) -> None:
    level, before = level_at(draft, number), field_names(draft)
    if track := level.track:
        track.discard("follow")
        if not gives_rows(track):
            _drop_rows(level, track)
    drop_stale_keys(draft, before - field_names(draft))


def limit_pages(level: Level, pages: int | None) -> None:
    if pages is None:
        level.paging.discard("maxPages")
    else:
        level.paging["maxPages"] = pages


def level_at(draft: Draft, number: int) -> Level:
    levels = levels_of(draft)
    if number >= len(levels):
        raise BuilderError(
            "no_such_level", Message("Choose the link that leads to this page first.")
        )
    return levels[number]


def source_of(level: Level, sources: Sources) -> Source:
    if level.number >= len(sources):
        raise BuilderError("no_page", Message("This needs the page, which can't be shown."))
    return sources[level.number]


def find_field(draft: Draft, sources: Sources, name: str) -> tuple[Level, Keys]:
    """Its level, and the track or follow that has it."""
    levels = levels_of(draft)
    for level in levels:
        for owner in level.owners:
            if name in owner.get("fields", ()):
                return level, owner
    for level, source in zip(levels, sources, strict=False):
        if (track := level.track) and name in _row_fields_on(level, source):
            return level, track
    raise BuilderError("no_such_field", Message("There is no field {name}.", name=name), name)


def column_names(draft: Draft, sources: Sources) -> set[str]:
    """With those that only a table's headings give."""
    pairs = zip(levels_of(draft), sources, strict=False)
    return field_names(draft).union(*(_row_fields_on(level, source) for level, source in pairs))


def require_unused(draft: Draft, name: str, field: str, taken: Collection[str] = ()) -> None:
    """`field` is the one that is to get the name."""
    if not name:
        raise BuilderError("name_empty", Message("Give each field a name."), field)
    if name in taken or name in field_names(draft):
        raise BuilderError(
            "name_taken", Message("There is a field {name} already.", name=name), field
        )


def row_fields(track: Keys, step: Step | None) -> Draft:
    """With the columns that a table track takes without naming them."""
    fields: Draft = track.get("fields", {})
    if step is None or not (step.found and _takes_every_column(track)):
        return fields
    scope = common_ancestor([one.node for one in step.found])
    return listed_fields({"table": track["table"], "fields": fields}, scope)


def name_every_column(level: Level, owner: Keys, sources: Sources) -> None:
    """Give a track that takes a whole table a field for each column."""
    if _takes_every_column(owner):
        owner["fields"] = _row_fields_on(level, source_of(level, sources))
    if _takes_every_column(owner):
        raise BuilderError("no_page", Message("This needs the table, which is not on the page."))


def drop_stale_keys(draft: Draft, gone: Collection[str]) -> None:
    """What is left of a `key` would take different rows for one, so all of it goes."""
    plan = Keys(draft)
    if any(key in gone for key in _keys(plan)):
        del plan["key"]


def _keys(plan: Keys) -> list[str]:
    keys = plan.get("key", [])
    return [keys] if isinstance(keys, str) else keys


def _row_fields_on(level: Level, source: Source) -> Draft:
    track = level.track
    if track is None:
        return {}
    return row_fields(track, level.step(level.harvest(source)) if "table" in track else None)


def _takes_every_column(owner: Keys) -> bool:
    fields = Track.model_validate(owner.data).fields.values() if "table" in owner else None
    return fields is not None and not any(field.column for field in fields)


def _is_column(track: Keys, name: str) -> bool:
    """Whether the field stands for the column of its own name."""
    field = Track.model_validate(track.data).fields[name]
    return not (field.selection or field.column)


def _keep_to_named_columns(track: Keys, removed: str) -> None:
    """With no `column` left in it, the track would take the whole table again."""
    if not _takes_every_column(track):
        return
    fields = track["fields"]
    name = next((name for name in fields if _is_column(track, name)), None)
    if name is None:
        message = Message("{name} is the table's last column. Add another first.", name=removed)
        raise BuilderError("table_column", message, removed)
    fields[name] = {"column": name, **fields[name]}


def _drop_rows(level: Level, track: Keys) -> None:
    """If other tracks harvest, it stays as a step, since they may search within its matches."""
    track.discard("fields")
    if "table" in track:
        track["css"] = track.pop("table")
    others = [Track.model_validate(one.data) for one in level.tracks.values()]
    if not any(one.harvests for one in others):
        drop_tracks(level)
    elif level.holder["tracks"][0] is track.data and _leaves_no_trace(track):
        del level.holder["tracks"][0]


def _leaves_no_trace(track: Keys) -> bool:
    step = Track.model_validate(track.data)
    return step.reset and not (step.harvests or step.track_beans)


def drop_tracks(level: Level) -> None:
    if level.number:
        level.holder.discard("tracks", *PAGER_KEYS, *END_KEYS)
        level.holder.setdefault("fields", {})
    else:
        level.holder["tracks"] = []
