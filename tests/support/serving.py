"""Running `scrapy serve`, and asking it by HTTP or in a browser."""

import json
import re
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from playwright.sync_api import expect

from aggregator.store.directory import listings

expect.set_options(timeout=30_000)


@contextmanager
def serving(project, *options):
    with project.start("serve", "--port", 0, *options) as process:
        try:
            address = re.search(r"http://\S+(?=/ )", process.stdout.readline())
            assert address, process.stderr.read()
            yield address[0]
        finally:
            process.terminate()
            _, errors = process.communicate(timeout=60)
    assert (process.returncode, re.sub("Chromium's sandbox.*\n", "", errors)) == (0, "")


@contextmanager
def visiting(browser, address, **options):
    """A page that must load nothing from elsewhere, and raise no error or dialog."""
    page = browser.new_page(base_url=address, **{"locale": "en-GB", **options})
    wrong = []
    page.on("pageerror", lambda error: wrong.append(error))
    page.on("dialog", lambda dialog: (wrong.append(dialog), dialog.dismiss()))
    page.on("console", lambda said: "Content Security" in said.text and wrong.append(said.text))
    page.on("request", lambda asked: asked.url.startswith(address) or wrong.append(asked.url))
    yield page
    page.close()
    assert not wrong


def ask(address, path, body=None, **headers):
    connection = HTTPConnection(urlsplit(address).netloc)
    try:
        connection.request(
            "GET" if body is None else "POST",
            path,
            body if body is None or isinstance(body, str) else json.dumps(body),
            {name.replace("_", "-"): value for name, value in headers.items()},
        )
        response = connection.getresponse()
        response.text = response.read().decode()
        return response
    finally:
        connection.close()


def api(address, path):
    return json.loads(ask(address, f"/api{path}").text)


def fill(project, *sites, links=()):
    """List sites without a crawl. `links` are pairs of their numbers, from 1."""
    project.output.mkdir()
    with project.database() as db, db.transaction():
        for site in sites:
            keywords = [{"word": w, "count": 1, "score": 1.0} for w in site.pop("words", ["摄影"])]
            record = {
                "url": f"https://{site['domain']}/",
                "title": site["domain"],
                "description": "",
                "language": "zh",
                "kind": "other",
                "subjects": [],
                "last_posted": None,
                "member": False,
                "status": "ok",
                "keywords": keywords,
                "title_words": [],
                "links": [],
                "feeds": [],
                "depth": 0,
                "found_on": None,
                "fetched_at": "2025-01-01T00:00:00Z",
                "rendered": False,
                **site,
            }
            listings.save_unvisited(db, record, ([]))
        db.run_many("INSERT INTO links (source, target) VALUES (?, ?)", links)
