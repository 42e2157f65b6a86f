"""A plan as the builder's page shows it: its levels, and where on their pages each part is."""

from contextlib import suppress
from typing import Any

from aggregator.learning.drafts import in_full
from aggregator.learning.editing.field_edits import row_fields
from aggregator.learning.editing.keywords import slots_of
from aggregator.learning.editing.matches import row_scopes
from aggregator.learning.editing.outline import Level, kept_parts, levels_of
from aggregator.seeker.fields import read_link
from aggregator.seeker.model import Field, Follow, Track
from aggregator.seeker.model.each import Range
from aggregator.seeker.model.paging import Paged
from aggregator.seeker.selectors import BadSelector
from aggregator.web.builder.marks import marks_for
from aggregator.web.builder.workspace import LevelPage, Workspace

Json = dict[str, Any]


def describe(workspace: Workspace) -> Json:
    header, level_pages = workspace.plan.header, dict(enumerate(workspace.level_pages))
    levels = [
        _ShownLevel(level, level_pages.get(level.number)) for level in levels_of(workspace.draft)
    ]
    return {
        "plan": workspace.text,
        "url": header.uri,
        "pages": workspace.keys,
        "levels": [
            one.described(Follow.model_validate(one.level.holder.data) if number else header)
            for number, one in enumerate(levels)
        ],
        "tracks": levels[0].tracks(),
        "keywords": [
            {
                "name": name,
                "values": one.model_dump(by_alias=True) if isinstance(one, Range) else one,
            }
            for name, one in header.each.items()
        ],
        "slots": [
            {"slot": slot.key, "label": slot.label, "value": slot.value}
            for slot in slots_of(workspace.draft)
        ],
        "kept": kept_parts(workspace.draft),
    }


class _ShownLevel:
    """With no page, it has all but the counts and the marks."""

    def __init__(self, level: Level, level_page: LevelPage | None) -> None:
        self.level = level
        self._level_page = level_page
        self._step = level.step(level_page.harvest) if level_page else None
        self._marks = marks_for(level_page.source) if level_page else None

    def described(self, paged: Paged) -> Json:
        own, level_page = self.level.track, self._level_page
        track = Track.model_validate(own.data) if own else None
        link = track.follow.link if track and track.follow else None
        fields = [("page", self.level.holder.get("fields", {}))]
        fields += [("row", row_fields(own, self._step))] if own else []
        return {
            "page": level_page and level_page.opened.key,
            "url": level_page and str(level_page.source.url),
            "format": level_page and _format(level_page),
            "rows": track and self._rows(track),
            "fields": [
                self._field(name, Field.model_validate(in_full(field)), of, track)
                for of, group in fields
                for name, field in group.items()
            ],
            "pager": self._pager(paged),
            "maxPages": self.level.paging.get("maxPages"),
            "link": link and {"selector": _selector(link), "nodes": self._nodes(link, "row")},
        }

    def tracks(self) -> list[Json]:
        if not (self._level_page and self._marks):
            return []
        return [
            {
                "path": step.path,
                "label": _label(step.track),
                "count": len(step.found),
                "nodes": self._marks.of(step.found),
            }
            for step in self._level_page.harvest.steps
        ]

    def _rows(self, track: Track) -> Json:
        step, marks = self._step, self._marks
        return {
            "selector": _label(track),
            "table": bool(track.table),
            "count": len(step.rows) if step else 0,
            "nodes": marks.of(row_scopes(step)) if step and marks else [],
        }

    def _field(self, name: str, field: Field, of: str, track: Track | None) -> Json:
        if of == "row" and track and track.table and not (field.column or field.selection):
            field = field.model_copy(update={"column": name})
        return {
            "name": name,
            "type": field.type,
            "list": field.list,
            "selector": _selector(field),
            "of": of,
            "column": bool(field.column),
            "nodes": self._nodes(field, of),
        }

    def _pager(self, paged: Paged) -> Json | None:
        way, level_page = paged.next, self._level_page
        if way is None or way.header or way.param:
            text = (way.header or _selector(way)) if way else paged.page_param
            return {"way": "other", "selector": text, "nodes": [], "url": ""} if text else None
        if way.needs_browser:
            nodes = self._nodes(Field(css=way.click), "page") if way.click else []
            kind = "more" if way.click else "scroll"
            return {"way": kind, "selector": way.click or "", "nodes": nodes, "url": ""}
        url = None
        with suppress(BadSelector):  # the plan must open, so that it can be given another
            url = read_link(way, level_page.source.root, level_page.source) if level_page else None
        nodes = self._nodes(way, "page")
        return {"way": "link", "selector": _selector(way), "nodes": nodes, "url": str(url or "")}

    def _nodes(self, field: Field, of: str) -> list[int]:
        if not (self._level_page and self._marks):
            return []
        if of == "page":
            return self._marks.of_field(field, [self._level_page.source.root])
        return self._marks.of_field(field, row_scopes(self._step, field)) if self._step else []


def _format(level_page: LevelPage) -> str:
    return (
        "json" if level_page.source.is_json else "html" if level_page.source.root.is_html else "xml"
    )


def _selector(field: Field) -> str:
    parts = [field.column, field.selection and field.selection.text]
    return " ".join(str(part) for part in parts if part)


def _label(track: Track) -> str:
    if track.selection:
        return track.selection.text
    value = "" if track.param_value is None else f'="{track.param_value}"'
    return (track.prefix or "*") + (f"[{track.param_name}{value}]" if track.param_name else "")
