"""The Markdown of the directory: its index, and a page for each topic."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from aggregator.export.markdown import SIGNATURE, escape, file_link, web_link
from aggregator.export.names import file_stem
from aggregator.store.listings import Site
from aggregator.store.topics import Entry, Topic

INDEX_TOPICS = 2000
INDEX_SITES = 500
_TABLED_TOPICS = 50
_DESCRIPTION_CHARS = 160


def topic_file(word: str) -> str:
    return f"{file_stem(word)}.md"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def topic_page(topic: Topic, entries: Iterable[Entry]) -> Iterator[str]:
    yield f"# {escape(topic.word)}\n\n"
    yield f"{plural(topic.sites, 'site')}, best first · [All topics](../index.md)\n\n"
    yield from map(_entry, entries)
    yield f"\n{SIGNATURE}"


@lru_cache(maxsize=4096)  # a site stands on a dozen pages
def _entry(entry: Entry) -> str:
    said, link = entry.curation, web_link(entry.title or entry.domain, entry.url)
    lines = [f"- {'★ ' * said.starred}**{link}** · {escape(entry.domain)}"]
    if description := entry.description:
        cut = len(description) > _DESCRIPTION_CHARS
        lines.append(escape(description[:_DESCRIPTION_CHARS]) + "…" * cut)
    if said.note:
        lines.append(f"Note: {escape(said.note)}")
    if words := entry.words:
        lines.append(f"Topics: {escape(' · '.join(words))}")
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
        yield " ·\n".join(_topic_link(t) + f" ({t.sites:,})" * (t.sites > 1) for t in others) + "\n"
    if topic_count > len(topics):
        yield f"\nThe other {topic_count - len(topics):,} are in the keywords folder.\n"
    if site_count:
        yield "\n## Sites\n\n"
    for site in sites:
        about = escape(" · ".join(keyword["word"] for keyword in site["keywords"][:5]))
        link = web_link(site["title"] or site["domain"], site["url"])
        link = "★ " * site["starred"] + link
        yield f"- {link} ({escape(site['domain'])}){': ' * bool(about)}{about}\n"
    if site_count > INDEX_SITES:
        yield f"\nThese are the first {INDEX_SITES}. All are in sites.jsonl.\n"
    yield f"\n{SIGNATURE}"


def _topic_link(topic: Topic) -> str:
    return file_link(topic.word, f"keywords/{topic_file(topic.word)}")
