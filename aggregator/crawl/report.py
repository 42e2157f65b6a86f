"""What the user is told as a crawl begins and ends."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from aggregator.lists import packaged_list
from aggregator.store.db.database import Database
from aggregator.store.directory import topics
from aggregator.store.queue import runs
from aggregator.store.queue.frontier import Beginning, Frontier
from aggregator.store.queue.reach import Dropped
from aggregator.store.status import Counts, count_shells
from aggregator.strings import plural

_TOP_TOPICS = 8
_SEEDS_SHOWN = 3


def announcement(db: Database, frontier: Frontier) -> str | None:
    match frontier.beginning:
        case Beginning.PACKAGED_SEEDS:
            return (
                "No seeds given and no crawl to continue, so starting from the packaged seeds: "
                f"{', '.join(packaged_list('seeds.txt'))}. Name your own with -a seeds=my.blog"
            )
        case Beginning.UNFINISHED_RUN:
            left = runs.remaining(db, frontier.run)
            to_go = "" if left is None else f": {plural(left, 'site')} to go"
            return f"Continuing the unfinished crawl{to_go}."
        case Beginning.STORED_QUEUE:
            return "Continuing the stored crawl."
    return None


def summary(
    db: Database,
    frontier: Frontier,
    counts: Counts,
    folder: Path,
    browser_advice: str,
    *,
    completed: bool,
) -> list[str]:
    done = frontier.recorder.counts
    revisits = f", {done.revisited:,} revisited" if done.revisited else ""
    lines = [
        f"{'Listed' if completed else 'Stopped after listing'} "
        f"{plural(done.newly_listed, 'new site')}{revisits}. "
        f"In all: {counts.listed:,} listed, {counts.queued:,} queued, {counts.skipped:,} skipped."
    ]
    lines += [f"Seed left out: {seed}" for seed in done.seeds_skipped[:_SEEDS_SHOWN]]
    lines += _dropped_lines(frontier.dropped)
    if done.not_blogs:
        lines.append(
            f"Left out by only=blogs: {plural(done.not_blogs, 'site')}. -a only=all lists them."
        )
    if shells := count_shells(db):
        lines.append(
            f"{plural(shells, 'site')} built by JavaScript had no browser. "
            f"The next crawl reads them in full if it has one"
            + (f": {browser_advice}" if browser_advice else ".")
        )
    if top := topics.largest(db, _TOP_TOPICS):
        lines.append("Top topics: " + ", ".join(f"{topic.word} ({topic.sites:,})" for topic in top))
    lines.append(f"Read {folder / 'index.md'}, beside keywords/, sites.jsonl and skipped.jsonl.")
    return lines


def next_step(db: Database, frontier: Frontier, counts: Counts, again: str) -> str:
    """How to go on, given the command that crawls `again`."""
    if counts.queued:
        return f"To continue: {again}"
    if counts.further_out and frontier.run.depth != getattr(runs.last_run(db), "depth", None):
        further = plural(counts.further_out, "site")
        return f"To continue with {further} beyond DEPTH_LIMIT: {again} -s DEPTH_LIMIT=0"
    if counts.further_out and frontier.run.depth is not None:
        return (
            f"To continue with {plural(counts.further_out, 'site')} further out: "
            f"{again} -a depth={frontier.run.depth + 1}"
        )
    return f"No site is left. To continue from another: {again} -a seeds=ADDRESS"


def _dropped_lines(dropped: Dropped) -> Iterator[str]:
    if dropped.listed or dropped.queued:
        yield (
            f"Dropped by ignore: {dropped.listed:,} listed, {dropped.queued:,} queued. "
            f"To get them back, crawl with the ignored sites as seeds: {_first_of(dropped.ignored)}"
        )
    if dropped.seeds:
        yield f"The sites behind an ignored seed stay: {_first_of(dropped.seeds)}"


def _first_of(sites: Sequence[str]) -> str:
    more = len(sites) - _SEEDS_SHOWN
    return ", ".join(sites[:_SEEDS_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
