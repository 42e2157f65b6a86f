"""The directory as static pages, with a search that runs in the browser."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from jinja2 import Environment, FunctionLoader, StrictUndefined

from aggregator.export.characters import simplified_characters
from aggregator.export.labels import topic_words
from aggregator.export.markup import plain, web_address
from aggregator.export.ownership import MARK, is_ours, refuse_someone_elses
from aggregator.files import file_stem, json_line, make_folder, storage_errors, write_whole
from aggregator.models.site import Site
from aggregator.store.db.database import Database
from aggregator.store.directory import exporting, listings, topics
from aggregator.text.lexicon import topic_key

_SITES_A_PAGE = 120
_TOPICS_A_PAGE = 1500
_FRONT_TOPICS = 48
_FRONT_SITES = 24
_FOLDERS = ("all", "sites", "topics")


class Card(NamedTuple):
    """A site as a list shows it."""

    domain: str
    title: str
    description: str
    words: list[str]
    starred: bool
    note: str

    @classmethod
    def of(cls, site: Site) -> "Card":
        title, description = plain(site["title"]) or site["domain"], plain(site["description"])
        return cls(
            site["domain"], title, description, topic_words(site), site["starred"], site["note"]
        )


class Website:
    def __init__(self, db: Database, folder: Path) -> None:
        self._db = db
        self._folder = folder
        self._written: set[str] = set()
        self._templates = Environment(
            loader=FunctionLoader(_packaged),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.globals["mark"] = MARK
        self._templates.filters.update(
            site_link=_site_link, topic_link=_topic_link, web_address=web_address
        )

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
        db = self._db
        cards = sorted(map(Card.of, listings.records(db)), key=lambda card: not card.starred)
        by_domain = {card.domain: card for card in cards}
        all_topics = sorted(exporting.current_topics(db), key=lambda topic: -topic.sites)
        for name in ("style.css", "script.js"):
            self._write(name, [f"/* {MARK} */\n", _packaged(name)])
        self._write_sites(by_domain)
        for topic in all_topics:
            under = [by_domain[domain] for _, domain in topics.sites_under(db, topic.key)]
            name = f"topics/{file_stem(topic.key)}"
            self._write_list(name, "sites.html", under, _SITES_A_PAGE, topic=topic.word)
        self._write_list("all/sites", "sites.html", cards, _SITES_A_PAGE, topic="")
        self._write_list("all/topics", "topics.html", all_topics, _TOPICS_A_PAGE)
        self._write("search-index.js", _search_index(cards))
        self._render(
            "index.html",
            "index.html",
            cards=cards[:_FRONT_SITES],
            topics=all_topics[:_FRONT_TOPICS],
            site_count=len(cards),
            topic_count=len(all_topics),
        )

    def _write_sites(self, cards: dict[str, Card]) -> None:
        outgoing: defaultdict[str, list[Card]] = defaultdict(list)
        incoming: defaultdict[str, list[Card]] = defaultdict(list)
        for source, target in exporting.links(self._db):
            outgoing[source].append(cards[target])
            incoming[target].append(cards[source])
        for site in listings.records(self._db):
            domain = site["domain"]
            self._render(
                f"sites/{file_stem(domain)}.html",
                "site.html",
                site=site,
                card=cards[domain],
                outgoing=outgoing[domain],
                incoming=incoming[domain],
            )

    def _write_list(
        self, stem: str, template: str, items: Iterable[object], size: int, **values: object
    ) -> None:
        rest = iter(items)
        pages = list(iter(lambda: list(islice(rest, size)), [])) or [[]]
        # `file_stem` escapes the comma, so no topic's name is another's second page.
        names = [f"{stem}.html", *(f"{stem},{n}.html" for n in range(2, len(pages) + 1))]
        links, total = list(map(quote, names)), sum(map(len, pages))
        for number, (name, page) in enumerate(zip(names, pages, strict=True), 1):
            self._render(
                name, template, items=page, total=total, number=number, pages=links, **values
            )

    def _render(self, name: str, template: str, **values: object) -> None:
        root = "../" * name.count("/")
        self._write(name, self._templates.get_template(template).generate(root=root, **values))

    def _write(self, name: str, parts: Iterable[str]) -> None:
        refuse_someone_elses(self._folder / name)
        write_whole(self._folder / name, parts, self._folder / ".draft")
        self._written.add(name)

    def _remove_stale_pages(self) -> None:
        for name in _FOLDERS:
            for path in (self._folder / name).glob("*.html"):
                if f"{name}/{path.name}" not in self._written and is_ours(path):
                    path.unlink()


def _packaged(name: str) -> str:
    return files("aggregator.export").joinpath("website_files").joinpath(name).read_text("utf-8")


def _site_link(domain: str) -> str:
    return quote(f"sites/{file_stem(domain)}.html")


def _topic_link(word: str) -> str:
    return quote(f"topics/{file_stem(topic_key(word))}.html")


def _search_index(cards: Iterable[Card]) -> Iterator[str]:
    """A script and not JSON, which a page opened from file:// may not fetch."""
    yield f"/* {MARK} */\nwindow.searchIndex = {{\n"
    yield f"simplified: {json.dumps(simplified_characters(), ensure_ascii=False)},\nsites: [\n"
    for card in cards:
        yield json_line({**card._asdict(), "page": _site_link(card.domain)}).rstrip() + ",\n"
    yield "]};\n"
