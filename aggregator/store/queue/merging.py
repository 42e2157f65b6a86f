"""Keeping one listing for a blog that has several addresses. All belongs inside a transaction."""

import json
from collections.abc import Sequence

from aggregator.models.outcomes import SAME_BLOG, Claim, Read, Section
from aggregator.models.post import last_posted
from aggregator.store.db.database import Database, marks
from aggregator.store.directory import curation, listings, posts
from aggregator.store.directory.curation import Curation
from aggregator.store.queue.graph import Graph, leave_family
from aggregator.store.queue.runs import Run
from aggregator.store.queue.seeding import seed_sites
from aggregator.store.queue.workers import UNDER_WAY
from aggregator.urls import Url, parse_url

_LISTED = "EXISTS (SELECT 1 FROM listings WHERE site = sites.id)"


def is_listed(db: Database, domain: str) -> bool:
    return bool(db.value(f"SELECT 1 FROM sites WHERE domain = ? AND {_LISTED}", domain))


def is_under_way(db: Database, domain: str) -> bool:
    return bool(db.value(f"SELECT 1 FROM sites WHERE domain = ? AND {UNDER_WAY}", domain))


def merge_section(db: Database, graph: Graph, run: Run, claim: Claim, section: Section) -> None:
    """Let the link, seed or redirect that led to a folder lead to the site above it."""
    name, home = claim.home.site, claim.home.home
    ((depth, found_on, named, moves),) = db.rows(
        "SELECT depth, found_on, named, moves_here FROM sites WHERE id = ?", claim.id
    )
    if section.validators != claim.section_validators:
        validators = json.dumps(section.validators)
        db.run("UPDATE sites SET section_validators = ? WHERE id = ?", validators, claim.id)
    leave_family(db, claim.id)
    db.run("DELETE FROM links WHERE source = ?", claim.id)
    if claim.is_seed:
        seed_sites(db, graph, run, {name: home}, {name: claim.entries}, named=named)
        db.run("UPDATE sites SET named = 0 WHERE id = ?", claim.id)
    else:
        graph.add({name: home}, depth, found_on)
    if moves:
        curation.pass_on(db, claim.id, name, is_same_blog=False)
        note_arrival(db, name, moves, claim.home)


def note_arrival(db: Database, domain: str, moves: int, page: Url) -> None:
    """Tell a queued site how many moves have led to it, and to which page."""
    db.run(
        "UPDATE sites SET moves_here = ?,"
        " entries = CASE WHEN entries = '' THEN ? ELSE entries END"
        " WHERE domain = ? AND state = 'queued'",
        *(moves, "" if page.is_home else str(page), domain),
    )


def reopen(db: Database, domain: str, run: Run) -> None:
    """Queue a site that an earlier run could not list, now that it has been seen to answer."""
    db.run(
        "UPDATE sites SET state = 'queued' WHERE domain = ?"
        f" AND NOT {_LISTED} AND ((state = 'done' AND at < ?)"
        " OR (state = 'failed' AND coalesce(tried_at, 0) < ?))",
        *(domain, run.started_at, run.started_at),
    )
    db.run(
        "UPDATE sites SET moved_to = NULL"
        " WHERE domain = ? AND state IN ('queued', 'claimed', 'late', 'put_off')",
        domain,
    )


def merge_curation(db: Database, site: int, new_domain: str, *, were_both_listed: bool) -> None:
    """Add what was said of a blog under one name to what was said under its new one."""
    new_site = db.value("SELECT id FROM sites WHERE domain = ?", new_domain)
    old, new = curation.load(db, site), curation.load(db, new_site)
    if old == Curation():
        return
    decided = {*new.added, *new.removed}
    merged = Curation(
        starred=old.starred or new.starred,
        # Of two listings of one blog, one may have been hidden for being the copy.
        hidden=new.hidden or (old.hidden and not were_both_listed),
        note=new.note if old.note in new.note else f"{new.note} {old.note}".strip(),
        added=(*new.added, *(word for word in old.added if word not in decided)),
        removed=(*new.removed, *(word for word in old.removed if word not in decided)),
        approved=old.approved or new.approved,
        title=new.title or old.title,
        description=new.description or old.description,
    )
    curation.store(db, new_site, merged)
    if listings.is_listed(db, new_site):
        listings.refile(db, new_site)


def settle_folders(db: Database, listed: Sequence[tuple[Claim, Read]]) -> None:
    """Bring the sites in folders in line with sites that have just been listed."""
    for claim, read in listed:
        if any(not url.is_home for url in read.links):
            _name_folders_in_links(db, claim.id)
    for claim in _nested(db, [claim for claim, _ in listed]):
        db.require_exclusive()
        _settle_nested(db, claim)


def _nested(db: Database, claims: Sequence[Claim]) -> list[Claim]:
    """The folders, and the sites above or below one that is listed or may be at any moment."""
    ids, matters = [claim.id for claim in claims], f"({UNDER_WAY} OR {_LISTED})"
    rows = db.rows(
        f"SELECT domain FROM sites AS ours WHERE id IN ({marks(ids)}) AND EXISTS (SELECT 1 FROM"
        f" sites WHERE domain > ours.domain || '/' AND domain < ours.domain || '0' AND {matters})",
        *ids,
    )
    if hosts := [claim.domain.partition("/")[0] for claim in claims if "/" in claim.domain]:
        query = f"SELECT domain FROM sites WHERE domain IN ({marks(hosts)}) AND {matters}"
        rows += db.rows(query, *hosts)
    above = {domain for (domain,) in rows}
    return [c for c in claims if c.is_folder or {c.domain, c.domain.partition("/")[0]} & above]


def _settle_nested(db: Database, claim: Claim) -> None:
    if claim.is_folder:
        for (source,) in db.rows("SELECT source FROM links WHERE target = ?", claim.id):
            _name_folders_in_links(db, source)
    below = f"SELECT domain FROM sites WHERE domain > ? AND domain < ? AND {_LISTED}"
    pairs = [
        (claim.domain, name) for (name,) in db.rows(below, f"{claim.domain}/", f"{claim.domain}0")
    ]
    if "/" in claim.domain:
        host = claim.home.site if claim.is_folder else claim.domain.partition("/")[0]
        pairs.append((host, claim.domain))
    for above, folder in pairs:
        _retire_stand_in(db, above, folder)
        _leave_posts_to(db, folder, above)


def _leave_posts_to(db: Database, folder: str, above: str) -> None:
    """A portfolio may have taken the posts of the blog that it links to for its own."""
    site = db.value("SELECT id FROM sites WHERE domain = ?", above)
    stored = posts.of_site(db, site) if site else []
    own = [p for p in stored if not ((url := parse_url(p["url"])) and url.belongs_to(folder))]
    if own != stored:
        posts.save(db, site, own, len(own))
        db.run("UPDATE listings SET last_posted = ? WHERE site = ?", last_posted(own), site)
        if listings.is_listed(db, site):
            listings.refile(db, site)


def _retire_stand_in(db: Database, domain: str, folder: str) -> None:
    """Unlist a site if the page that it is listed by is that of the listed site `folder`."""
    query = "SELECT id, url FROM sites JOIN listings ON site = id WHERE domain = ?"
    for site, address in db.rows(query, domain):
        if (url := parse_url(address)) and url.belongs_to(folder):
            merge_curation(db, site, folder, were_both_listed=False)
            listings.unlist(db, site)
            db.run("DELETE FROM links WHERE source = ?", site)
            db.run(
                "UPDATE sites SET reason = ?, moved_to = ? WHERE id = ?",
                *(f"{SAME_BLOG} {folder}", folder, site),
            )
            curation.store(db, site, Curation())  # or each later visit would pass it on again


def _name_folders_in_links(db: Database, source: int) -> None:
    """A site's `links` name the host of a folder, until the folder is listed as a site."""
    stored = db.value("SELECT links FROM listings WHERE site = ?", source)
    if stored is None:
        return
    meant: dict[str, set[str]] = {}
    for domain, address, is_a_site in db.rows(
        f"SELECT domain, home, {_LISTED} FROM links JOIN sites ON id = target WHERE source = ?",
        source,
    ):
        home = parse_url(address) if "/" in domain else None
        above = home.site if home else domain
        meant.setdefault(above, set()).add(domain if is_a_site else above)
    links = json.loads(stored)
    named = list(dict.fromkeys(name for link in links for name in sorted(meant.get(link, [link]))))
    if named != links:
        db.run("UPDATE listings SET links = ? WHERE site = ?", json.dumps(named), source)
