"""Bringing the directory's files up to date with the store."""

import logging
import socket
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from aggregator import limits
from aggregator.errors import InputError
from aggregator.export import markdown
from aggregator.export.last_copy import refuse_lost_sites
from aggregator.export.ownership import is_someone_elses
from aggregator.files import HeldFiles, json_line, make_folder, remove, storage_errors, write_whole
from aggregator.models.facets import CountedSubject
from aggregator.models.narrowing import Narrowing
from aggregator.store.damage import damage_reported
from aggregator.store.db.database import FILE_NAME, Database
from aggregator.store.directory import (
    browse,
    exporting,
    latest_posts,
    listings,
    posts,
    subjects,
    topics,
)

logger = logging.getLogger(__name__)

_JSON_LINES = ("sites.jsonl", "skipped.jsonl", "pages.jsonl", "posts.jsonl")
_BATCH = 1000
_MOST_RENDERED = 25_000


def prepare_output(folder: Path) -> None:
    """Refuse a folder where we could not write, or only over someone's files."""
    make_folder(folder)
    index = folder / "index.md"
    in_the_way = [index] if is_someone_elses(index) else []
    if not any((folder / name).exists() for name in ("index.md", FILE_NAME, ".export.lock")):
        in_the_way += [path for name in _JSON_LINES if (path := folder / name).exists()]
    if is_someone_elses(path := folder / "posts.jsonl", '{"domain": '):  # 0.1.0 left the name free
        in_the_way.append(path)
    in_the_way += [path for name in ("keywords", "subjects") if (path := folder / name).is_file()]
    if in_the_way:
        raise InputError(
            f"{in_the_way[0]} was not written by Aggregator and would be overwritten: "
            "move it, or choose another folder with -s AGGREGATOR_OUTPUT=DIR"
        )


class Directory:
    """Writes the Markdown and JSON lines of an output folder."""

    def __init__(self, db: Database, folder: Path) -> None:
        self._db = db
        self._folder = folder
        self._keywords = folder / "keywords"
        self._subjects = folder / "subjects"
        self._draft = folder / ".draft"
        self._held = HeldFiles()

    def refresh(self) -> None:
        """Write what has changed."""
        with self._alone():
            self._write_markdown()
            self._write_json_lines()

    def rewrite_markdown(self) -> None:
        with self._alone():
            topics.mark_all_stale(self._db)
            self._db.set_fact("pages", "being written")
            self._write_markdown()

    def rewrite_json_lines(self) -> None:
        with self._alone():
            self._write_json_lines()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        prepare_output(self._folder)
        with (
            storage_errors(self._folder),
            FileLock(self._folder / ".export.lock"),
            self._db.errors(),
            self._db.driver.exporting(),
            damage_reported(self._db.location),
        ):
            refuse_lost_sites(self._folder, self._db)
            self._held = HeldFiles()
            yield
        self._held.report()

    def _write_json_lines(self) -> None:
        self._write_lines("sites.jsonl", map(exporting.checked, listings.kept_records(self._db)))
        self._write_lines("skipped.jsonl", listings.skipped(self._db))
        self._write_lines("pages.jsonl", listings.pages(self._db))
        self._write_lines("posts.jsonl", posts.kept(self._db))

    def _write_lines(self, name: str, records: Iterable[Mapping[str, object]]) -> None:
        self._write(self._folder / name, map(json_line, records))

    def _write(self, path: Path, parts: Iterable[str]) -> None:
        with self._held.passed_over():
            write_whole(path, parts, self._draft)

    def _remove(self, path: Path) -> None:
        if not is_someone_elses(path):
            with self._held.passed_over():
                remove(path)

    def _write_markdown(self) -> None:
        db = self._db
        index = self._folder / "index.md"
        # Several folders can share one PostgreSQL, which keeps track for the last one alone.
        here = f"{socket.gethostname()}:{self._folder.resolve()}"
        is_known = db.fact("folder") == here
        if not (is_known and self._keywords.is_dir() and index.exists()):
            self._keywords.mkdir(exist_ok=True)
            topics.mark_all_stale(db)
        # An export that was killed, or one from a deleted database, left pages unrecorded.
        may_have_strays = db.fact("pages") != "recorded" or not is_known
        db.set_fact("pages", "being written")
        db.set_fact("folder", here)
        self._write_stale_topics()
        if may_have_strays:
            self._remove_strays()
        facets = browse.ALL.facets(db)
        counted_subjects = facets.of_subjects(subjects.names(db))
        self._write_subjects(counted_subjects)
        page = markdown.index_page(
            counted_subjects,
            latest_posts.headlines(db, Narrowing(), limits.MARKDOWN_LATEST_POSTS),
            browse.shared_topics(topics.largest(db, markdown.INDEX_TOPICS)),
            topics.total(db),
            map(exporting.checked, listings.records(db, markdown.INDEX_SITES)),
            facets.sites,
        )
        self._write(index, page)
        if not self._held.errors:
            db.set_fact("pages", "recorded")

    def _write_stale_topics(self) -> None:
        db = self._db
        topics.take_stale(db)
        written: list[topics.Topic] = []
        rendered: dict[int, str] = {}
        still_stale: list[str] = []
        with db.another() as reader:  # its one long read must not be mixed with our writes
            for key, old_word in topics.taken(reader):
                topic = topics.count(reader, key)
                held = len(self._held.errors)
                under = [site for site, _ in topics.sites_under(reader, key)]
                entries = _entries(reader, under, rendered)
                if old_word and old_word != topic.word:
                    # Read first, so that a damaged row costs no page. Removed first, since
                    # the two names may differ in case alone, and so be one file.
                    entries = iter(list(entries))
                    self._remove(self._keywords / markdown.topic_file(old_word))
                if topic.sites:
                    path = self._keywords / markdown.topic_file(topic.word)
                    self._write_page(path, markdown.topic_page(topic, entries))
                if len(self._held.errors) > held:
                    still_stale.append(key)
                written.append(topic)
                if len(written) >= _BATCH:
                    topics.remember(db, written)
                    written = []
        topics.remember(db, written)
        exporting.mark_stale(db, still_stale)
        topics.mark_fresh(db)

    def _write_subjects(self, counted: list[CountedSubject]) -> None:
        db = self._db
        names = {markdown.topic_file(subject["key"]) for subject in counted}
        for path in self._subjects.glob("*.md"):
            if path.name not in names:
                self._remove(path)
        rendered: dict[int, str] = {}
        for subject in counted:
            key = subject["key"]
            self._subjects.mkdir(exist_ok=True)
            sites = browse.under_subject(key).ids(db, limits.MARKDOWN_SUBJECT_SITES)
            latest = latest_posts.headlines(db, Narrowing(key), limits.MARKDOWN_LATEST_POSTS)
            page = markdown.subject_page(subject, latest, _entries(db, sites, rendered))
            self._write_page(self._subjects / markdown.topic_file(key), page)

    def _write_page(self, path: Path, page: Iterable[str]) -> None:
        if is_someone_elses(path):
            logger.warning("%s was not written by Aggregator, and is left as it is", path)
        else:
            self._write(path, page)

    def _remove_strays(self) -> None:
        known = {markdown.topic_file(word) for word in topics.words(self._db)}
        for path in self._keywords.glob("*.md"):
            if path.name not in known:
                self._remove(path)


def _entries(db: Database, sites: list[int], rendered: dict[int, str]) -> Iterator[str]:
    """A site stands on a dozen pages, so its entry is kept in `rendered` for the others."""
    for start in range(0, len(sites), _BATCH):
        if len(rendered) > _MOST_RENDERED:
            rendered.clear()
        batch = sites[start : start + _BATCH]
        if new := [site for site in batch if site not in rendered]:
            records = listings.records_of(db, new)
            rendered |= {
                site: markdown.site_entry(exporting.checked(records[site])) for site in records
            }
        yield from (rendered[site] for site in batch if site in rendered)
