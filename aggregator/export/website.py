"""The directory as static pages, with a search that runs in the browser.

No file depends on the clock, or on the order in which sites were found.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from aggregator import limits
from aggregator.export import atom, data_files, friend_circle
from aggregator.export.catalogue import Catalogue, Listed, Traits
from aggregator.export.data_files import DataFiles, key_order
from aggregator.export.ownership import MARK, is_someone_elses, refuse_someone_elses
from aggregator.export.search_files import add_search
from aggregator.export.single_files import opml
from aggregator.export.website_paths import ANY_SITE, ANY_TOPIC, context, file_name
from aggregator.files import file_stem, make_folder, storage_errors, write_whole
from aggregator.models.facets import Facets
from aggregator.models.narrowing import Narrowing
from aggregator.models.site import Site
from aggregator.pages.labels import web_address
from aggregator.pages.masthead import Masthead
from aggregator.pages.templating import ASSETS, templates, translate
from aggregator.store.db.database import Database
from aggregator.store.directory import browse, exporting, latest_posts, subjects, topics
from aggregator.store.directory.latest_posts import LatestPost
from aggregator.store.directory.topics import Topic

_PAGE_SIZES = {"sites": 120, "posts": 60, "topics": 1500}
_HEADLINES = 10
_FRONT_TOPICS = 48
_FRONT_SITES = 12
_IN_A_FILE = {"sites": 16, "posts": 32, "random": 500}
_CHARS_IN_A_FILE = {"profiles": 100_000, "lists": 100_000}
_OPML = "feeds.opml"
_FOLDERS = ("all", "sites", "subjects", "topics", data_files.FOLDER)
_JOINED = {
    "style.css": ["style.css", "website.css"],
    "script.js": ["data.js", "cards.js", "lists.js", "profile.js", "random.js", "website.js"],
}
_ICON = f"data:image/svg+xml,{quote(ASSETS['icon.svg'].read_text('utf-8').strip())}"

_Numbers = defaultdict[str, "array[int]"]
"""By domain, the numbers of some sites or posts."""
_Row = tuple[str, object]


class Website:
    """Writes the static site into a folder, over an earlier export."""

    def __init__(self, db: Database, folder: Path, masthead: Masthead | None = None) -> None:
        self._db = db
        self._folder = folder
        self._masthead = masthead or Masthead()
        self.catalogue = Catalogue(db)
        self._language = _main_language(self.catalogue.ranked)
        self._subjects = subjects.names(db)
        self._written: set[str] = set()
        self._data = DataFiles(self._write)
        self._parts = self._macros("../")
        # A site is on many pages.
        self._card = lru_cache(limits.WEBSITE_PLAIN_SITES)(partial(self._show, self._parts.card))
        self._name = lru_cache(limits.WEBSITE_PLAIN_SITES)(partial(self._show, self._parts.name))

    def write(self) -> None:
        make_folder(self._folder)
        with storage_errors(self._folder):
            for name in ("index.html", "style.css", "script.js", data_files.MANIFEST):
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
        for name, assets in _JOINED.items():
            self._write(name, [f"/* {MARK} */\n", *(ASSETS[a].read_text("utf-8") for a in assets)])
        catalogue, data = self.catalogue, self._data
        card = partial(self._macros("").card, most_words=None)
        data.add_sequence(
            "sites", map(card, catalogue.records(catalogue.sites)), _IN_A_FILE["sites"]
        )
        post_numbers = _numbers()
        data.add_sequence("posts", self._post_rows(post_numbers), _IN_A_FILE["posts"])
        data.add_table("profiles", self._write_sites(post_numbers), _CHARS_IN_A_FILE["profiles"])
        self._write_lists_and_front(post_numbers)
        add_search(self._db, catalogue, data)
        data.finish()

    def _write_lists_and_front(self, post_numbers: _Numbers) -> None:
        sites = self.catalogue.ranked
        all_topics = sorted(exporting.current_topics(self._db), key=lambda topic: -topic.sites)
        shared = browse.shared_topics(all_topics)
        facets = _facets(site.traits for site in sites)
        lists = chain(
            self._write_posts(post_numbers),
            self._write_site_list("all/sites", "sites.html", sites, list="all"),
            self._write_subjects(facets),
            self._write_topics(all_topics, facets),
        )
        self._data.add_table("lists", lists, _CHARS_IN_A_FILE["lists"])
        self._write_list("all/topics", "topics.html", "topics", shared, total=len(shared))
        self._render(
            "index",
            "front.html",
            site_count=facets.sites,
            topic_count=len(all_topics),
            facets=facets.as_data(),
            subjects=facets.of_subjects(self._subjects),
            posts=latest_posts.headlines(self._db, Narrowing(), _HEADLINES),
            topics=shared[:_FRONT_TOPICS],
            random=self._add_random_blogs(),
            starred=self._for_the_front([site for site in sites if site.is_starred]),
            first=self._for_the_front(sorted(sites, key=lambda site: site.is_starred)),
        )

    def _for_the_front(self, sites: Sequence[Listed]) -> list[Site]:
        return list(self.catalogue.records(site.domain for site in sites[:_FRONT_SITES]))

    def _write_feeds(self) -> None:
        """The files that programs read."""
        title = self._masthead.title or translate(self._language, "Directory")
        sites = self.catalogue.sites
        posts = _each_link_once(latest_posts.for_feed(self._db))
        feed = atom.feed(self._masthead._replace(title=title), self._language, posts)
        posts = _each_link_once(latest_posts.latest(self._db, Narrowing(), limits.FEED_POSTS))
        active = sum(bool(site.traits.date) for site in sites.values())
        circle = friend_circle.all_json(posts, len(sites), active)
        self._write(friend_circle.FILE_NAME, [circle], friend_circle.MARK)
        self._write(atom.FILE_NAME, [feed])
        self._write(_OPML, opml(self.catalogue.records(sites), title))

    def _add_random_blogs(self) -> int:
        """Returns how many there are, if there is a choice."""
        blogs = [
            number
            for number, site in enumerate(self.catalogue.sites.values())
            if not site.is_down and (site.is_member or site.traits.kind == "blog")
        ]
        self._data.add_sequence("random", blogs, _IN_A_FILE["random"])
        return len(blogs) if len(blogs) > 1 else 0

    def _post_rows(self, numbers: _Numbers) -> Iterator[object]:
        """Notes each post's number in `numbers`."""
        for number, post in enumerate(self.catalogue.posts()):
            numbers[post["domain"]].append(number)
            site = self.catalogue.numbers[post["domain"]]
            yield site, web_address(post["url"]), post["title"], post["date"], post["summary"]

    def _write_sites(self, post_numbers: _Numbers) -> Iterator[_Row]:
        """Writes the page of each site in full, and yields what profile.js needs for the others."""
        catalogue, domains = self.catalogue, list(self.catalogue.sites)
        incoming, outgoing = _numbers(), _numbers()
        for source, target in exporting.links(self._db):
            outgoing[source].append(catalogue.numbers[target])
            incoming[target].append(catalogue.numbers[source])
        template = templates.get_template("site.html")
        in_brief = self._context("../") | {"is_drawn": True, "parts": self._parts}
        for site in catalogue.records(domains):
            domain = site["domain"]
            links = {"links_in": sorted(incoming[domain]), "links_out": sorted(outgoing[domain])}
            if domain in catalogue.in_full:
                names = {way: [self._name(domains[n]) for n in some] for way, some in links.items()}
                stem, posts = f"sites/{file_stem(domain)}", catalogue.posts_of(domain)
                self._render(stem, "site.html", page=1, site=site, posts=posts, **names)
            else:
                numbers = {"posts": post_numbers[domain].tolist(), **links}
                yield domain, template.render(in_brief, site=site, **numbers)
        if catalogue.is_large:
            self._render(ANY_SITE, "any_site.html")

    # These write plain pages, and yield in key order what lists.js needs beside them.

    def _write_posts(self, post_numbers: _Numbers) -> Iterator[_Row]:
        catalogue = self.catalogue
        posts = latest_posts.latest(self._db, Narrowing(), limits.WEBSITE_LATEST_POSTS)
        places: Counter[str] = Counter()
        numbers, traits = [], []
        for post in posts:
            domain = post["domain"]
            numbers.append(post_numbers[domain][places[domain]])
            places[domain] += 1
            traits.append(catalogue.sites[domain].traits._replace(date=post["date"]))
        cards, most = list(map(self._parts.post_card, posts)), limits.LATEST_POSTS_PER_SITE
        return self._write_narrowable(
            "all/posts", "posts.html", "posts", cards, numbers, traits, most_of_a_site=most
        )

    def _write_subjects(self, facets: Facets) -> Iterator[_Row]:
        stems = {f"subjects/{file_stem(s['key'])}": s for s in facets.of_subjects(self._subjects)}
        for stem in sorted(stems, key=key_order):
            key = stems[stem]["key"]
            yield from self._write_site_list(
                stem,
                "subject.html",
                [site for site in self.catalogue.ranked if key in site.traits.subjects],
                subject=stems[stem],
                posts=latest_posts.headlines(self._db, Narrowing(key), _HEADLINES),
            )

    def _write_topics(self, all_topics: Iterable[Topic], facets: Facets) -> Iterator[_Row]:
        catalogue = self.catalogue
        name = str if catalogue.is_large else file_stem
        for topic in sorted(all_topics, key=lambda topic: key_order(name(topic.key))):
            stem, filed = f"topics/{name(topic.key)}", topics.sites_under(self._db, topic.key)
            sites = [catalogue.sites[domain] for _, domain in filed]
            if catalogue.is_large:
                numbers = [catalogue.numbers[site.domain] for site in sites]
                yield stem, [numbers, [site.traits for site in sites], topic.word]
            else:
                yield from self._write_site_list(stem, "topic.html", sites, word=topic.word)
        if catalogue.is_large:
            values = {"facets": facets.as_data(), "source": {"kind": "sites", "isDrawn": True}}
            self._write_list(
                ANY_TOPIC, "topic.html", "sites", [], word="", total=facets.sites, **values
            )

    def _write_site_list(
        self, stem: str, template: str, sites: Sequence[Listed], **values: Any
    ) -> Iterator[_Row]:
        """Past the first, the plain pages have only the sites in full."""
        cards = [
            self._card(site.domain)
            for place, site in enumerate(sites)
            if place < _PAGE_SIZES["sites"] or site.domain in self.catalogue.in_full
        ]
        numbers = [self.catalogue.numbers[site.domain] for site in sites]
        traits = [site.traits for site in sites]
        return self._write_narrowable(stem, template, "sites", cards, numbers, traits, **values)

    def _write_narrowable(
        self,
        stem: str,
        template: str,
        kind: str,
        cards: Sequence[Markup],
        numbers: Sequence[int],
        traits: Sequence[Traits],
        **values: Any,
    ) -> Iterator[_Row]:
        source: dict[str, object] = {"traits": traits}
        if len(numbers) > _PAGE_SIZES[kind]:
            source = {"kind": kind, "key": stem, "isDrawn": len(cards) < len(numbers)}
            yield stem, [numbers, traits]
        values |= {"facets": _facets(traits).as_data(), "source": source, "total": len(numbers)}
        self._write_list(stem, template, kind, cards, **values)

    def _write_list(
        self, stem: str, template: str, kind: str, items: Sequence[object], **values: Any
    ) -> None:
        size = _PAGE_SIZES[kind]
        starts = range(0, len(items) or 1, size)
        for page, start in enumerate(starts, 1):
            values |= {kind: items[start : start + size], "has_more": page < len(starts)}
            self._render(stem, template, page, page_count=len(starts), **values)

    def _render(self, stem: str, template: str, page: int = 1, **values: Any) -> None:
        url = "" if stem in (ANY_SITE, ANY_TOPIC) else self._masthead.url
        path = "" if stem == "index" else quote(file_name(stem, page), safe="/,+")
        values |= {
            "masthead": self._masthead,
            "language": self._language,
            "canonical": url and url + path,
            "icon": _ICON,
            "page": page,
        }
        common = self._context("../" * stem.count("/"), stem)
        self._write(
            file_name(stem, page), templates.get_template(template).generate(common, **values)
        )

    def _context(self, root: str, stem: str = "") -> dict[str, Any]:
        return context(self.catalogue, root, stem) | {"subject_names": self._subjects}

    def _macros(self, root: str) -> Any:
        return templates.get_template("parts.html").make_module(self._context(root))

    def _show(self, macro: Callable[[Site], Markup], domain: str) -> Markup:
        return macro(*self.catalogue.records([domain]))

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


def _numbers() -> _Numbers:
    return defaultdict(partial(array, "I"))


def _each_link_once(posts: Iterable[LatestPost]) -> list[LatestPost]:
    """Newest first."""
    by_link = {post["url"]: post for post in posts if web_address(post["url"])}
    return sorted(by_link.values(), key=lambda post: post["date"] or "", reverse=True)


def _main_language(sites: Iterable[Listed]) -> str:
    """Of the two that the pages are written in."""
    counts = Counter(site.traits.language for site in sites)
    return "zh" if counts["zh"] > counts["en"] else "en"


def _facets(listed: Iterable[Traits]) -> Facets:
    facets = Facets()
    for traits in listed:
        facets.add(traits.subjects, traits.language)
    return facets
