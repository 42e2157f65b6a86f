"""Dropping what could be reached only through an ignored site."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from aggregator.store.db.database import Database
from aggregator.store.queue.graph import CUT_OFF, cut_off, forget_ways_from
from aggregator.urls import covering_names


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


class Dropped(NamedTuple):
    """What an `ignore` took out of the directory and the queue."""

    listed: int = 0
    queued: int = 0
    ignored: Sequence[str] = ()
    """The ignored sites whose return would bring it all back."""
    seeds: Sequence[str] = ()
    """Those of them that are seeds, and so cut nothing off."""


def listed_or_queued(db: Database) -> dict[int, bool]:
    """The ids of those sites, and whether each is listed."""
    rows = db.stream(
        "SELECT id, site IS NOT NULL FROM sites LEFT JOIN listings ON site = id"
        " WHERE site IS NOT NULL OR state IN ('queued', 'claimed', 'late', 'put_off')"
    )
    return {number: bool(is_listed) for number, is_listed in rows}


def drop_behind(db: Database, names: frozenset[str], held: Mapping[int, bool]) -> Dropped:
    """Cut off what only the sites just ignored by `names` lead to.

    `held` is what was listed or queued before they were ignored. An ignored seed is still a way
    in, or keeping one's own blog out of the directory would empty it.
    """
    web = _Web(db)
    ignored = {
        number
        for number, site in web.sites.items()
        if site.state == "excluded" and not names.isdisjoint(covering_names(site.domain))
    }
    seeds = ignored.intersection(web.seeds)
    cut = _close(db, web, ignored - seeds)
    lost = {number: held[number] for number in (*ignored, *cut) if number in held}
    led_to_lost = {web.sites[number].found_on for number in lost}
    causes = [n for n in sorted(ignored) if n in lost or web.sites[n].domain in led_to_lost]
    listed = sum(lost.values())
    return Dropped(
        listed=listed,
        queued=len(lost) - listed,
        ignored=[web.sites[number].domain for number in causes],
        seeds=[web.sites[number].domain for number in causes if number in seeds],
    )


def _close(db: Database, web: "_Web", closed: Collection[int]) -> list[int]:
    """Give the sites that have another way from a seed the shortest. Returns the rest, cut off."""
    before, after = web.shortest_ways(), web.shortest_ways(closed)
    db.run_many(
        "UPDATE sites SET depth = ?, found_on = ?,"
        " priority = CASE WHEN priority < 0 THEN priority ELSE priority - depth + ? END"
        " WHERE id = ?",
        [(*way, way.depth, number) for number, way in after.items() if way != before[number]],
    )
    # One that a rule keeps out is cut off too, or a change of the rule would let it in.
    cut = [
        number
        for number in before
        if number not in after
        and not (web.sites[number].reason or "").startswith((CUT_OFF, "ignored ("))
    ]
    cut_off(db, cut)
    forget_ways_from(db, closed)
    return cut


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
        # A seed's new name is found on no site either.
        self.seeds = [n for n, site in self.sites.items() if site.named or site.found_on is None]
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

        arrive(self.seeds, _Way(0, None))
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
