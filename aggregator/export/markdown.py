"""Markdown in which untrusted text stays text, and the directory's index and topic pages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from aggregator.export.ownership import SIGNATURE
from aggregator.files import file_stem
from aggregator.models.site import Site, star
from aggregator.pages.labels import topic_words, web_address
from aggregator.store.directory.topics import Topic
from aggregator.strings import one_line, plural, shortened

INDEX_TOPICS = 2000
INDEX_SITES = 500
_TABLED_TOPICS = 50
_DESCRIPTION_CHARS = 160

# Inline markup; what would start a list or a rule; what GitHub would turn into a link.
_SPECIAL = re.compile(
    r"[\\`*_{}\[\]#|~$<>&@]|^[-+=]|(?<=^\d)[.)]|(?<=\d\d)[.)](?= |$)|:(?=//)|(?<=[wW]{3})\.|!$"
)
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_UNSAFE_IN_A_TARGET = re.compile(r"[\x00-\x20\x7f()<>\\\"'`|{}]|&(?=#?\w+;)")


def escape(text: str) -> str:
    return _SPECIAL.sub(lambda found: _ENTITIES.get(found[0]) or f"\\{found[0]}", one_line(text))


def web_link(text: str, url: str) -> str:
    if not web_address(url):
        return escape(text)
    target = _UNSAFE_IN_A_TARGET.sub(lambda found: quote(found[0]), url)
    return f"[{escape(text)}]({target})"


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
    path = f"keywords/{topic_file(topic.word)}"
    target = "".join(quote(char) if char.isascii() else char for char in path)
    return f"[{escape(topic.word)}]({target})"
