"""Listed sites to ask again, to learn whether an answer comes from our own network."""

from collections.abc import Collection, Iterator

from aggregator.models.answers import Answer, page_answer
from aggregator.models.outcomes import Claim
from aggregator.store.db.database import Database
from aggregator.urls import Url, family_of, parse_url

_CANDIDATES = 200
_LATEST = 2
_QUERY = (
    "SELECT sites.id, sites.domain, sites.home, url, coalesce(readings.title, listings.title),"
    " sites.found_on, parent.reason, its.title FROM sites"
    " JOIN listings ON listings.site = sites.id JOIN readings ON readings.site = sites.id"
    " LEFT JOIN sites AS parent ON parent.domain = sites.found_on"
    " LEFT JOIN readings AS its ON its.site = parent.id"
    " WHERE sites.reason IS NULL AND url LIKE ? AND "
)
# The latest are the likeliest to be up, but they may all be on one host that has closed.
_CHOICES = (
    f"sites.state <> 'queued' AND sites.state = 'done' ORDER BY sites.at DESC LIMIT {_LATEST}",
    f"sites.depth = 0 ORDER BY sites.id LIMIT {_LATEST}",
    f"TRUE ORDER BY random() LIMIT {_CANDIDATES}",
)


def controls(
    db: Database, answer: Answer, left_out: Collection[int], *, over_http: bool
) -> Iterator[Claim]:
    """Sites that gave other answers, each its own, and that `answer` did not lead us to.

    `over_http` has each asked on plain http first, since a network may leave https alone.
    """
    seen, families = {answer}, set()
    urls = "https:%" if answer.is_about_tls else "%"
    for choice in _CHOICES:
        for site, domain, linked, listed, title, parent, its_reason, its_title in db.rows(
            _QUERY + choice, urls
        ):
            led_here = {Answer("redirect", domain)}
            if parent:
                led_here |= {
                    Answer("redirect", parent),
                    Answer("failure", its_reason or ""),
                    page_answer(parent, its_title or ""),
                }
            known, family = page_answer(domain, title), family_of(domain)
            if site in left_out or answer in led_here or known in seen or family in families:
                continue
            if url := _on_http(listed, linked) if over_http else parse_url(listed):
                seen.add(known)
                families.add(family)
                yield Claim(site, domain, url, title=title)


def _on_http(*addresses: str) -> Url | None:
    """A port that is known to speak https is of no use."""
    urls = filter(None, map(parse_url, addresses))
    return next((u._replace(scheme="http") for u in urls if u.scheme == "http" or not u.port), None)
