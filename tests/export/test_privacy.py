"""Notes, and the names of sites that are not shown, stay out of all that is published."""

import asyncio
import json

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from aggregator.export.directory import Directory
from aggregator.export.opensearch import fill_index
from aggregator.export.opensearch_client import Server
from aggregator.export.single_files import SINGLE_FILES
from aggregator.export.website import Website
from aggregator.models.narrowing import Narrowing
from aggregator.store.directory import browse, listings
from aggregator.store.directory.curate import curate
from aggregator.store.directory.neighbours import Neighbours
from aggregator.store.directory.post_search import find_posts
from aggregator.store.directory.search import find_sites
from aggregator.store.directory.similar import similar_sites
from tests.support.keeping import make_member
from tests.support.searchable import add_site, post
from tests.support.website import text_of

NOTE = "owes500"
HIDDEN = ["unliked", "formername", "neverread", "leaving"]
UNPUBLISHED = ["hijacked", "hopeful"]
KEEPERS_OWN = {"sites.jsonl", "posts.jsonl", "pages.jsonl", "skipped.jsonl", "sites.csv"}
UNLISTED = {
    "formername.test": ("redirects to unliked.test", "unliked.test"),
    "leaving.test": ("redirects to unliked.test", None),
    "neverread.test": ("HTTP 500", None),
    "stranger.test": ("HTTP 404", None),
}


def fill(db):
    """Sites that are alike, and that all link to each other."""
    names = ["a", "b", "unliked", *UNPUBLISHED]
    links = [f"{name}.test" for name in [*names, "formername", "neverread", "stranger"]]
    ids = {
        name: add_site(
            db, name, "胶片", f"{name}word", title=f"{name} blog", subjects=["photography"], links=links,
            found_on={"a": "unliked.test", "b": "hopeful.test"}.get(name),
            feeds=[f"https://{name}.test/feed"], written=[post(f"{name} 胶片")],
        )
        for name in names
    }  # fmt: skip
    for domain, (reason, moved_to) in UNLISTED.items():
        db.insert("sites", domain=domain, home=f"https://{domain}/", state="done", depth=1, priority=0, reason=reason, moved_to=moved_to)  # fmt: skip
    db.run(
        "INSERT INTO links (source, target) SELECT site, id FROM listings, sites"
        " WHERE site <> id AND domain <> 'leaving.test'"
    )
    return ids


def withhold(db, ids):
    for name in ("a", "b", "hijacked"):
        make_member(db, ids[name])
    for name in ids:
        curate(db, f"{name}.test", "note", NOTE)
        curate(db, f"{name}.test", "star")
    db.run("UPDATE sites SET held = 1 WHERE id = ?", ids["hijacked"])
    curate(db, "unliked.test", "hide")
    curate(db, "neverread.test", "hide")
    listings.refile(db, *ids.values())


async def sent_to_opensearch(db):
    bulks = []

    async def answer(request):
        if request.path.endswith("_bulk"):
            bulks.append(await request.text())
        return web.json_response({"items": []} if bulks else {})

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    async with TestServer(app) as server:
        await fill_index(db, Server.at(str(server.make_url("/")), "", "", ""), "blogs")
    return "".join(bulks)


def outputs(db, folder, site):
    Directory(db, folder).refresh()
    Website(db, folder / "html").write()
    for form in SINGLE_FILES.values():
        form.write(db, folder / form.usual_name)
    files = [path for path in folder.rglob("*") if path.is_file() and ".db" not in path.name]
    neighbours = Neighbours(db)
    answers = {
        "search": find_sites(db, "胶片", Narrowing()),
        "search for posts": find_posts(db, "胶片", Narrowing()),
        "similar": similar_sites(db, site),
        "map": browse.in_order(db, list(neighbours.around(site, 50).distances)),
        "unlisted links": neighbours.unlisted_from(site, 50),
        "opensearch": asyncio.run(sent_to_opensearch(db)),
    }
    return {
        **{str(p.relative_to(folder)): p.name + text_of(p) for p in files},
        **{name: json.dumps(answer) for name, answer in answers.items()},
    }


def places_of(word, texts):
    return {name for name, text in texts.items() if word in text}


@pytest.mark.both_databases
def test_nothing_private_is_in_any_output(project):
    project.output.mkdir()
    with project.database() as db:
        ids = fill(db)
        before = outputs(db, project.output, ids["a"])
        withhold(db, ids)
        after = outputs(db, project.output, ids["a"])
        assert not find_sites(db, NOTE, Narrowing()).hits
        # The held site and the candidate are in sites.jsonl, and are not taken for lost.
        assert outputs(db, project.output, ids["a"]).keys() == after.keys()
    assert places_of(NOTE, after) == {"sites.jsonl", "sites.csv"}
    for name in HIDDEN:
        assert places_of(name, before) and not places_of(name, after), name
    for name in UNPUBLISHED:
        assert {"index.md", "search", "similar", "map", "opensearch"} <= places_of(name, before)
        assert {"sites.jsonl", "sites.csv"} <= places_of(name, after) <= KEEPERS_OWN
    assert {"skipped.jsonl", "similar", "unlisted links"} <= places_of("stranger.test", after)


def test_markdown_does_not_tell_when_sites_were_read(project):
    def markdown(fetched_at):
        add_site(db, "a", "胶片", subjects=["photography"], written=[post("暗房")], fetched_at=fetched_at)  # fmt: skip
        Directory(db, project.output).refresh()
        return {path: path.read_bytes() for path in project.output.rglob("*.md")}

    project.output.mkdir()
    with project.database() as db:
        first = markdown("2026-01-01T00:00:00Z")
        assert len(first) == 3 and markdown("2026-02-02T02:02:02Z") == first
