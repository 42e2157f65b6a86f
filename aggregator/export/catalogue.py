"""The sites of the static site: their numbers, their order, and which it has in full.

A site *in full* has a plain page. A large directory has most of its sites *in brief*: with fewer
posts, less that is searched, and a page that a script draws.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from aggregator import limits
from aggregator.export.data_files import batches, key_order
from aggregator.models.post import Post
from aggregator.models.site import Site
from aggregator.store.db.database import Database
from aggregator.store.directory import exporting, listings, posts, publishing

_BATCH = 200


class Traits(NamedTuple):
    """What a reader narrows a list by."""

    subjects: list[str]
    kind: str
    language: str
    date: str | None


class Listed(NamedTuple):
    """The little that is kept in memory of every site."""

    domain: str
    traits: Traits
    is_starred: bool
    is_member: bool
    is_down: bool


class Catalogue:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._ids = publishing.ids_by_domain(db)
        found = sorted(map(_listed, exporting.sound_records(db)), key=lambda s: key_order(s.domain))
        self.sites = {site.domain: site for site in found}
        self.numbers = {domain: number for number, domain in enumerate(self.sites)}
        self.ranked = sorted(found, key=lambda s: (s.is_starred, s.traits.date or ""), reverse=True)
        self.is_large = len(found) > limits.WEBSITE_PLAIN_SITES
        if self.is_large:
            featured = [site for site in found if site.is_starred or site.is_member]
            featured.sort(key=lambda site: not site.is_starred)
            found = featured[: limits.WEBSITE_FEATURED_SITES]
        self.in_full = {site.domain for site in found}

    def records(self, domains: Iterable[str]) -> Iterator[Site]:
        for some in batches((self._ids[domain] for domain in domains), _BATCH):
            records = listings.records_of(self._db, some)
            yield from (records[site] for site in some)

    def posts_of(self, domain: str) -> list[Post]:
        found = posts.of_site(self._db, self._ids[domain])
        return found if domain in self.in_full else found[: limits.WEBSITE_BRIEF_POSTS]

    def posts(self) -> Iterator[Post]:
        """Newest first, which is how they are numbered."""
        for place, post in publishing.posts_by_date(self._db):
            if post["domain"] in self.in_full or place < limits.WEBSITE_BRIEF_SUMMARIES:
                yield post
            elif place < limits.WEBSITE_BRIEF_POSTS:
                yield {**post, "summary": ""}

    def left_out(self) -> str:
        """What to tell the user, if anything."""
        if not self.is_large:
            return ""
        return (
            f"With over {limits.WEBSITE_PLAIN_SITES:,} sites, only starred sites and members are in"
            f" full ({len(self.in_full):,}, of at most {limits.WEBSITE_FEATURED_SITES:,})."
            " The pages of the others and of topics need JavaScript. Those sites show their newest"
            f" {limits.WEBSITE_BRIEF_POSTS} posts, {limits.WEBSITE_BRIEF_SUMMARIES} of them with"
            " summaries, and their summaries and page text are not searched."
        )


def _listed(site: Site) -> Listed:
    traits = Traits(site["subjects"], site["kind"], site["language"], site["last_posted"])
    is_down = site["status"] in ("failing", "closed")
    return Listed(site["domain"], traits, site["starred"], site["member"], is_down)
