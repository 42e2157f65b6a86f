"""Finding a site or a topic by the name that a person types, and saying how a site was found."""

from collections.abc import Collection
from typing import NamedTuple

from aggregator.errors import InputError, Message
from aggregator.store.db.database import Database
from aggregator.store.directory import synonyms
from aggregator.store.directory.listings import is_listed
from aggregator.store.directory.moves import destinations
from aggregator.text.topic_names import topic_of
from aggregator.urls import covering_names, parse_typed_url

_LONGEST_CHAIN = 1000


class NotListed(InputError):
    pass


class Standing(NamedTuple):
    domain: str
    status: str
    """listed, hidden, queued, skipped or excluded."""
    reason: str | None
    depth: int
    chain: list[str]
    """From a seed to the site, both included."""


def _known(db: Database, name: str) -> tuple[int, str] | None:
    url = parse_typed_url(name.strip())
    names = [name]
    if url:  # the innermost site that it may be a page of
        names += filter(url.belongs_to, covering_names(url.exact_site))
    for domain in names:
        if domain.isprintable() and (
            site := db.value("SELECT id FROM sites WHERE domain = ?", domain)
        ):
            return site, domain
    return None


def sites_meant(db: Database, names: Collection[str]) -> frozenset[str]:
    """The names, and for each that is a section or an article of a site, that site."""
    meant = set(names)
    for name in names:
        if "/" in name and (known := _known(db, name)):
            site, domain = known
            url = parse_typed_url(db.value("SELECT url FROM listings WHERE site = ?", site) or "")
            if url and url.belongs_to(name):
                meant.add(domain)
            elif whole := _whole_of(db, site):
                meant.add(whole)
            elif domain != name and _is_page_of_a_blog(db, name, site):
                meant.add(domain)
    return frozenset(meant)


def _is_page_of_a_blog(db: Database, name: str, site: int) -> bool:
    """A folder that nothing has linked to is taken for one, unless it was ignored beforehand."""
    is_blog = db.value("SELECT kind FROM listings WHERE site = ?", site) == "blog"
    return is_blog and not db.value("SELECT 1 FROM ignored WHERE name = ?", name)


def _whole_of(db: Database, site: int) -> str | None:
    """The site that this one has turned out to be a section of."""
    whole: str | None = db.value("SELECT moved_to FROM sites WHERE id = ? AND reason IS NULL", site)
    return whole


def known_site(db: Database, name: str) -> tuple[int, str]:
    """The id and domain of a site, listed or not, by its name or a former one."""
    site, domain = _required(db, name)
    if moved := destinations(db, site).get(site):
        return moved, db.value("SELECT domain FROM sites WHERE id = ?", moved)
    return site, domain


def listed_site(db: Database, name: str) -> tuple[int, str]:
    """Like `known_site`, for one that is listed, hidden or not."""
    site, domain = known_site(db, name)
    if is_listed(db, site):
        return site, domain
    found = standing(db, name)
    reason = found.reason or Message("it is still queued")
    raise NotListed(Message("{domain} is not listed: {reason}", domain=found.domain, reason=reason))


def topic_meant(db: Database, word: str) -> str:
    """The name that the user's synonyms file `word` under, or else the word itself."""
    key, in_use = topic_of(word), synonyms.in_use(db)
    if key in map(topic_of, in_use.values()):
        return word
    return next((name for other, name in in_use.items() if topic_of(other) == key), word)


def _required(db: Database, name: str) -> tuple[int, str]:
    if known := _known(db, name):
        return known
    raise NotListed(
        Message("{name!r} is not a seed, and no site read so far links to it", name=name)
    )


def standing(db: Database, name: str) -> Standing:
    site, domain = _required(db, name)
    if whole := _whole_of(db, site):
        return standing(db, whole)
    ((state, reason, depth, found_on, listed, hidden),) = db.rows(
        "SELECT state, reason, depth, found_on, listings.site, hidden FROM sites"
        " LEFT JOIN listings ON listings.site = id LEFT JOIN curation ON curation.site = id"
        " WHERE id = ?",
        site,
    )
    if listed:
        status = "hidden" if hidden else "listed"
    else:
        status = "excluded" if state == "excluded" else "skipped" if reason else "queued"
    chain = [domain]
    while found_on and found_on not in chain and len(chain) < _LONGEST_CHAIN:
        chain.append(found_on)
        found_on = db.value("SELECT found_on FROM sites WHERE domain = ?", found_on)
    return Standing(domain, status, reason, depth, chain[::-1])
