"""Dropping what could be reached only through an ignored site."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable
from typing import NamedTuple

from aggregator.store.db.database import Database
from aggregator.store.queue.graph import cut_off, forget_ways_from


class _Site(NamedTuple):
    domain: str
    depth: int
    found_on: str | None
    moved_to: str | None
    named: int
    state: str
    reason: str | None


class _Way(NamedTuple):
    depth: int
    found_on: str | None


def drop_unreachable(db: Database) -> None:
    """Give the sites that have another way from a seed the shortest, and cut off the rest."""
    web = _Web(db)
    ignored = {
        number
        for number, site in web.sites.items()
        if site.state == "excluded" and (site.reason or "").startswith("ignored")
    }
    before, after = web.shortest_ways(), web.shortest_ways(closed=ignored)
    db.run_many(
        "UPDATE sites SET depth = ?, found_on = ?,"
        " priority = CASE WHEN priority < 0 THEN priority ELSE priority - depth + ? END"
        " WHERE id = ?",
        [(*way, way.depth, number) for number, way in after.items() if way != before[number]],
    )
    cut_off(db, [n for n in before if n not in after and web.sites[n].state != "excluded"])
    forget_ways_from(db, ignored)


class _Web:
    """All known sites and links, in memory."""

    def __init__(self, db: Database) -> None:
        rows = db.stream(f"SELECT id, {', '.join(_Site._fields)} FROM sites ORDER BY id")
        self.sites = {number: _Site(*columns) for number, *columns in rows}
        ids = {site.domain: number for number, site in self.sites.items()}
        self._moves = {n: ids[s.moved_to] for n, s in self.sites.items() if s.moved_to in ids}
        self._links: dict[int, list[int]] = defaultdict(list)
        for source, target in db.stream("SELECT source, target FROM links"):
            self._links[source].append(target)
        new_names = set(self._moves.values())
        self._seeds = [
            number
            for number, site in self.sites.items()
            if site.named or (site.found_on is None and number not in new_names)
        ]
        # A site stays in the crawl when the last link to it goes, so that link still counts.
        linked = self.shortest_ways()
        for number, site in self.sites.items():
            if number not in linked and number not in new_names and site.found_on in ids:
                self._links[ids[site.found_on]].append(number)

    def shortest_ways(self, closed: Collection[int] = ()) -> dict[int, _Way]:
        """To each site that can be reached without passing through a `closed` one."""
        ways: dict[int, _Way] = {}
        waiting: deque[int] = deque()

        def arrive(numbers: Iterable[int], way: _Way) -> None:
            for first in numbers:
                number: int | None = first
                while number is not None and self._is_better(number, way, ways.get(number)):
                    if number in closed:
                        ways[number] = way
                        break
                    if number not in ways:
                        waiting.append(number)
                    ways[number] = way
                    number = self._moves.get(number)  # a redirect is no hop

        arrive(self._seeds, _Way(0, None))
        while waiting:
            source = waiting.popleft()
            way = _Way(ways[source].depth + 1, self.sites[source].domain)
            arrive(self._links.get(source, ()), way)
        return ways

    def _is_better(self, number: int, way: _Way, best: _Way | None) -> bool:
        """Of two equally short ways, the stored one is kept."""
        if best is None:
            return True
        is_stored = way.found_on == self.sites[number].found_on
        return is_stored and way.depth == best.depth and way != best
