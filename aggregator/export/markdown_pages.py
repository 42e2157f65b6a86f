"""Writing the Markdown pages that are out of date, from the entries in the cache."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from aggregator import limits
from aggregator.export import markdown, stamps
from aggregator.export.ownership import is_someone_elses
from aggregator.files import HeldFiles, has_text, remove, write_whole
from aggregator.models.facets import CountedSubject
from aggregator.models.narrowing import Narrowing
from aggregator.store.db.database import Database
from aggregator.store.directory import (
    browse,
    exporting,
    latest_posts,
    stale_sites,
    subjects,
    topics,
)
from aggregator.store.export_cache import ExportCache

logger = logging.getLogger(__name__)

_BATCH = 1000
_MOST_ENTRIES_AT_HAND = 10_000


class MarkdownPages:
    """One export of them: `take_stale`, and then `write`."""

    def __init__(self, db: Database, folder: Path, held: HeldFiles) -> None:
        self._db = db
        self._folder = folder
        self._keywords = folder / "keywords"
        self._subjects = folder / "subjects"
        self._draft = folder / ".draft"
        self._held = held
        self._at_hand: dict[int, str] = {}
        self._subject_names = subjects.names(db)
        self._afresh = not stamps.are_recorded(db, "pages", folder, self._stamps())

    def take_stale(self) -> None:
        """Set aside the changes so far. Later ones wait for the next export."""
        stamps.forget(self._db, "pages")
        if self._afresh:
            topics.mark_all_stale(self._db)
        topics.take_stale(self._db)

    def write(self, cache: ExportCache) -> None:
        db, held_before = self._db, len(self._held.errors)
        self._keywords.mkdir(exist_ok=True)
        self._write_topics(cache)
        if self._afresh:
            self._remove_all_but(self._keywords, topics.words(db))
        facets = browse.ALL.facets(db)
        counted = facets.of_subjects(self._subject_names)
        self._write_subjects(cache, counted)
        index = markdown.index_page(
            counted,
            latest_posts.headlines(db, Narrowing(), limits.MARKDOWN_LATEST_POSTS),
            browse.shared_topics(topics.largest(db, markdown.INDEX_TOPICS)),
            topics.total(db),
            map(exporting.checked, browse.ALL.sites(db, markdown.INDEX_SITES)),
            facets.sites,
        )
        self._write(self._folder / "index.md", index)
        if len(self._held.errors) == held_before:
            stamps.record(db, "pages", self._folder, self._stamps())

    def _stamps(self) -> dict[str, object]:
        """The pages of topics are too many to look at, but their folder tells if one has gone."""
        return {
            "subjects": list(self._subject_names.values()),
            "keywords": stamps.folder_stamp(self._keywords),
            **{path.name: stamps.stamp(path) for path in self._subjects.glob("*.md")},
        }

    def _write_topics(self, cache: ExportCache) -> None:
        db = self._db
        written: list[topics.Topic] = []
        with db.another() as reader:  # its one long read must not be mixed with our writes
            for key, old_word, words in topics.taken(reader):
                entries = self._entries(cache, list(words))
                topic = topics.of_words(key, [words[site] for site in entries])
                if old_word and old_word != topic.word:
                    # First, since the two names may differ in case alone, and so be one file.
                    self._remove(self._keywords / markdown.topic_file(old_word))
                if topic.sites:
                    path = self._keywords / markdown.topic_file(topic.word)
                    self._write(path, markdown.topic_page(topic, entries.values()))
                written.append(topic)
                if len(written) >= _BATCH:
                    topics.remember(db, written)
                    written = []
        topics.remember(db, written)
        topics.mark_fresh(db)

    def _write_subjects(self, cache: ExportCache, counted: list[CountedSubject]) -> None:
        db = self._db
        self._remove_all_but(self._subjects, (subject["key"] for subject in counted))
        stale = {subject["key"] for subject in counted} if self._afresh else subjects.stale(db)
        for subject in counted:
            if (key := subject["key"]) in stale:
                self._subjects.mkdir(exist_ok=True)
                sites = browse.under_subject(key).ids(db, limits.MARKDOWN_SUBJECT_SITES)
                latest = latest_posts.headlines(db, Narrowing(key), limits.MARKDOWN_LATEST_POSTS)
                page = markdown.subject_page(subject, latest, self._entries(cache, sites).values())
                self._write(self._subjects / markdown.topic_file(key), page)
        # These pages may show a change that is newer than the cache, and is undone before long.
        subjects.set_stale(db, stale if stale_sites.exist(db) else ())

    def _entries(self, cache: ExportCache, sites: Sequence[int]) -> dict[int, str]:
        """In the order of `sites`. One that was listed a moment ago waits for the next export."""
        if len(self._at_hand) > _MOST_ENTRIES_AT_HAND:
            self._at_hand.clear()
        at_hand = self._at_hand  # a site stands on a dozen pages
        missing = [site for site in sites if site not in at_hand]
        for start in range(0, len(missing), _BATCH):
            at_hand |= cache.markdown(missing[start : start + _BATCH])
        return {site: at_hand[site] for site in sites if site in at_hand}

    def _write(self, path: Path, page: Iterable[str]) -> None:
        text = "".join(page)
        if has_text(path, text):
            return
        if is_someone_elses(path):
            logger.warning("%s was not written by Aggregator, and is left as it is", path)
        else:
            with self._held.passed_over():
                write_whole(path, [text], self._draft)

    def _remove(self, path: Path) -> None:
        if not is_someone_elses(path):
            with self._held.passed_over():
                remove(path)

    def _remove_all_but(self, folder: Path, words: Iterable[str]) -> None:
        names = set(map(markdown.topic_file, words))
        for path in folder.glob("*.md"):
            if path.name not in names:
                self._remove(path)
