"""The Markdown of the directory: its index, and a page for each topic."""

from collections.abc import Iterable, Iterator, Sequence

from aggregator.export.labels import topic_words
from aggregator.export.markdown import SIGNATURE, escape, file_link, web_link
from aggregator.files import file_stem
from aggregator.models.site import Site, star
from aggregator.store.directory.topics import Topic
from aggregator.strings import plural, shortened

INDEX_TOPICS = 2000
INDEX_SITES = 500
_TABLED_TOPICS = 50
_DESCRIPTION_CHARS = 160


def topic_file(word: str) -> str:
    return f"{file_stem(word)}.md"


def topic_page(topic: Topic, entries: Iterable[str]) -> Iterator[str]:
    yield f"# {escape(topic.word)}\n\n"
    yield f"{plural(topic.sites, 'site')}, best first · [All topics](../index.md)\n\n"
    yield from entries
    yield f"\n{SIGNATURE}"


def site_entry(site: Site) -> str:
    """A site as a topic's page shows it."""
    link = web_link(site["title"] or site["domain"], site["url"])
    lines = [f"- {star(site)}**{link}** · {escape(site['domain'])}"]
    if description := site["description"]:
        lines.append(escape(shortened(description, _DESCRIPTION_CHARS)))
    if site["note"]:
        lines.append(f"Note: {escape(site['note'])}")
    if site["keywords"]:
        lines.append(f"Topics: {escape(' · '.join(topic_words(site)))}")
    return "  \n  ".join(lines) + "\n"


def index_page(
    topics: Sequence[Topic], topic_count: int, sites: Iterable[Site], site_count: int
) -> Iterator[str]:
    yield f"# Directory\n\n{plural(site_count, 'site')} under {plural(topic_count, 'topic')}.\n"
    shared = [topic for topic in topics[:_TABLED_TOPICS] if topic.sites > 1]
    if shared:
        yield "\n## Most shared topics\n\n| Topic | Sites |\n| --- | ---: |\n"
        yield from (f"| {_topic_link(topic)} | {topic.sites:,} |\n" for topic in shared)
    if others := topics[len(shared) :]:
        yield f"\n## {'More topics' if shared else 'Topics'}\n\n"
        links = (_topic_link(t) + (f" ({t.sites:,})" if t.sites > 1 else "") for t in others)
        yield " ·\n".join(links) + "\n"
    if topic_count > len(topics):
        yield f"\nThe other {topic_count - len(topics):,} are in the keywords folder.\n"
    if site_count:
        yield "\n## Sites\n\n"
    for site in sites:
        about = escape(" · ".join(topic_words(site)[:5]))
        link = web_link(site["title"] or site["domain"], site["url"])
        link = star(site) + link
        yield f"- {link} ({escape(site['domain'])}){': ' if about else ''}{about}\n"
    if site_count > INDEX_SITES:
        yield f"\nThese are the first {INDEX_SITES}. All are in sites.jsonl.\n"
    yield f"\n{SIGNATURE}"


def _topic_link(topic: Topic) -> str:
    return file_link(topic.word, f"keywords/{topic_file(topic.word)}")
