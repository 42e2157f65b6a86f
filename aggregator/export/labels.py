"""What every format says about a site."""

from aggregator.models.site import Site, star
from aggregator.store.directory.listings import filings


def starred_title(site: Site) -> str:
    return star(site) + (site["title"] or site["domain"])


def topic_words(site: Site) -> list[str]:
    """Its keywords, then its title words."""
    return [word for word, _ in filings(site).values()]


def tags(site: Site) -> str:
    return ",".join(word.replace(",", " ") for word in topic_words(site))


def summary(site: Site) -> str:
    """For formats that have only one place for free text."""
    note = site["note"] and f"Note: {site['note']}"
    topics = ", ".join(topic_words(site))
    return " · ".join(filter(None, [note, site["description"], topics and f"Topics: {topics}"]))
