"""A plan as the builder's page shows it: its levels, and where on their pages each part is."""

from contextlib import suppress
from typing import Any

from aggregator.learning.editing import in_full, row_fields
from aggregator.learning.keywords import slots_of
from aggregator.learning.matches import row_scopes
from aggregator.learning.outline import Level, kept_parts, levels_of
from aggregator.seeker.fields import read_link
from aggregator.seeker.model import Field, Follow, Track
from aggregator.seeker.model.each import Range
from aggregator.seeker.model.paging import Paged
from aggregator.seeker.selectors import BadSelector
from aggregator.web.builder.bench import Bench, Sheet
from aggregator.web.builder.marks import marks_for

Json = dict[str, Any]


def describe(bench: Bench) -> Json:
    header, sheets = bench.plan.header, dict(enumerate(bench.sheets))
    levels = [_ShownLevel(level, sheets.get(level.number)) for level in levels_of(bench.draft)]
    return {
        "plan": bench.text,
        "url": header.uri,
        "pages": bench.keys,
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
            for slot in slots_of(bench.draft)
        ],
        "kept": kept_parts(bench.draft),
    }


class _ShownLevel:
    """With no sheet, it has all but the counts and the marks."""

    def __init__(self, level: Level, sheet: Sheet | None) -> None:
        self.level = level
        self._sheet = sheet
        self._step = level.step(sheet.harvest) if sheet else None
        self._marks = marks_for(sheet.source) if sheet else None

    def described(self, paged: Paged) -> Json:
        own, sheet = self.level.track, self._sheet
        track = Track.model_validate(own.data) if own else None
        link = track.follow.link if track and track.follow else None
        fields = [("page", self.level.holder.get("fields", {}))]
        fields += [("row", row_fields(own, self._step))] if own else []
        return {
            "page": sheet and sheet.opened.key,
            "url": sheet and str(sheet.source.url),
            "format": sheet and _format(sheet),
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
        if not (self._sheet and self._marks):
            return []
        return [
            {
                "path": step.path,
                "label": _label(step.track),
                "count": len(step.found),
                "nodes": self._marks.of(step.found),
            }
            for step in self._sheet.harvest.steps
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
        way, sheet = paged.next, self._sheet
        if way is None or way.header or way.param:
            text = (way.header or _selector(way)) if way else paged.page_param
            return {"way": "other", "selector": text, "nodes": [], "url": ""} if text else None
        if way.needs_browser:
            nodes = self._nodes(Field(css=way.click), "page") if way.click else []
            kind = "more" if way.click else "scroll"
            return {"way": kind, "selector": way.click or "", "nodes": nodes, "url": ""}
        url = None
        with suppress(BadSelector):  # the plan must open, so that it can be given another
            url = read_link(way, sheet.source.root, sheet.source) if sheet else None
        nodes = self._nodes(way, "page")
        return {"way": "link", "selector": _selector(way), "nodes": nodes, "url": str(url or "")}

    def _nodes(self, field: Field, of: str) -> list[int]:
        if not (self._sheet and self._marks):
            return []
        if of == "page":
            return self._marks.of_field(field, [self._sheet.source.root])
        return self._marks.of_field(field, row_scopes(self._step, field)) if self._step else []


def _format(sheet: Sheet) -> str:
    return "json" if sheet.source.is_json else "html" if sheet.source.root.is_html else "xml"


def _selector(field: Field) -> str:
    parts = [field.column, field.selection and field.selection.text]
    return " ".join(str(part) for part in parts if part)


def _label(track: Track) -> str:
    if track.selection:
        return track.selection.text
    value = "" if track.param_value is None else f'="{track.param_value}"'
    return (track.prefix or "*") + (f"[{track.param_name}{value}]" if track.param_name else "")
