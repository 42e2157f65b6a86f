"""Listed sites: their records, their text, and the topics that they are filed under."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Literal, NamedTuple, cast

from zlib_ng import zlib_ng

from aggregator import limits
from aggregator.models.outcomes import Read
from aggregator.models.site import FIELDS, Field, Site, added_fields
from aggregator.store.db.database import Database, Row, marks
from aggregator.store.directory import curation, privacy, tagged_subjects
from aggregator.store.directory.curation import Curation
from aggregator.store.directory.visibility import KEPT, MAY_BE_SHOWN, SHOWN
from aggregator.text.analyzer import Analysis
from aggregator.text.document import Content, Passage, Zone
from aggregator.text.lexicon import normal_form
from aggregator.text.topic_names import topic_of

SKIPPED = (
    "reason IS NOT NULL AND state <> 'excluded'"
    " AND NOT EXISTS (SELECT 1 FROM listings WHERE site = sites.id)"
)
_STORED = [field for field in FIELDS.values() if field.table == "listings"]
# What people say of a site, and what follows from that. Each name has its SQL.
_SAID = {
    **{name: f"curation.{name}" for name in curation.COLUMNS},
    **{f"list_{name}": f"members.{name}" for name in ("name", "description", "tags")},
    "member": "member",
    "may_be_shown": MAY_BE_SHOWN,
}
_SAID_JOINS = (
    "LEFT JOIN curation ON curation.site = id LEFT JOIN members ON member = 1"
    " AND members.site = (SELECT min(site) FROM members WHERE place = id)"
)
_SAID_OF_SITES = f"SELECT id, {', '.join(_SAID.values())} FROM sites {_SAID_JOINS}"
_LISTING_COLUMNS = ("site", "shown", "extra", *(field.name for field in _STORED))
_READING_COLUMNS = (
    *("site", "passages", "title", "posts_wanted", "unedited_posts"),
    *("feed_trouble", "validators", "pages"),
)
_COLUMNS = {
    **{field.name: f"{field.table}.{field.name}" for field in FIELDS.values()},
    **{name: f"listings.{name}" for name in ("site", "extra", "shown")},
    **_SAID,
}
_RECORDS = (
    f"SELECT {', '.join(_COLUMNS.values())} FROM listings"
    f" JOIN sites ON id = listings.site {_SAID_JOINS}"
)
_BATCH = 500
_COMPRESSION = 2  # as small as zlib's level 1, in two thirds of its time
_ZONES = {zone.value: zone for zone in Zone}
_to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


class Draft(NamedTuple):
    """A listing that is yet to be stored."""

    record: Site
    text: Content
    read: Read | None = None


def is_listed(db: Database, site: int) -> bool:
    return bool(db.value("SELECT 1 FROM listings WHERE site = ?", site))


def listed_among(db: Database, sites: Sequence[int]) -> set[int]:
    query = f"SELECT site FROM listings WHERE site IN ({marks(sites)})"
    return {site for (site,) in db.rows(query, *sites)}


def save(db: Database, drafts: Mapping[int, Draft]) -> dict[int, Site]:
    """Store each site's record as ranked. Returns the records as curated."""
    sites = list(drafts)
    _drop_records(db, sites)
    listed, curated, shown = [], {}, {}
    for site, *columns in db.rows(f"{_SAID_OF_SITES} WHERE id IN ({marks(sites)})", *sites):
        said, record = dict(zip(_SAID, columns, strict=True)), drafts[site].record
        listed.append(_listing_row(site, record, is_shown=said["may_be_shown"]))
        curated[site] = _curate(record.copy(), said)
        if said["may_be_shown"]:
            shown[site] = curated[site]
    db.insert_many("listings", _LISTING_COLUMNS, listed)
    db.insert_many("readings", _READING_COLUMNS, [_reading_row(*each) for each in drafts.items()])
    if members := [site for site in sites if curated[site]["member"]]:
        for site, subjects in tagged_subjects.update(db, members).items():
            curated[site]["subjects"] = subjects
    _file(db, shown)
    _mark_stale(db, *sites)
    return curated


def _listing_row(site: int, record: Site, *, is_shown: bool) -> Row:
    values: Mapping[str, Any] = record
    stored = (_to_column(field, values[field.name]) for field in _STORED)
    return site, int(is_shown), json.dumps(added_fields(record)), *stored


def _reading_row(site: int, draft: Draft) -> Row:
    _, text, read = draft
    passages = [(Zone.BODY, text)] if isinstance(text, str) else text
    packed = zlib_ng.compress(_to_json(passages).encode(errors="replace"), _COMPRESSION)
    if not read:
        return site, packed, None, 0, None, "", "{}", "[]"
    unedited = json.dumps(read.unedited_posts) if read.unedited_posts else None
    return (
        *(site, packed, read.document.title, read.posts_wanted, unedited),
        *(read.feed_trouble, _to_json(read.validators), _to_json(read.pages)),
    )


def save_unvisited(db: Database, record: Site, text: Content) -> None:
    """List something that another project's spider found."""
    with db.transaction():
        site = db.value(
            "INSERT INTO sites (domain, home, state, depth, found_on, priority)"
            " VALUES (?, ?, 'done', ?, ?, 0)"
            " ON CONFLICT (domain) DO UPDATE SET home = excluded.home RETURNING id",
            *(record["domain"], record["url"], record["depth"], record["found_on"]),
        )
        save(db, {site: Draft(record, text)})


def set_topics(db: Database, site: int, fetched_at: str, analysis: Analysis) -> bool:
    """Returns whether they changed. A site that has been read again since is left alone."""
    lists = (analysis.keywords, analysis.title_words, analysis.subjects)
    topics = (*map(_to_json, lists), analysis.language)
    changed = db.run(
        "UPDATE listings SET keywords = ?, title_words = ?, subjects = ?, language = ?,"
        " untagged_subjects = NULL WHERE site = ? AND fetched_at = ? AND"
        " (keywords, title_words, coalesce(untagged_subjects, subjects), language) <> (?, ?, ?, ?)",
        *(*topics, site, fetched_at, *topics),
    )
    if changed or tagged_subjects.update(db, [site]):  # the list of subjects may be another
        refile(db, site)
        return True
    return False


def unlist(db: Database, site: int) -> bool:
    db.run("DELETE FROM posts WHERE site = ?", site)
    return bool(_drop_records(db, [site]))


def _drop_records(db: Database, sites: Sequence[int]) -> list[int]:
    """Returns those that were listed."""
    rows = db.rows(f"DELETE FROM listings WHERE site IN ({marks(sites)}) RETURNING site", *sites)
    if listed := [site for (site,) in rows]:
        db.run(f"DELETE FROM readings WHERE site IN ({marks(listed)})", *listed)
        _unfile(db, *listed)
    return listed


def refile(db: Database, *sites: int) -> None:
    """Bring their topics and their visibility in line with what is now said of them."""
    for start in range(0, len(sites), _BATCH):
        batch = sites[start : start + _BATCH]
        tagged_subjects.update(db, batch)
        rows = db.rows(f"{_RECORDS} WHERE listings.site IN ({marks(batch)})", *batch)
        shown, flipped = {}, []
        for row in rows:
            columns = dict(zip(_COLUMNS, row, strict=True))
            if columns["may_be_shown"]:
                shown[columns["site"]] = _record(row)[1]
            if columns["may_be_shown"] != columns["shown"]:
                flipped.append((int(columns["may_be_shown"]), columns["site"]))
        db.run_many("UPDATE listings SET shown = ? WHERE site = ?", flipped)
        _unfile(db, *batch)
        _file(db, shown)
        _mark_stale(db, *batch)


def review_visibility(db: Database) -> None:
    """Of every site, as when the first member has arrived or the last has gone."""
    sites = (
        "SELECT listings.site FROM listings JOIN sites ON id = listings.site"
        " LEFT JOIN curation ON curation.site = id"
    )
    leaving = f"{sites} WHERE shown = 1 AND NOT {MAY_BE_SHOWN}"
    filed = f"FROM filings WHERE site IN ({leaving})"
    db.run(f"INSERT INTO stale_topics (topic) SELECT DISTINCT topic {filed}")
    db.run(f"DELETE {filed}")
    db.run(f"INSERT INTO unindexed (site) {leaving}")
    db.run(f"UPDATE listings SET shown = 0 WHERE site IN ({leaving})")
    refile(db, *(site for (site,) in db.rows(f"{sites} WHERE shown = 0 AND {MAY_BE_SHOWN}")))


def filings(record: Site) -> dict[str, tuple[str, float]]:
    """The word and score under each of a site's topic keys, best first."""
    scored = [(keyword["word"], keyword["score"]) for keyword in record["keywords"]]
    found: dict[str, tuple[str, float]] = {}
    for word, score in scored + [(word, 0.0) for word in record["title_words"]]:
        if 0 < len(key := topic_of(word)) <= limits.TOPIC_CHARS:
            found.setdefault(key, (word, score))
    return found


def _file(db: Database, shown: Mapping[int, Site]) -> None:
    rows = [
        (topic, site, *filing)
        for site, record in shown.items()
        for topic, filing in filings(record).items()
    ]
    db.insert_many("filings", ("topic", "site", "word", "score"), rows)


def _unfile(db: Database, *sites: int) -> None:
    _mark_stale(db, *sites)
    db.run(f"DELETE FROM filings WHERE site IN ({marks(sites)})", *sites)


def _mark_stale(db: Database, *sites: int) -> None:
    topics = f"SELECT topic FROM filings WHERE site IN ({marks(sites)})"
    db.run(f"INSERT INTO stale_topics (topic) {topics}", *sites)
    db.run(f"INSERT INTO unindexed (site) VALUES {', '.join(['(?)'] * len(sites))}", *sites)


def records(db: Database, limit: int | None = None) -> Iterator[Site]:
    """Those that are shown, in the order that they were found, and fit for the public."""
    withheld = privacy.withheld(db)
    most = f" LIMIT {limit:d}" if limit else ""
    rows = db.stream(f"{_RECORDS} WHERE {SHOWN} ORDER BY listings.site{most}")
    return (privacy.without(withheld, record) for _, record in map(_record, rows))


def kept_records(db: Database) -> Iterator[Site]:
    """All but the hidden, for the keeper's own files. No other records have their notes."""
    hidden, notes = privacy.hidden(db), curation.notes(db)
    rows = db.stream(f"{_RECORDS} WHERE {KEPT} ORDER BY listings.site")
    for _, record in map(_record, rows):
        record["note"] = notes.get(record["domain"], "")
        yield privacy.without(hidden, record)


def records_of(db: Database, sites: Sequence[int], *, with_hidden: bool = True) -> dict[int, Site]:
    """By id, and fit for the public. A site that is not listed is left out."""
    condition = f"listings.site IN ({marks(sites)})"
    if not with_hidden:
        condition += f" AND {SHOWN}"
    found = dict(map(_record, db.rows(f"{_RECORDS} WHERE {condition}", *sites)))
    withheld = privacy.withheld(db, chain.from_iterable(map(privacy.named_in, found.values())))
    return {site: privacy.without(withheld, record) for site, record in found.items()}


def unfiltered_records(db: Database, sites: Sequence[int]) -> dict[int, Site]:
    """By id, of those that are not hidden. They may still name sites that are."""
    query = f"{_RECORDS} WHERE listings.site IN ({marks(sites)}) AND {KEPT}"
    return dict(map(_record, db.rows(query, *sites)))


def _record(row: Row) -> tuple[int, Site]:
    columns = dict(zip(_COLUMNS, row, strict=True))
    record = {name: _from_column(field, columns[name]) for name, field in FIELDS.items()}
    for name, value in json.loads(columns["extra"]).items():
        record.setdefault(name, value)
    return columns["site"], _curate(cast(Site, record), columns)


def _to_column(field: Field, value: Any) -> object:
    if field.kind in (list, dict):
        return _to_json(value)
    return int(value) if isinstance(value, bool) else value


def _from_column(field: Field, value: Any) -> object:
    if value is None:
        return None if field.is_optional else field.kind()
    return json.loads(value) if field.kind in (list, dict) else field.kind(value)


def _curate(record: Site, columns: Mapping[str, Any]) -> Site:
    """The list of members wins over what was read, and the keeper's own word over both."""
    record["member"] = bool(columns["member"])
    if columns["list_tags"]:
        tags = tuple(map(normal_form, json.loads(columns["list_tags"])))
        record["keywords"] = Curation(added=tags).keywords(record["keywords"])
        record["title"] = columns["list_name"] or record["title"]
        record["description"] = columns["list_description"] or record["description"]
    said = Curation.from_columns(columns)
    record["keywords"] = said.keywords(record["keywords"])
    record["title_words"] = said.title_words(record["title_words"])
    record["starred"], record["note"] = said.starred, ""  # see `curation.notes`
    record["title"] = said.title or record["title"]
    record["description"] = said.description or record["description"]
    return record


def passages_of(db: Database, sites: Sequence[int]) -> dict[int, list[Passage]]:
    """The stored text of each site. It is empty for one that is no longer listed."""
    query = f"SELECT site, passages FROM readings WHERE site IN ({marks(sites)})"
    found: dict[int, list[Passage]] = {site: [] for site in sites}
    for site, packed in db.rows(query, *sites):
        found[site] = [(_ZONES[zone], text) for zone, text in json.loads(zlib.decompress(packed))]
    return found


def passages_at(db: Database, domain: str) -> list[Passage]:
    site = db.value("SELECT id FROM sites WHERE domain = ?", domain)
    return passages_of(db, [site])[site]


def count_listed(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM listings"))


def count_marked(db: Database, mark: Literal["hidden", "starred"]) -> int:
    return int(
        db.value(f"SELECT count(*) FROM curation JOIN listings USING (site) WHERE {mark} = 1")
    )


def count_shown(db: Database) -> int:
    return int(db.value(f"SELECT count(*) FROM listings WHERE {SHOWN}"))
