"""From the elements of one row to the JSON of a plan."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lxml.html import HtmlElement

from aggregator.errors import InputError
from aggregator.files import make_folder, storage_errors, write_whole
from aggregator.learning.paging import next_selector
from aggregator.learning.rows import Rows, find_rows, home_of, lookalikes
from aggregator.learning.selectors import field_selector, first_match, page_selector, row_selector
from aggregator.learning.trimming import trimming_pattern
from aggregator.seeker.element import Element
from aggregator.seeker.visible import visible_text
from aggregator.urls import Url

Draft = dict[str, Any]
Field = str | dict[str, Any]
ADDRESS_ATTRIBUTES = ("href", "src", "data-src", "data-original")


class PlanExists(InputError):
    pass


@dataclass(frozen=True, slots=True)
class Pick:
    node: HtmlElement
    attribute: str = ""
    """Empty for the element's text."""
    part: str = ""
    """The value, where it is only a part of the text."""
    every: bool = False
    """All of its kind in the row, as a list."""


@dataclass(frozen=True, slots=True)
class Details:
    link: HtmlElement
    picks: Mapping[str, Pick]
    """On the page that the link leads to."""


def draft_plan(
    url: Url,
    picks: Mapping[str, Pick],
    next_link: HtmlElement | None = None,
    details: Details | None = None,
) -> Draft:
    nodes = [pick.node for pick in picks.values()] + ([details.link] if details else [])
    rows = find_rows(nodes)
    selectors = {name: field_selector(pick.node, rows) for name, pick in picks.items()}
    rows = _with_odd_rows(rows, list(selectors.values()))
    track: Draft = {
        "css": row_selector(rows, nodes),
        "fields": {name: _field(pick, selectors[name], rows.all) for name, pick in picks.items()},
    }
    if details:
        track["follow"] = {
            "link": field_selector(details.link, rows),
            "fields": {
                name: _field(pick, page_selector(pick.node), [])
                for name, pick in details.picks.items()
            },
        }
    paging = {} if next_link is None else {"next": next_selector(next_link)}
    uri = str(url).replace("${", "$%7B")  # or a redirect could make the plan send it a secret
    return {"header": {"uri": uri, **paging}, "tracks": [track]}


def field_within(pick: Pick, rows: Sequence[HtmlElement]) -> Field | None:
    """The field for a pick in a track that has these rows, or None if it is in none of them."""
    row = home_of(pick.node, rows)
    if row is None:
        return None
    found = Rows(row, list(rows))
    return _field(pick, field_selector(pick.node, found), found.all)


def _with_odd_rows(rows: Rows, selectors: list[str]) -> Rows:
    """A pinned or illustrated row is built otherwise, yet has every field."""
    if len(rows.all) < 2:
        return rows
    known = set(rows.all)
    found = [
        row
        for row in lookalikes(rows.example)
        if row in known or all(first_match(selector, row) is not None for selector in selectors)
    ]
    return Rows(rows.example, found)


def _field(pick: Pick, selector: str, rows: list[HtmlElement]) -> Field:
    language = "xpath" if selector.startswith(".") else "css"
    options: Draft = {"type": "url"} if pick.attribute in ADDRESS_ATTRIBUTES else {}
    if pick.every:
        options["list"] = True
    if pick.attribute not in ("", "href", "src"):
        selector += f"/@{pick.attribute}" if language == "xpath" else f"::attr({pick.attribute})"
    if pick.part:
        found = (first_match(selector, row) for row in rows)
        texts = [visible_text(Element(node)) for node in found if node is not None]
        if pattern := trimming_pattern(pick.part, visible_text(Element(pick.node)), texts):
            options["regex"] = pattern
    return {language: selector, **options} if options else selector


def as_text(draft: Draft) -> str:
    return json.dumps(draft, ensure_ascii=False, indent=2) + "\n"


def save_plan(path: Path, text: str, *, replace: bool) -> None:
    make_folder(path.parent)
    with storage_errors(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder: give the name of a file")
    if replace:
        write_whole(path, [text])
        return
    with storage_errors(path):
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
        except FileExistsError:
            raise PlanExists(f"{path} exists") from None
