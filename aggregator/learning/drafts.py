"""From the elements of one row to the JSON of a plan."""

import json
from collections.abc import Mapping
from pathlib import Path

from lxml.html import HtmlElement

from aggregator.errors import InputError
from aggregator.files import make_folder, storage_errors, write_whole
from aggregator.learning.paging import next_selector
from aggregator.learning.picks import (
    ADDRESS_ATTRIBUTES,
    Draft,
    Field,
    Pick,
    field_for,
    field_within,
)
from aggregator.learning.rows import Rows, home_of, odd_rows, rows_across
from aggregator.learning.selectors import field_selector, first_match, row_selector
from aggregator.learning.tables import table_track
from aggregator.urls import Url

__all__ = ["ADDRESS_ATTRIBUTES", "Draft", "Field", "Pick", "field_within"]


class PlanExists(InputError):
    pass


def draft_plan(
    url: Url,
    picks: Mapping[str, Pick],
    next_link: HtmlElement | None = None,
    *,
    are_values: bool = False,
) -> Draft:
    """With `are_values`, the picks were typed as data, so none of them is a table's heading."""
    track = table_track(picks, are_values=are_values) or _list_track(picks)
    paging = {} if next_link is None else {"next": next_selector(next_link)}
    uri = str(url).replace("${", "$%7B")  # or a redirect could make the plan send it a secret
    return {"header": {"uri": uri, **paging}, "tracks": [track]}


def rows_of(picks: Mapping[str, Pick]) -> Rows:
    return rows_across([_anchor(pick) for pick in picks.values()])


def _anchor(pick: Pick) -> HtmlElement:
    """A list's members are not the rows, so what holds them stands for them."""
    if not pick.every:
        return pick.node
    holders = (one for one in pick.node.iterancestors() if len(one.findall("*")) > 1)
    return next(holders, pick.node)


def _list_track(picks: Mapping[str, Pick]) -> Draft:
    rows = rows_of(picks)
    homes = {name: home_of(pick.node, rows.all) for name, pick in picks.items()}
    own = {
        name: Rows(rows.example if home is None else home, rows.all) for name, home in homes.items()
    }
    rows = _with_odd_rows(rows, [field_selector(picks[name].node, own[name]) for name in picks])
    return {
        "css": row_selector(rows, [pick.node for pick in picks.values()]),
        "fields": {
            name: field_for(pick, Rows(own[name].example, rows.all)) for name, pick in picks.items()
        },
    }


def _with_odd_rows(rows: Rows, selectors: list[str]) -> Rows:
    """A pinned or illustrated row is built otherwise, yet has every field."""
    if len(rows.all) < 2:
        return rows
    found = [
        row
        for row in odd_rows(rows)
        if all(first_match(selector, row) is not None for selector in selectors)
    ]
    return Rows(rows.example, [*rows.all, *found])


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
