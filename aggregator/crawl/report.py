"""What the user is told as a crawl begins and ends."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from aggregator.lists import packaged_list
from aggregator.store.db.database import Database
from aggregator.store.directory import topics
from aggregator.store.queue import runs
from aggregator.store.queue.frontier import Beginning, Frontier
from aggregator.store.queue.membership import ListChanges
from aggregator.store.queue.merging import is_listed
from aggregator.store.queue.reach import Dropped
from aggregator.store.status import Counts, Keeping, count_keeping, count_shells, has_run_out
from aggregator.strings import plural
from aggregator.system import program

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
    if completed and has_run_out(db, frontier.run, counts):
        lines.append(f"Stopped at max_sites, with {plural(counts.queued, 'site')} still queued.")
    lines += _failed_seed_lines(db, done.seeds_skipped)
    if frontier.list_changes:
        lines += _list_lines(frontier.list_changes)
    lines += _keeping_lines(count_keeping(db))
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


def no_seed_complaint(db: Database, failures: Sequence[str]) -> str:
    any_kept = any(is_listed(db, failure.partition(": ")[0]) for failure in failures)
    more = f", and {len(failures) - 1:,} more" if failures[1:] else ""
    return f"no seed could be {'read' if any_kept else 'listed'} ({failures[0]}{more})"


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


def _failed_seed_lines(db: Database, failures: Sequence[str]) -> Iterator[str]:
    """Each failure is a domain and a reason."""
    kept: list[str] = []
    left_out: list[str] = []
    for domain, failure in {text.partition(": ")[0]: text for text in failures}.items():
        (kept if is_listed(db, domain) else left_out).append(failure)
    for heading, seeds, where in (
        ("Seed left out", left_out, "skipped.jsonl has them all"),
        ("Seed not read, but its record is kept", kept, "sites.jsonl has the status of each"),
    ):
        yield from (f"{heading}: {seed}" for seed in seeds[:_SEEDS_SHOWN])
        if (more := len(seeds) - _SEEDS_SHOWN) > 0:
            yield f"  and {more:,} more, {len(seeds):,} in all: {where}."


def _list_lines(changes: ListChanges) -> Iterator[str]:
    yield (
        f"{plural(changes.total, 'member')}: "
        f"{len(changes.added):,} added, {len(changes.removed):,} ended."
    )
    if changes.removed:
        yield f"No longer on the list: {_first_of(changes.removed)}"
    if changes.spared:
        yield f"Still members, since a bad line seems to name them: {_first_of(changes.spared)}"


def _keeping_lines(now: Keeping) -> Iterator[str]:
    if now.members_unlisted:
        yield (
            f"Members not listed: {now.members_unlisted:,} of {now.members:,}. "
            f"To see why: {program()} health"
        )
    if now.failing:
        yield (
            f"Listed with an older record, since the last visit gave none: "
            f"{plural(now.failing, 'site')}. Each has its `status` in sites.jsonl."
        )
    if now.held:
        yield (
            f"Held and not published, having turned into something else: "
            f"{plural(now.held, 'site')}. In sites.jsonl their `status` is replaced."
        )
    if now.candidates:
        yield (
            f"{plural(now.candidates, 'candidate')}, not published unless you approve: "
            f"{program()} candidates"
        )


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
