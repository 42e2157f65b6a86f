"""From the picks of one row to the track that reads every row."""

from collections.abc import Mapping

from aggregator.learning.drafts import Draft
from aggregator.learning.fields.picks import Pick, field_for
from aggregator.learning.markup.elements import holder_of
from aggregator.learning.markup.rows import Rows, home_of, odd_rows, rows_across
from aggregator.learning.markup.selectors import field_selector, first_match, row_selector
from aggregator.learning.tables.tracks import table_track


def track_for(picks: Mapping[str, Pick], *, are_values: bool = False) -> Draft:
    """With `are_values`, the picks were typed as data, so none of them is a table's heading."""
    return table_track(picks, are_values=are_values) or _list_track(picks)


def rows_of(picks: Mapping[str, Pick]) -> Rows:
    """A list's members are not the rows, so what holds them stands for them."""
    return rows_across([holder_of(one.node) if one.every else one.node for one in picks.values()])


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
