"""The formats that are one file each: CSV, bookmarks, OPML and GraphML."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from aggregator.errors import InputError
from aggregator.export.ownership import MARK, refuse_someone_elses
from aggregator.export.spreadsheet import csv_lines
from aggregator.files import make_folder, storage_errors, write_whole
from aggregator.models.site import FIELDS, Site, star
from aggregator.pages.labels import topic_words
from aggregator.pages.templating import templates
from aggregator.store.db.database import Database
from aggregator.store.directory import exporting, listings
from aggregator.strings import one_line

_COLUMNS = list(FIELDS)
_FORBIDDEN_IN_XML = re.compile("[\ufffe\uffff]")  # `one_line` takes out the others


class SingleFile(NamedTuple):
    """A format, and the mark by which an earlier export in it is known."""

    usual_name: str
    lines: Callable[[Database], Iterator[str]]
    mark: str = MARK

    def write(self, db: Database, path: Path) -> None:
        make_folder(path.parent)
        with storage_errors(path):
            if path.is_dir():
                raise InputError(f"{path} is a folder: try --to {path / self.usual_name}")
            refuse_someone_elses(path, self.mark)
        write_whole(path, self.lines(db))


def _site_rows(db: Database) -> Iterator[str]:
    columns = dict.fromkeys(_COLUMNS)
    for site in map(exporting.checked, listings.kept_records(db)):  # for pipelines' fields
        columns |= dict.fromkeys(site)
    return csv_lines(list(columns), listings.kept_records(db))


def opml(sites: Iterable[Site], name: str) -> Iterator[str]:
    return _render("opml.xml", sites=sites, name=name)


def _rendered(template: str, db: Database) -> Iterator[str]:
    sites, links = exporting.sound_records(db), partial(exporting.links, db)
    return _render(template, sites=sites, links=links, name="Aggregator")


def _render(template: str, **values: object) -> Iterator[str]:
    source = (files("aggregator.export") / "templates" / template).read_text("utf-8")
    return templates.from_string(source).generate(
        values,
        mark=MARK,
        title=lambda site: star(site) + (site["title"] or site["domain"]),
        tags=lambda site: ",".join(word.replace(",", " ") for word in topic_words(site)),
        summary=_summary,
        text=_text,
        attributes=_attributes,
    )


def _summary(site: Site) -> str:
    """For formats that have only one place for free text."""
    topics = ", ".join(topic_words(site))
    return " · ".join(filter(None, [site["description"], topics and f"Topics: {topics}"]))


def _text(text: str) -> Markup:
    """Untrusted text, so that it stays text in HTML and XML."""
    return Markup(html.escape(one_line(_FORBIDDEN_IN_XML.sub("", text))))


def _attributes(**values: str) -> Markup:
    """Those that are not empty."""
    return Markup("".join(f' {name}="{_text(value)}"' for name, value in values.items() if value))


SINGLE_FILES = {
    # CSV has no comments, so ours is known by the part of its heading that no release has changed.
    "csv": SingleFile("sites.csv", _site_rows, "depth,found_on,fetched_at,rendered,starred,note"),
    "bookmarks": SingleFile("bookmarks.html", partial(_rendered, "bookmarks.html")),
    "opml": SingleFile("feeds.opml", partial(_rendered, "opml.xml")),
    "graphml": SingleFile("links.graphml", partial(_rendered, "graphml.xml")),
}
