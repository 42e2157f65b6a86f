"""Rendering the sites that have changed, and splicing their lines into the JSON Lines files.

A site's Markdown entry is made from the same record, and waits in the cache for the pages.
"""

import json
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import ExitStack, suppress
from pathlib import Path

from aggregator.export import markdown, stamps
from aggregator.export.splice import Splice
from aggregator.files import HeldFiles, draft_of, json_line, rename
from aggregator.store import export_cache as caching
from aggregator.store.db.database import Database
from aggregator.store.directory import exporting, privacy, stale_sites, subjects
from aggregator.store.export_cache import NO_LINES, Entry, ExportCache, Spoilt, export_cache

NAMES = tuple(f"{name}.jsonl" for name in caching.FILES)
_HIDDEN_FACT = "hidden in the lines"
_BATCH = 200


def are_intact(db: Database, folder: Path) -> bool:
    """Whether they are as the last export from `db` left them."""
    return stamps.are_recorded(db, "lines", folder, _stamps(folder))


def update(db: Database, folder: Path, held: HeldFiles) -> None:
    try:
        _update(db, folder, held)
    finally:
        for name in NAMES:
            with suppress(OSError):
                draft_of(folder / name).unlink()


def _stamps(folder: Path) -> dict[str, stamps.Stamp]:
    return {name: stamps.stamp(folder / name) for name in (*NAMES, caching.FILE_NAME)}


def _update(db: Database, folder: Path, held: HeldFiles) -> None:
    stamped = _stamps(folder)
    afresh = not stamps.are_recorded(db, "lines", folder, stamped)
    with db.transaction():
        stamps.forget(db, "lines")
        sites = stale_sites.take(db)
    hidden = privacy.hidden(db)
    hiding = exporting.hiding(db, hidden)
    if afresh:
        sites = stale_sites.with_lines(db)
    else:
        changes = hiding.items() ^ json.loads(db.fact(_HIDDEN_FACT) or "{}").items()
        sites |= stale_sites.naming(db, [name for name, _ in changes])
    changed = _write_drafts(db, folder, sorted(sites), hidden, afresh=afresh)
    if not afresh and any(stamps.stamp(folder / name) != stamped[name] for name in NAMES):
        raise Spoilt(f"a file in {folder} was edited while it was being copied")
    stamped[caching.FILE_NAME] = stamps.stamp(folder / caching.FILE_NAME)
    for name in changed:
        draft = draft_of(folder / name)
        stamped[name] = stamps.stamp(draft)  # so a file that could not be replaced won't match
        with held.passed_over():
            rename(draft, folder / name)
    db.set_fact(_HIDDEN_FACT, json.dumps(hiding))
    stamps.record(db, "lines", folder, stamped)


def _write_drafts(
    db: Database, folder: Path, sites: list[int], hidden: Set[str], *, afresh: bool
) -> list[str]:
    """Returns the names of the files that have changed."""
    touched: set[str] = set()
    with export_cache(folder, afresh=afresh) as cache, ExitStack() as stack:
        files = [stack.enter_context(Splice(folder / name, afresh=afresh)) for name in NAMES]
        for start in range(0, len(sites), _BATCH):
            batch = sites[start : start + _BATCH]
            kept = exporting.kept(db, batch, hidden)
            lines = {
                site: [_lines(getattr(kept[site], name)) for name in caching.FILES]
                for site in batch
            }
            _splice(files, cache, sites[start - 1] if start else 0, lines)
            entries = {
                site: Entry(markdown.site_entry(record), record["subjects"])
                for site in exporting.shown_among(db, batch)
                for record in kept[site].sites
            }
            touched |= cache.replace_entries(batch, entries)
        for file in files:
            file.keep_the_rest()
    subjects.set_stale(db, subjects.stale(db) | touched)
    return [name for name, file in zip(NAMES, files, strict=True) if file.has_changed]


def _lines(records: Iterable[Mapping[str, object]]) -> bytes:
    return "".join(map(json_line, records)).encode(errors="replace")


def _splice(
    files: Sequence[Splice], cache: ExportCache, last: int, lines: Mapping[int, Sequence[bytes]]
) -> None:
    """`lines` has what each site has in each file, and `last` is the site spliced before them."""
    lengths = cache.lengths(list(lines))
    for site, new_lines in lines.items():
        between, old = cache.lengths_between(last, site), lengths.get(site, NO_LINES)
        for file, unchanged, length, new in zip(files, between, old, new_lines, strict=True):
            file.keep(unchanged)
            file.replace(length, new)
        last = site
    cache.set_lengths({site: [*map(len, new_lines)] for site, new_lines in lines.items()})
