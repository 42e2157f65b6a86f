"""What the spiders send through the pipelines."""

from dataclasses import dataclass, field
from typing import Any

from aggregator.export.harvests import HarvestFiles
from aggregator.text.document import Document
from aggregator.text.keywords import Keyword


@dataclass
class SiteItem:
    domain: str
    url: str
    html: Document
    """Already parsed, because the spider needed its links. With the text of all pages read."""
    links: list[str]
    feeds: list[str]
    depth: int
    found_on: str | None
    fetched_at: str
    rendered: bool = False
    title: str = ""
    description: str = ""
    text: str | None = None
    language: str = ""
    words: list[str] | None = None
    keywords: list[Keyword] = field(default_factory=list)
    title_words: list[str] = field(default_factory=list)


class ClaimedItem(SiteItem):
    """A site, with the name that the crawl knows it by whatever a pipeline does to `domain`."""

    claimed_as: str


@dataclass
class HarvestItem:
    plan: str
    url: str
    record: str
    time: str
    nodes: list[dict[str, Any]] | None
    fields: dict[str, Any] | None
    error: str | None
    html: str
    """The harvest's text, for the pipelines to find keywords in."""
    text: str | None = None
    words: list[str] | None = None
    keywords: list[Keyword] = field(default_factory=list)

    def as_record(self) -> dict[str, Any]:
        """A line of the plan's .jsonl file."""
        names = ("plan", "url", "record", "time", "nodes", "fields", "error", "keywords")
        return {name: value for name in names if (value := getattr(self, name)) is not None}


class HarvestedItem(HarvestItem):
    """A harvest, with the files of its run."""

    files: HarvestFiles
