"""Storing that a site has a new name. All belongs inside a transaction."""

from aggregator import limits
from aggregator.models.outcomes import Claim, Moved, Skipped
from aggregator.store.db.database import Database
from aggregator.store.directory import curation, health, traces
from aggregator.store.directory.moves import later_names
from aggregator.store.queue import merging
from aggregator.store.queue.graph import Graph
from aggregator.store.queue.runs import Run
from aggregator.store.queue.seeding import seed_sites
from aggregator.store.queue.settling import finish
from aggregator.urls import Url


def new_name(move: Moved) -> tuple[str, Url]:
    """With its home page."""
    target = move.to
    if move.is_to_a_section:
        return target.site, target.home
    return target.likely_site, target.likely_home


def obstacle(db: Database, claim: Claim, move: Moved) -> Skipped | None:
    """Why the move can't be followed."""
    name, _ = new_name(move)
    is_endless = _moves_here(db, claim) >= limits.REDIRECTS
    if is_endless or claim.domain in (name, *later_names(db, name)):
        return Skipped(f"redirect loop through {name}")
    return move.rejection


def follow(db: Database, graph: Graph, run: Run, claim: Claim, move: Moved, reason: str) -> None:
    name, home = new_name(move)
    ((depth, found_on, named, known_name),) = db.rows(
        "SELECT depth, found_on, named, moved_to FROM sites WHERE id = ?", claim.id
    )
    was_listed = traces.unlist(db, claim.id)
    graph.set_links(claim.id, [])
    finish(db, claim, reason=reason, moved_to=name)
    if claim.is_seed:  # what was asked of it is asked of its new name
        pages = [move.to, *(move.to._replace(path=u.path, query=u.query) for u in claim.entries)]
        own = [url for url in pages if url.belongs_to(name)]
        seed_sites(db, graph, run, {name: home}, {name: own}, named=0)
    else:
        graph.add({name: home}, depth, found_on)
    if move.is_same_blog and claim.is_revisit:
        merging.merge_curation(db, claim.id, name, were_both_listed=merging.is_listed(db, name))
    else:
        curation.pass_on(db, claim.id, name, is_same_blog=False)
    merging.note_arrival(db, name, _moves_here(db, claim) + 1, move.to)
    is_news = name != known_name and bool(was_listed or named or claim.is_member)
    health.note_move(db, claim.id, name, is_news=is_news, was_listed=was_listed)


def _moves_here(db: Database, claim: Claim) -> int:
    return int(db.value("SELECT moves_here FROM sites WHERE id = ?", claim.id))
