"""Markdown in which untrusted text stays text, and the index, subject and topic pages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from aggregator import limits
from aggregator.export.ownership import SIGNATURE
from aggregator.files import file_stem
from aggregator.models.facets import CountedSubject
from aggregator.models.site import Site, star
from aggregator.pages.labels import topic_words, web_address
from aggregator.store.directory.latest_posts import LatestPost
from aggregator.store.directory.topics import Topic
from aggregator.strings import one_line, plural, shortened

INDEX_TOPICS = 2000
INDEX_SITES = 500
_DESCRIPTION_CHARS = 160

# Inline markup; what would start a list or a rule; what GitHub would turn into a link.
_SPECIAL = re.compile(
    r"[\\`*_{}\[\]#|~$<>&@]|^[-+=]|(?<=^\d)[.)]|(?<=\d\d)[.)](?= |$)|:(?=//)|(?<=[wW]{3})\.|!$"
)
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_ASCII = re.compile(r"[\x00-\x7f]+")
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


def subject_page(
    subject: CountedSubject, posts: Sequence[LatestPost], entries: Iterable[str]
) -> Iterator[str]:
    yield f"# {escape(_both_names(subject))}\n\n"
    yield f"{plural(subject['sites'], 'site')} · [All subjects](../index.md)\n"
    yield from _latest_posts(posts)
    yield "\n## Sites\n\n"
    yield from entries
    if subject["sites"] > limits.MARKDOWN_SUBJECT_SITES:
        yield f"\nThese are the first {limits.MARKDOWN_SUBJECT_SITES:,}. All are in sites.jsonl.\n"
    yield f"\n{SIGNATURE}"


def site_entry(site: Site) -> str:
    """A site as the page of a topic or subject shows it."""
    link = web_link(site["title"] or site["domain"], site["url"])
    lines = [f"- {star(site)}**{link}** · {escape(site['domain'])} · {_last_posted(site)}"]
    if description := site["description"]:
        lines.append(escape(shortened(description, _DESCRIPTION_CHARS)))
    if site["keywords"]:
        lines.append(f"Topics: {escape(' · '.join(topic_words(site)))}")
    return "  \n  ".join(lines) + "\n"


def index_page(
    subjects: Sequence[CountedSubject],
    posts: Sequence[LatestPost],
    shared_topics: Sequence[Topic],
    topic_count: int,
    sites: Iterable[Site],
    site_count: int,
) -> Iterator[str]:
    yield f"# Directory\n\n{plural(site_count, 'site')} under {plural(topic_count, 'topic')}.\n"
    if subjects:
        yield "\n## Subjects\n\n| Subject | Sites |\n| --- | ---: |\n"
    for subject in subjects:
        link = _file_link(_both_names(subject), f"subjects/{topic_file(subject['key'])}")
        yield f"| {link} | {subject['sites']:,} |\n"
    yield from _latest_posts(posts)
    yield from _topics(shared_topics, topic_count)
    if site_count:
        yield "\n## Sites\n\n"
    for site in sites:
        about = escape(" · ".join(topic_words(site)[:5]))
        link = star(site) + web_link(site["title"] or site["domain"], site["url"])
        facts = f"{escape(site['domain'])}, {_last_posted(site)}"
        yield f"- {link} ({facts}){': ' if about else ''}{about}\n"
    if site_count > INDEX_SITES:
        yield f"\nThese are the first {INDEX_SITES}. All are in sites.jsonl.\n"
    yield f"\n{SIGNATURE}"


def _latest_posts(posts: Sequence[LatestPost]) -> Iterator[str]:
    if posts:
        yield "\n## Latest posts\n\n"
    for post in posts:
        link = web_link(post["title"] or post["url"], post["url"])
        site = escape(post["site_title"] or post["domain"])
        yield f"- {escape(post['date'] or '')} · {link} · {site}\n"


def _topics(shared: Sequence[Topic], topic_count: int) -> Iterator[str]:
    if not shared:
        return
    yield "\n## Shared topics\n\n"
    links = (_file_link(topic.word, f"keywords/{topic_file(topic.word)}") for topic in shared)
    counted = (f"{link} ({topic.sites:,})" for link, topic in zip(links, shared, strict=True))
    yield " ·\n".join(counted) + "\n"
    if topic_count > len(shared):
        yield f"\nThe keywords folder has {topic_count - len(shared):,} more.\n"


def _last_posted(site: Site) -> str:
    return f"last posted {escape(day)}" if (day := site["last_posted"]) else "no dated post"


def _both_names(subject: CountedSubject) -> str:
    return " · ".join(dict.fromkeys(filter(None, [subject["english"], subject["chinese"]])))


def _file_link(text: str, path: str) -> str:
    target = _ASCII.sub(lambda run: quote(run[0]), path)
    return f"[{escape(text)}]({target})"
