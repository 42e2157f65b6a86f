"""The directory as static pages, with a search that runs in the browser.

No file depends on the clock, or on the order in which sites were found.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from aggregator import limits
from aggregator.export import atom, friend_circle, search_files
from aggregator.export.ownership import MARK, is_someone_elses, refuse_someone_elses
from aggregator.export.single_files import opml
from aggregator.files import file_stem, make_folder, storage_errors, write_whole
from aggregator.models.facets import Facets
from aggregator.models.narrowing import Narrowing
from aggregator.models.site import Site
from aggregator.pages.labels import web_address
from aggregator.pages.masthead import Masthead
from aggregator.pages.templating import ASSETS, Paths, templates, translate
from aggregator.store.db.database import Database
from aggregator.store.directory import browse, exporting, latest_posts, subjects, topics
from aggregator.store.directory.latest_posts import LatestPost
from aggregator.text.topic_names import topic_of

_PAGE_SIZES = {"sites": 120, "posts": 60, "topics": 1500}
_HEADLINES = 10
_FRONT_TOPICS = 48
_FRONT_SITES = 12
_RANDOM_CARDS_IN_A_FILE = 16
_OPML = "feeds.opml"
_FOLDERS = ("all", "sites", "subjects", "topics", search_files.FOLDER)
_JOINED = {
    "style.css": ["style.css", "website.css"],
    "script.js": ["data.js", "lists.js", "random.js", "website.js"],
}
_ICON = f"data:image/svg+xml,{quote(ASSETS['icon.svg'].read_text('utf-8').strip())}"
# Of all that `file_stem` lets through, only these mean something else in a link.
_QUOTED = str.maketrans({"%": "%25", "#": "%23", " ": "%20"})


class _Traits(NamedTuple):
    """What lists.js narrows a list by."""

    subjects: list[str]
    kind: str
    language: str
    date: str | None


class _Entry(NamedTuple):
    """A site or a post in a list."""

    card: Markup
    traits: _Traits


class Website:
    """Writes the static site into a folder, over an earlier export."""

    def __init__(self, db: Database, folder: Path, masthead: Masthead | None = None) -> None:
        self._db = db
        self._folder = folder
        self._masthead = masthead or Masthead()
        self._sites = _published_sites(db)
        self._language = _main_language(self._sites.values())
        self._subjects = subjects.names(db)
        self._written: set[str] = set()

    def write(self) -> None:
        make_folder(self._folder)
        with storage_errors(self._folder):
            for name in ("index.html", "style.css", "script.js", "search-index.js"):
                refuse_someone_elses(self._folder / name)
            self._write_feeds()
            for name in _FOLDERS:
                (self._folder / name).mkdir(exist_ok=True)
            # GitHub Pages would otherwise leave out names that start with _ or #.
            if not (no_jekyll := self._folder / ".nojekyll").exists():
                no_jekyll.touch()
            self._write_pages()
            self._remove_stale_pages()

    def _write_pages(self) -> None:
        db, parts = self._db, self._parts("../")
        sites = list(self._sites.values())
        entries = {site["domain"]: _Entry(parts.card(site), _traits(site)) for site in sites}
        for name, assets in _JOINED.items():
            self._write(name, [f"/* {MARK} */\n", *(ASSETS[a].read_text("utf-8") for a in assets)])
        all_topics = sorted(exporting.current_topics(db), key=lambda topic: -topic.sites)
        shared = browse.shared_topics(all_topics)
        facets = _facets(entries.values())
        self._write_sites({site["domain"]: parts.name(site) for site in sites})
        for topic in all_topics:
            under = [entries[domain] for _, domain in topics.sites_under(db, topic.key)]
            stem = f"topics/{file_stem(topic.key)}"
            self._write_entries(stem, "topic.html", "sites", under, word=topic.word)
        self._write_subjects(facets, entries)
        self._write_posts(entries)
        self._write_entries("all/sites", "sites.html", "sites", list(entries.values()), list="all")
        self._write_list("all/topics", "topics.html", "topics", shared)
        self._write_search()
        self._render(
            "index",
            "front.html",
            site_count=facets.sites,
            topic_count=len(all_topics),
            facets=facets.as_data(),
            subjects=facets.of_subjects(self._subjects),
            posts=latest_posts.headlines(db, Narrowing(), _HEADLINES),
            topics=shared[:_FRONT_TOPICS],
            random=self._write_random_cards(),
            starred=[site for site in sites if site["starred"]][:_FRONT_SITES],
            first=sorted(sites, key=lambda site: site["starred"])[:_FRONT_SITES],
        )

    def _write_feeds(self) -> None:
        """The files that programs read."""
        title = self._masthead.title or translate(self._language, "Directory")
        sites = self._sites.values()
        posts = _each_link_once(latest_posts.for_feed(self._db))
        feed = atom.feed(self._masthead._replace(title=title), self._language, posts)
        posts = _each_link_once(latest_posts.latest(self._db, Narrowing(), limits.FEED_POSTS))
        circle = friend_circle.all_json(
            posts, len(sites), sum(bool(s["last_posted"]) for s in sites)
        )
        self._write(friend_circle.FILE_NAME, [circle], friend_circle.MARK)
        self._write(atom.FILE_NAME, [feed])
        self._write(_OPML, opml(sorted(sites, key=lambda site: site["domain"]), title))

    def _write_random_cards(self) -> dict[str, int] | None:
        """Returns what random.js needs to find them, if there is a choice."""
        card, size = self._parts("").card, _RANDOM_CARDS_IN_A_FILE
        sites = [self._sites[domain] for domain in sorted(self._sites)]
        alive = (site for site in sites if site["status"] not in ("failing", "closed"))
        blogs = [site for site in alive if site["member"] or site["kind"] == "blog"]
        if len(blogs) < 2:
            return None
        self._write_cards("all/random", list(map(card, blogs)), size)
        return {"count": len(blogs), "size": size}

    def _write_sites(self, names: Mapping[str, Markup]) -> None:
        outgoing: defaultdict[str, list[Markup]] = defaultdict(list)
        incoming: defaultdict[str, list[Markup]] = defaultdict(list)
        for source, target in sorted(exporting.links(self._db)):
            outgoing[source].append(names[target])
            incoming[target].append(names[source])
        for record, posts in exporting.records_with_posts(self._db):
            domain = record["domain"]
            site = self._sites[domain]
            links_in, links_out = incoming[domain], outgoing[domain]
            stem = f"sites/{file_stem(domain)}"
            self._render(
                stem, "site.html", site=site, posts=posts, links_in=links_in, links_out=links_out
            )

    def _write_subjects(self, facets: Facets, entries: dict[str, _Entry]) -> None:
        for subject in facets.of_subjects(self._subjects):
            self._write_entries(
                f"subjects/{file_stem(subject['key'])}",
                "subject.html",
                "sites",
                [entry for entry in entries.values() if subject["key"] in entry.traits.subjects],
                subject=subject,
                posts=latest_posts.headlines(self._db, Narrowing(subject["key"]), _HEADLINES),
            )

    def _write_posts(self, sites: dict[str, _Entry]) -> None:
        card = self._parts("../").post_card
        entries = [
            _Entry(card(post), sites[post["domain"]].traits._replace(date=post["date"]))
            for post in latest_posts.latest(self._db, Narrowing(), limits.WEBSITE_LATEST_POSTS)
        ]
        most = limits.LATEST_POSTS_PER_SITE
        self._write_entries("all/posts", "posts.html", "posts", entries, most_of_a_site=most)

    def _write_search(self) -> None:
        card, site_page = partial(self._parts("").card, words=[]), _context("")["paths"].site
        sites = dict(sorted(self._sites.items()))
        for name, content in search_files.search_files(self._db, sites, card, site_page):
            self._write(name, content)

    def _write_entries(
        self, stem: str, template: str, kind: str, entries: Sequence[_Entry], **values: Any
    ) -> None:
        """A list that can be narrowed. lists.js says what it needs for that."""
        cards, traits = [entry.card for entry in entries], [entry.traits for entry in entries]
        size = _PAGE_SIZES[kind]
        source: dict[str, object] = {"traits": traits}
        if len(entries) > size:
            source = {"stem": stem.partition("/")[2].translate(_QUOTED), "size": size}
            self._write_script(stem, "traits", traits)
            self._write_cards(stem, cards, size)
        values |= {"facets": _facets(entries).as_data(), "source": source}
        self._write_list(stem, template, kind, cards, **values)

    def _write_cards(self, stem: str, cards: Sequence[Markup], size: int) -> None:
        for page, start in enumerate(range(0, len(cards), size), 1):
            self._write_script(stem, str(page), cards[start : start + size])

    def _write_script(self, stem: str, part: str, data: Sequence[object]) -> None:
        """A script and not JSON, which a page opened from file:// may not fetch."""
        value = json.dumps(data, ensure_ascii=False)
        self._write(
            f"{stem},{part}.js", [f"/* {MARK} */\ndocument.currentScript.data = {value};\n"]
        )

    def _write_list(
        self, stem: str, template: str, kind: str, items: Sequence[object], **values: Any
    ) -> None:
        size = _PAGE_SIZES[kind]
        starts = range(0, len(items) or 1, size)
        for page, start in enumerate(starts, 1):
            values |= {kind: items[start : start + size], "has_more": page < len(starts)}
            self._render(stem, template, page, total=len(items), page_count=len(starts), **values)

    def _render(self, stem: str, template: str, page: int = 1, **values: Any) -> None:
        url = self._masthead.url
        path = "" if stem == "index" else quote(_file_name(stem, page), safe="/,+")
        context = _context("../" * stem.count("/"), stem) | {
            "subject_names": self._subjects,
            "masthead": self._masthead,
            "language": self._language,
            "canonical": url and url + path,
            "icon": _ICON,
        }
        parts = templates.get_template(template).generate(context, page=page, **values)
        self._write(_file_name(stem, page), parts)

    def _parts(self, root: str) -> Any:
        """The macros of parts.html."""
        context = _context(root) | {"subject_names": self._subjects}
        return templates.get_template("parts.html").make_module(context)

    def _write(self, name: str, parts: Iterable[str], mark: str = MARK) -> None:
        """A file that is up to date is not touched, so that no host or cache takes it for new."""
        path, content = self._folder / name, "".join(parts)
        refuse_someone_elses(path, mark)
        if not path.exists() or path.read_bytes() != content.encode(errors="replace"):
            write_whole(path, [content], self._folder / ".draft")
        self._written.add(name)

    def _remove_stale_pages(self) -> None:
        for name in _FOLDERS:
            for path in (self._folder / name).iterdir():
                if path.suffix not in (".html", ".js"):
                    continue
                if f"{name}/{path.name}" in self._written or not path.is_file():
                    continue
                if path.stat().st_size and not is_someone_elses(path, MARK):
                    path.unlink()


def _published_sites(db: Database) -> dict[str, Site]:
    """By domain, without their notes. Starred ones come first, then those that posted last."""
    sites = sorted(exporting.sound_records(db), key=lambda site: site["domain"])
    sites.sort(key=lambda site: (site["starred"], site["last_posted"] or ""), reverse=True)
    return {site["domain"]: {**site, "note": ""} for site in sites}


def _each_link_once(posts: Iterable[LatestPost]) -> list[LatestPost]:
    """Newest first."""
    by_link = {post["url"]: post for post in posts if web_address(post["url"])}
    return sorted(by_link.values(), key=lambda post: post["date"] or "", reverse=True)


def _main_language(sites: Iterable[Site]) -> str:
    """Of the two that the pages are written in."""
    counts = Counter(site["language"] for site in sites)
    return "zh" if counts["zh"] > counts["en"] else "en"


def _traits(site: Site) -> _Traits:
    return _Traits(site["subjects"], site["kind"], site["language"], site["last_posted"])


def _facets(entries: Iterable[_Entry]) -> Facets:
    facets = Facets()
    for _, traits in entries:
        facets.add(traits.subjects, traits.language)
    return facets


def _file_name(stem: str, page: int = 1) -> str:
    # `file_stem` escapes the comma, so no topic's name is another's second page.
    return f"{stem}.html" if page == 1 else f"{stem},{page}.html"


def _context(root: str, stem: str = "") -> dict[str, Any]:
    """What the templates need for the pages named `stem`, which reach the top by `root`."""

    def link(stem: str, page: int = 1) -> str:
        return root + _file_name(stem, page).translate(_QUOTED)

    paths = Paths(
        front=link("index"),
        sites=link("all/sites"),
        posts=link("all/posts"),
        search=link("index"),
        subject=lambda key: link(f"subjects/{file_stem(key)}"),
        site=lambda domain: link(f"sites/{file_stem(domain)}"),
        topic=lambda word: link(f"topics/{file_stem(topic_of(word))}"),
        page=lambda page: link(stem, page),
    )
    static = {"served": False, "may_write": False, "root": root, "mark": MARK, "narrowing": {}}
    return {"t": _in_both_languages, "paths": paths, **static}


def _in_both_languages(english: str, n: int | None = None) -> Markup:
    """The style sheet hides one of the two, by the language that the script sets."""
    both = Markup('<span class="en">{}</span> <span class="zh">{}</span>')
    return both.format(translate("en", english, n), translate("zh", english, n))
