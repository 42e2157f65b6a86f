"""The data that a page keeps in its scripts, for them to build it from."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lxml.html import HtmlElement

from aggregator.learning.drafts import Draft
from aggregator.learning.json_data.lists import JsonList
from aggregator.learning.json_data.paths import jmespath_of
from aggregator.seeker.script_data import data_in

_ATTRIBUTES = ("data-page", "data-props", "data-state")
_PLAIN_ID = re.compile(r"[A-Za-z_][A-Za-z_-]*")
_MARK = re.compile(r"[A-Za-z_$][\w$.]{2,60}(?=\s*=\s*(?:[\[{(]|JSON\.parse))", re.ASCII)
_KEY = re.compile(r"[A-Za-z_]\w{3,40}(?=\\?[\"']?\s*:)", re.ASCII)


class ScriptState(NamedTuple):
    parsing: Draft
    """The track that parses it."""
    data: Any
    is_alone: bool
    """Whether that track finds no other data."""

    def tracks(self, rows: JsonList, track: Draft) -> list[Draft]:
        """`track` reads `rows` from this data, and must not read the script's other arrays."""
        if not self.is_alone and track["jmespath"] == "@":
            fullest = max(rows.columns, key=lambda path: len(rows.columns[path]))
            track = track | {"jmespath": f"[?{jmespath_of(fullest)} != `null`]"}
        return [self.parsing, track]


def states_in(root: HtmlElement) -> Iterator[ScriptState]:
    scripts = [script for script in root.iter("script") if script.text]
    for script in scripts:
        found = list(data_in(script.text or ""))
        if found and (selector := _selector(script, scripts)):
            yield from (
                ScriptState(selector | {"parse": "json"}, one, not found[1:]) for one in found
            )
    for name in _ATTRIBUTES:
        found = [one for text in root.xpath(f"//@{name}") for one in data_in(text)]
        parsing = {"css": f"[{name}]::attr({name})", "parse": "json"}
        yield from (
            ScriptState(parsing, one, not found[1:]) for one in found if isinstance(one, dict)
        )


def _selector(script: HtmlElement, scripts: list[HtmlElement]) -> Draft | None:
    """By its id, or else by a name that no other script has."""
    if _PLAIN_ID.fullmatch(name := script.get("id", "")):
        return {"css": f"script#{name}"}
    others = "\n".join(other.text or "" for other in scripts if other is not script)
    code = script.text or ""
    for mark in dict.fromkeys([*_MARK.findall(code)[:20], *_KEY.findall(code)[:20]]):
        if mark not in others:
            return {"xpath": f"//script[contains(., '{mark}')]"}
    return None
