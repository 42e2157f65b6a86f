"""The directory as static pages, with a search that runs in the browser."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from aggregator import limits
from aggregator.export import search_files
from aggregator.export.ownership import MARK, is_someone_elses, refuse_someone_elses
from aggregator.files import file_stem, make_folder, storage_errors, write_whole
from aggregator.models.facets import Facets
from aggregator.models.narrowing import Narrowing
from aggregator.models.site import Site
from aggregator.pages.templating import ASSETS, Paths, templates, translate
from aggregator.store.db.database import Database
from aggregator.store.directory import browse, exporting, latest_posts, subjects, topics
from aggregator.text.topic_names import topic_of

_PAGE_SIZES = {"sites": 120, "posts": 60, "topics": 1500}
_HEADLINES = 10
_FRONT_TOPICS = 48
_FRONT_SITES = 12
_FOLDERS = ("all", "sites", "subjects", "topics", search_files.FOLDER)
_JOINED = {"style.css": ["style.css"], "script.js": ["website.js", "lists.js"]}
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

    def __init__(self, db: Database, folder: Path) -> None:
        self._db = db
        self._folder = folder
        self._subjects = subjects.names(db)
        self._written: set[str] = set()

    def write(self) -> None:
        make_folder(self._folder)
        with storage_errors(self._folder):
            for name in ("index.html", "style.css", "script.js", "search-index.js"):
                refuse_someone_elses(self._folder / name)
            for name in _FOLDERS:
                (self._folder / name).mkdir(exist_ok=True)
            # GitHub Pages would otherwise leave out names that start with _ or #.
            (self._folder / ".nojekyll").touch()
            self._write_pages()
            self._remove_stale_pages()

    def _write_pages(self) -> None:
        db, parts = self._db, self._parts("../")
        entries, names, stars = {}, {}, {}
        for site in exporting.sound_records(db):
            domain = site["domain"]
            entries[domain] = _Entry(parts.card(site), _traits(site))
            names[domain], stars[domain] = parts.name(site), site["starred"]
        for name, assets in _JOINED.items():
            self._write(name, [f"/* {MARK} */\n", *(ASSETS[a].read_text("utf-8") for a in assets)])
        all_topics = sorted(exporting.current_topics(db), key=lambda topic: -topic.sites)
        shared = browse.shared_topics(all_topics)
        facets = _facets(entries.values())
        self._write_sites(names)
        for topic in all_topics:
            under = [entries[domain] for _, domain in topics.sites_under(db, topic.key)]
            stem = f"topics/{file_stem(topic.key)}"
            self._write_entries(stem, "topic.html", "sites", under, word=topic.word)
        self._write_subjects(facets, entries)
        self._write_posts(entries)
        starred_first = [entries[one] for one in sorted(entries, key=lambda one: not stars[one])]
        self._write_entries("all/sites", "sites.html", "sites", starred_first, list="all")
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
            random=None,
            starred=browse.marked("starred").sites(db, _FRONT_SITES),
            first=browse.ALL.sites(db, _FRONT_SITES),
        )

    def _write_sites(self, names: dict[str, Markup]) -> None:
        outgoing: defaultdict[str, list[Markup]] = defaultdict(list)
        incoming: defaultdict[str, list[Markup]] = defaultdict(list)
        for source, target in exporting.links(self._db):
            outgoing[source].append(names[target])
            incoming[target].append(names[source])
        for site, posts in exporting.records_with_posts(self._db):
            domain = site["domain"]
            links_in, links_out = incoming[domain], outgoing[domain]
            stem = f"sites/{file_stem(domain)}"
            self._render(
                stem, "site.html", site=site, posts=posts, links_in=links_in, links_out=links_out
            )

    def _write_subjects(self, facets: Facets, entries: dict[str, _Entry]) -> None:
        for subject in facets.of_subjects(self._subjects):
            domains = browse.under_subject(subject["key"]).domains(self._db)
            self._write_entries(
                f"subjects/{file_stem(subject['key'])}",
                "subject.html",
                "sites",
                [entries[domain] for domain in domains],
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
        for name, content in search_files.search_files(self._db, card, site_page):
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
            for page, start in enumerate(range(0, len(cards), size), 1):
                self._write_script(stem, str(page), cards[start : start + size])
        values |= {"facets": _facets(entries).as_data(), "source": source}
        self._write_list(stem, template, kind, cards, **values)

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
        context = _context("../" * stem.count("/"), stem) | {"subject_names": self._subjects}
        parts = templates.get_template(template).generate(context, page=page, **values)
        self._write(_file_name(stem, page), parts)

    def _parts(self, root: str) -> Any:
        """The macros of parts.html."""
        context = _context(root) | {"subject_names": self._subjects}
        return templates.get_template("parts.html").make_module(context)

    def _write(self, name: str, parts: Iterable[str]) -> None:
        refuse_someone_elses(self._folder / name)
        write_whole(self._folder / name, parts, self._folder / ".draft")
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
