"""The directory as static pages, with a search that runs in the browser."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup

from aggregator.export.opensearch_mapping import simplified_characters
from aggregator.export.ownership import MARK, is_someone_elses, refuse_someone_elses
from aggregator.files import file_stem, json_line, make_folder, storage_errors, write_whole
from aggregator.pages.labels import topic_words
from aggregator.pages.templating import ASSETS, Paths, templates, translate
from aggregator.store.db.database import Database
from aggregator.store.directory import browse, exporting, listings, topics
from aggregator.text.lexicon import topic_key

_PAGE_SIZES = {"sites": 120, "topics": 1500}
_FRONT_TOPICS = 48
_FRONT_SITES = 12
_FOLDERS = ("all", "sites", "topics")
# Of all that `file_stem` lets through, only these mean something else in a link.
_QUOTED = str.maketrans({"%": "%25", "#": "%23", " ": "%20"})


class Website:
    """Writes the static site into a folder, over an earlier export."""

    def __init__(self, db: Database, folder: Path) -> None:
        self._db = db
        self._folder = folder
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
        db, parts = self._db, _parts("../")
        cards, names, stars = {}, {}, {}
        for site in exporting.sound_records(db):
            domain = site["domain"]
            cards[domain], names[domain] = parts.card(site), parts.name(site)
            stars[domain] = site["starred"]
        all_cards = [cards[domain] for domain in sorted(cards, key=lambda one: not stars[one])]
        all_topics = sorted(exporting.current_topics(db), key=lambda topic: -topic.sites)
        counts = {"site_count": len(cards), "topic_count": len(all_topics)}
        for name, asset in [("style.css", "style.css"), ("script.js", "website.js")]:
            self._write(name, [f"/* {MARK} */\n", ASSETS[asset].read_text("utf-8")])
        self._write_sites(names)
        for topic in all_topics:
            under = [cards[domain] for _, domain in topics.sites_under(db, topic.key)]
            stem, count = f"topics/{file_stem(topic.key)}", len(under)
            self._write_list(stem, "topic.html", "sites", under, word=topic.word, site_count=count)
        self._write_list("all/sites", "sites.html", "sites", all_cards, list="all", **counts)
        self._write_list("all/topics", "topics.html", "topics", all_topics, **counts)
        self._write("search-index.js", _search_index(db))
        self._render(
            "index",
            "front.html",
            topics=all_topics[:_FRONT_TOPICS],
            random=None,
            starred=browse.marked(db, "starred", _FRONT_SITES, 0),
            first=browse.in_found_order(db, _FRONT_SITES),
            **counts,
        )

    def _write_sites(self, names: dict[str, Markup]) -> None:
        outgoing: defaultdict[str, list[Markup]] = defaultdict(list)
        incoming: defaultdict[str, list[Markup]] = defaultdict(list)
        for source, target in exporting.links(self._db):
            outgoing[source].append(names[target])
            incoming[target].append(names[source])
        for site in listings.records(self._db):
            stem = f"sites/{file_stem(site['domain'])}"
            links_in, links_out = incoming[site["domain"]], outgoing[site["domain"]]
            self._render(stem, "site.html", site=site, links_in=links_in, links_out=links_out)

    def _write_list(
        self, stem: str, template: str, kind: str, items: Sequence[object], **values: Any
    ) -> None:
        size = _PAGE_SIZES[kind]
        starts = range(0, len(items) or 1, size)
        for page, start in enumerate(starts, 1):
            values |= {kind: items[start : start + size], "has_more": page < len(starts)}
            self._render(stem, template, page, page_count=len(starts), **values)

    def _render(self, stem: str, template: str, page: int = 1, **values: Any) -> None:
        context = _context("../" * stem.count("/"), stem)
        parts = templates.get_template(template).generate(context, page=page, **values)
        self._write(_file_name(stem, page), parts)

    def _write(self, name: str, parts: Iterable[str]) -> None:
        refuse_someone_elses(self._folder / name)
        write_whole(self._folder / name, parts, self._folder / ".draft")
        self._written.add(name)

    def _remove_stale_pages(self) -> None:
        for name in _FOLDERS:
            for path in (self._folder / name).glob("*.html"):
                if f"{name}/{path.name}" in self._written or not path.is_file():
                    continue
                if path.stat().st_size and not is_someone_elses(path, MARK):
                    path.unlink()


def _file_name(stem: str, page: int = 1) -> str:
    # `file_stem` escapes the comma, so no topic's name is another's second page.
    return f"{stem}.html" if page == 1 else f"{stem},{page}.html"


def _context(root: str, stem: str = "") -> dict[str, object]:
    """What the templates need for the pages named `stem`, which reach the top by `root`."""

    def link(stem: str, page: int = 1) -> str:
        return root + _file_name(stem, page).translate(_QUOTED)

    paths = Paths(
        front=link("index"),
        sites=link("all/sites"),
        search=link("index"),
        site=lambda domain: link(f"sites/{file_stem(domain)}"),
        topic=lambda word: link(f"topics/{file_stem(topic_key(word))}"),
        page=lambda page: link(stem, page),
    )
    static = {"served": False, "may_write": False, "root": root, "mark": MARK}
    return {"t": _in_both_languages, "paths": paths, **static}


def _in_both_languages(english: str, n: int | None = None) -> Markup:
    """The style sheet hides one of the two, by the language that the script sets."""
    both = Markup('<span class="en">{}</span> <span class="zh">{}</span>')
    return both.format(translate("en", english, n), translate("zh", english, n))


def _parts(root: str) -> Any:
    """The macros of parts.html."""
    return templates.get_template("parts.html").make_module(_context(root))


def _search_index(db: Database) -> Iterator[str]:
    """A script and not JSON, which a page opened from file:// may not fetch."""
    yield f"/* {MARK} */\nwindow.searchIndex = {{\n"
    yield f"simplified: {json.dumps(simplified_characters(), ensure_ascii=False)},\nsites: [\n"
    parts = _parts("")
    for site in listings.records(db):
        entry = {"title": site["title"], "starred": site["starred"], "words": topic_words(site)}
        text = "\n".join([site["domain"], site["description"], site["note"]])
        yield json_line({**entry, "text": text, "card": parts.card(site, words=[])}) + ","
    yield "]};\n"
