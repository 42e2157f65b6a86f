"""The links to other sites that a visit has found, and the role of each."""

from collections.abc import Iterable, MutableMapping

from aggregator import limits
from aggregator.crawl.friends import Friend
from aggregator.crawl.journal import Journal
from aggregator.crawl.links import Page
from aggregator.models.options import Rules
from aggregator.urls import Url

_ROLES = ("comment", "plain", "friend")  # of several links to one site, the later role counts


class SiteLinks:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._homes: MutableMapping[str, Url] = {}
        self._roles: MutableMapping[str, str] = {}

    @property
    def homes(self) -> list[Url]:
        return list(self._homes.values())

    @property
    def roles(self) -> dict[str, str]:
        """Of those that are not plain, by their likely site."""
        return {site: role for site, role in self._roles.items() if role != "plain"}

    @property
    def is_full(self) -> bool:
        return len(self._homes) >= limits.LINKS_PER_SITE

    def keep_in(self, journal: Journal) -> None:
        self._homes = journal.table("links", self._homes, Url._make)
        self._roles = journal.table("roles", self._roles)

    def take_from(self, page: Page) -> None:
        for url in page.other_sites:
            if self.is_full:
                break
            is_comment = page.commenters and url.likely_site in page.commenters
            self.add(url, "comment" if is_comment else "plain")

    def take_friends(self, friends: Iterable[Friend]) -> None:
        for home, _ in friends:
            if home.likely_site in self._homes or not self.is_full:
                self.add(home, "friend")

    def add(self, url: Url, role: str = "plain") -> None:
        # The folders of a host that is kept out are of no interest.
        home = url.likely_home
        if not home.is_home and self._rules.exclusion(home.site):
            home = home.home
        known = self._homes.get(site := home.likely_site)
        if known is None or (known.port and not url.port):
            self._homes[site] = home
        self._roles[site] = max(role, self._roles.get(site, role), key=_ROLES.index)
