"""Keeping the names of sites that are not shown out of what is said of other sites."""

from collections.abc import Iterable, Sequence, Set

from aggregator.models.site import Site
from aggregator.store.db.database import Database, marks
from aggregator.store.directory.moves import moves_query

_HIDDEN = "EXISTS (SELECT 1 FROM curation WHERE site = sites.id AND hidden = 1)"
_NOT_SHOWN = "EXISTS (SELECT 1 FROM listings WHERE site = sites.id AND shown = 0)"
_UNPUBLISHED = f"({_HIDDEN} OR held = 1 OR {_NOT_SHOWN})"
_BATCH = 5000


def hidden(db: Database) -> set[str]:
    """The names, former ones too, that are left out even of the keeper's own files."""
    return _names(db, _HIDDEN)


def withheld(db: Database, among: Iterable[str] | None = None) -> set[str]:
    """The names that the public must not see: also those of held sites and of candidates."""
    if among is None:
        return _names(db, _UNPUBLISHED)
    asked = list(set(among))
    batches = (asked[start : start + _BATCH] for start in range(0, len(asked), _BATCH))
    return {name for batch in batches for name in _names(db, _UNPUBLISHED, batch)}


def named_in(record: Site) -> list[str]:
    """The other sites that a record names."""
    return [*record["links"], *filter(None, [record["found_on"]])]


def without(names: Set[str], record: Site) -> Site:
    if names.isdisjoint(named_in(record)):
        return record
    links = [name for name in record["links"] if name not in names]
    found_on = None if record["found_on"] in names else record["found_on"]
    return {**record, "links": links, "found_on": found_on}


def _names(db: Database, condition: str, among: Sequence[str] = ()) -> set[str]:
    """Of the sites that meet `condition`, and of those that lead to one."""
    asked = f"domain IN ({marks(among)})" if among else "TRUE"
    rows = db.rows(
        f"{moves_query(asked)} SELECT domain FROM sites WHERE {asked} AND ({condition}"
        f" OR id IN (SELECT origin FROM moves JOIN sites ON domain = name WHERE {condition}))",
        *(*among, *among),
    )
    return {name for (name,) in rows}
