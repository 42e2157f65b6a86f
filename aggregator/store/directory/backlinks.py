"""Which sites link back to a given blog."""

from aggregator.store.db.database import Database, marks
from aggregator.store.directory.moves import later_names, moves_query
from aggregator.urls import Url, parse_typed_url


def sites_linking_to(db: Database, blog: Url) -> set[int]:
    """The ids of those that link to it under any of its names. A comment is no link back."""
    names = [blog.likely_site, *later_names(db, blog.likely_site)]
    if not blog.is_home and blog.exact_site not in names:
        names.append(blog.exact_site)
    former = f"{moves_query()} SELECT origin FROM moves WHERE name IN ({marks(names)})"
    targets = {site for (site,) in db.rows(former, *names)}
    for name in names:
        targets.update(_site_and_folders(db, name))
    query = "SELECT source FROM links WHERE target = ? AND role <> 'comment'"
    return {source for target in targets for (source,) in db.rows(query, target)}


def _site_and_folders(db: Database, name: str) -> list[int]:
    """A link to a post may have been taken for one to a folder. A listed folder is another's."""
    rows = db.rows(
        "SELECT id, domain FROM sites WHERE domain = ? OR (substr(domain, 1, ?) = ?"
        " AND moved_to IS NULL AND NOT EXISTS (SELECT 1 FROM listings WHERE site = sites.id))",
        *(name, len(name) + 1, f"{name}/"),
    )
    return [
        site
        for site, domain in rows
        if domain == name or ((url := parse_typed_url(domain)) and url.belongs_to(name))
    ]
