"""Which sites are never visited, and in what order the rest are."""

import hashlib
from dataclasses import dataclass

from aggregator.urls import covering_names

_SIBLINGS_PER_HOP = 5


@dataclass(frozen=True, slots=True)
class Rules:
    common_hosts: frozenset[str] = frozenset()
    ignored: frozenset[str] = frozenset()
    sites_per_domain: int = 50

    def exclusion(self, site: str, nth_in_family: int = 0) -> str | None:
        for name in covering_names(site):
            if name in self.ignored:
                return f"ignored ({name})"
            if name in self.common_hosts:
                return f"a common host ({name}), which is crawled only as a seed"
        if nth_in_family >= self.sites_per_domain:
            return f"its domain already has {self.sites_per_domain} sites in the crawl"
        return None

    @property
    def digest(self) -> str:
        content = (sorted(self.common_hosts), sorted(self.ignored), self.sites_per_domain)
        return hashlib.sha256(repr(content).encode()).hexdigest()


def priority(depth: int, nth_in_family: int) -> int:
    """A site's depth, plus a hop for every few subdomains of its domain found before it."""
    return depth + nth_in_family // _SIBLINGS_PER_HOP
