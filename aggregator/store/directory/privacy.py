"""Keeping the names of sites that are not shown out of what is said of other sites."""

from collections.abc import Iterable, Iterator, Sequence, Set

from aggregator.models.site import Site
from aggregator.store.db.database import Database, marks
from aggregator.store.directory.moves import moves_query

_HIDDEN = "EXISTS (SELECT 1 FROM curation WHERE site = sites.id AND hidden = 1)"
_NOT_SHOWN = "EXISTS (SELECT 1 FROM listings WHERE site = sites.id AND shown = 0)"
_UNPUBLISHED = f"({_HIDDEN} OR held = 1 OR {_NOT_SHOWN})"
_OWN_SITE = "(member = 1 OR named > 0 OR EXISTS (SELECT 1 FROM listings WHERE site = sites.id))"
_BATCH = 5000


class _Names(Set[str]):
    """It also contains the folders under them, but for those that are sites in their own right."""

    def __init__(self, db: Database, names: set[str]) -> None:
        self._db, self._names = db, names

    def __contains__(self, name: object) -> bool:
        if name in self._names:
            return True
        if not isinstance(name, str) or self._names.isdisjoint(_above(name)):
            return False
        return not self._db.value(f"SELECT 1 FROM sites WHERE domain = ? AND {_OWN_SITE}", name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def hidden(db: Database) -> Set[str]:
    """The names, former ones too, that are left out even of the keeper's own files."""
    return _Names(db, _names(db, _HIDDEN))


def withheld(db: Database, among: Iterable[str] | None = None) -> Set[str]:
    """The names that the public must not see: also those of held sites and of candidates."""
    if among is None:
        return _Names(db, _names(db, _UNPUBLISHED))
    return _names_among(db, _UNPUBLISHED, among)


def unless_hidden(db: Database, record: Site) -> Site | None:
    """The record without the names of hidden sites, or None if it is one's own."""
    if not db.value("SELECT 1 FROM curation WHERE hidden = 1 LIMIT 1"):
        return record
    names = _names_among(db, _HIDDEN, [record["domain"], *named_in(record)])
    return None if record["domain"] in names else without(names, record)


def named_in(record: Site) -> list[str]:
    """The other sites that a record names."""
    return [*record["links"], *filter(None, [record["found_on"]])]


def without(names: Set[str], record: Site) -> Site:
    if names.isdisjoint(named_in(record)):
        return record
    links = [name for name in record["links"] if name not in names]
    found_on = None if record["found_on"] in names else record["found_on"]
    return {**record, "links": links, "found_on": found_on}


def _above(name: str) -> Iterator[str]:
    """The folders that a folder is in, and its host."""
    while "/" in name:
        name = name.rpartition("/")[0]
        yield name


def _names_among(db: Database, condition: str, among: Iterable[str]) -> Set[str]:
    asked = list({name for each in among for name in (each, *_above(each))})
    names: set[str] = set()
    for start in range(0, len(asked), _BATCH):
        some = asked[start : start + _BATCH]
        # Mostly there is none, which is quicker to tell than where each has moved to.
        query = f"SELECT domain FROM sites WHERE domain IN ({marks(some)})"
        if rows := db.rows(f"{query} AND (moved_to IS NOT NULL OR {condition})", *some):
            names |= _names(db, condition, [name for (name,) in rows])
    return _Names(db, names)


def _names(db: Database, condition: str, among: Sequence[str] = ()) -> set[str]:
    """Of the sites that meet `condition`, and of those that lead to one."""
    asked = f"domain IN ({marks(among)})" if among else "TRUE"
    rows = db.rows(
        f"{moves_query(asked)} SELECT domain FROM sites WHERE {asked} AND ({condition}"
        f" OR id IN (SELECT origin FROM moves JOIN sites ON domain = name WHERE {condition}))",
        *(*among, *among),
    )
    return {name for (name,) in rows}
