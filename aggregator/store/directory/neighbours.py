"""The links between shown sites. A link to a site that has moved counts for its new name."""

from collections import defaultdict
from itertools import chain, zip_longest
from typing import NamedTuple

from aggregator.store.db.database import Database, marks
from aggregator.store.directory import privacy
from aggregator.store.directory.moves import destinations
from aggregator.store.directory.visibility import SHOWN

_MOST_ASKED = 1000


class Neighbourhood(NamedTuple):
    distances: dict[int, int]
    """By site, the number of links from the centre."""
    links: list[tuple[int, int]]
    is_cut: bool


class Neighbours:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._moved = destinations(db)
        self._former: dict[int, list[int]] = defaultdict(list)
        for old, new in self._moved.items():
            self._former[new].append(old)

    def linking_to(self, site: int, limit: int) -> list[int]:
        names = [site, *self._former[site][:_MOST_ASKED]]
        rows = self._db.rows(
            "SELECT DISTINCT source FROM links JOIN listings ON listings.site = source"
            f" LEFT JOIN curation ON curation.site = source WHERE target IN ({marks(names)})"
            f" AND source <> ? AND {SHOWN} ORDER BY source LIMIT ?",
            *(*names, site, limit),
        )
        return [source for (source,) in rows]

    def linked_from(self, site: int, limit: int) -> list[int]:
        targets = sorted(self._targets(site))
        rows = self._db.rows(
            "SELECT site FROM listings LEFT JOIN curation USING (site)"
            f" WHERE site IN ({marks(targets)}) AND {SHOWN} ORDER BY site LIMIT ?",
            *(*targets, limit),
        )
        return [target for (target,) in rows]

    def unlisted_from(self, site: int, limit: int) -> list[str]:
        """The domains that it links to, and that have no listing."""
        targets = sorted(self._targets(site))
        rows = self._db.rows(
            f"SELECT domain FROM sites WHERE id IN ({marks(targets)})"
            " AND NOT EXISTS (SELECT 1 FROM listings WHERE site = sites.id) ORDER BY id",
            *targets,
        )
        domains = [domain for (domain,) in rows]
        withheld = privacy.withheld(self._db, domains)
        return [domain for domain in domains if domain not in withheld][:limit]

    def around(self, centre: int, most: int) -> Neighbourhood:
        """The nearest sites, whichever way the links point."""
        distances, ring, is_cut = {centre: 0}, [centre], False
        while ring and not is_cut:
            distance = distances[ring[0]] + 1
            # Interleaved, so that one site with a thousand links does not fill the map.
            rounds = zip_longest(*(self._adjacent(site, most + 1) for site in ring))
            found = dict.fromkeys(chain.from_iterable(rounds))
            new = [site for site in found if site is not None and site not in distances]
            ring = new[: most - len(distances)]
            is_cut = len(ring) < len(new)
            distances |= dict.fromkeys(ring, distance)
        links = [
            (source, target)
            for source in distances
            for target in sorted(self._targets(source) & distances.keys())
        ]
        return Neighbourhood(distances, links, is_cut)

    def _adjacent(self, site: int, limit: int) -> list[int]:
        """Those that link both ways come first."""
        outward, inward = self.linked_from(site, limit), self.linking_to(site, limit)
        mutual = sorted(set(outward) & set(inward))
        others = chain.from_iterable(zip_longest(outward, inward))
        return [other for other in dict.fromkeys([*mutual, *others]) if other is not None]

    def _targets(self, site: int) -> set[int]:
        rows = self._db.rows("SELECT target FROM links WHERE source = ?", site)
        targets: list[int] = [target for (target,) in rows]
        return {self._moved.get(target, target) for target in targets} - {site}
