"""On how many real blogs `scrapy plan learn` finds the post list with no values.

A blog is judged by its feed, with no code of `learn`. Its known posts are the feed's entries that
its home page links to, and it has a post list if there are three or more. The first proposal
passes if all of these hold:

- Each of the known posts is the `link` of exactly one row, but for those that the page links to
  only from a sidebar (see `in_the_margin`).
- Such a row's `title` is the feed's, apart from case, spaces and punctuation. If the page nowhere
  shows that title whole as an element's text, it may be any of the texts of the post's links.
- Every other row has a title and a link of its own, to a page of the same site that is no tag,
  category or archive. Feeds are short, so such a row may be an older post.

The sites are halved by the parity of their place in the alphabet. Only the first half was studied.
"""

import json
import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

from aggregator.errors import AggregatorError
from aggregator.learning.drafts import as_text
from aggregator.learning.pages import rows_on, saved_page
from aggregator.learning.proposing.proposals import propose
from aggregator.seeker import parse_plan
from aggregator.urls import parse_url
from benchmarks import harness

LEAST_POSTS = 3
NO_POST = re.compile(r"(?:.*/)?(?:(?:tags?|categor(?:y|ies)|page)(?:/.*)?|archives?|about|)")


def plain(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def place(url: str) -> str:
    path = unquote(urlsplit(urljoin("https://site/", url.strip())).path)
    return path.removesuffix(".html").removesuffix("index").strip("/")


def feed_titles(path: Path) -> dict[str, str]:
    """By the place of each entry."""
    if path.suffix == ".json":
        return {place(one["url"]): one["title"] for one in json.loads(path.read_bytes())["items"]}
    feed = etree.fromstring(path.read_bytes().strip(), etree.XMLParser(recover=True))
    return {
        place(link.get("href") or link.text or ""): entry.findtext("{*}title") or ""
        for entry in feed.iter("{*}item", "{*}entry")
        for link in entry.findall("{*}link")[:1]
    }


def in_the_margin(link: HtmlElement) -> bool:
    return any(
        node.tag in ("aside", "nav", "footer") or "sidebar" in (node.get("id"), *node.classes)
        for node in link.iterancestors()
    )


def known_posts(home: Path, feed: Path) -> dict[str, set[str]]:
    """The titles that are right for each post that is both in the feed and on the home page."""
    titles = feed_titles(feed)
    root = lxml.html.fromstring(home.read_bytes(), parser=lxml.html.HTMLParser(encoding="utf-8"))
    shown = {plain(node.text_content()) for node in root.xpath("//body//*")}
    posts: dict[str, set[str]] = {}
    for link in root.xpath("//a[@href]"):
        target = place(link.get("href"))
        if target in titles and not NO_POST.fullmatch(target) and not in_the_margin(link):
            title = plain(titles[target])
            right = title if title in shown else plain(link.text_content())
            posts.setdefault(target, set()).add(right)
    return posts


def fault_in(rows: list[dict[str, Any]], posts: dict[str, set[str]]) -> str:
    """What is wrong with the rows, or nothing."""
    if not all(row.get("title") and row.get("link") for row in rows):
        return "a row lacks its title or its link"
    places = Counter(place(row["link"]) for row in rows)
    if missing := posts.keys() - places.keys():
        return f"{len(missing)} of {len(posts)} posts are missing from {len(rows)} rows"
    if max(places.values()) > 1:
        return "a post is there twice"
    hosts = {urlsplit(row["link"]).hostname for row in rows}
    if len(hosts) > 1 or any(map(NO_POST.fullmatch, places)):
        return "a row is no post"
    for row in rows:
        if (right := posts.get(place(row["link"]))) and plain(row["title"]) not in right:
            return f"a wrong title: {row['title'][:60]!r}"
    return ""


def judge(home: Path, posts: dict[str, set[str]]) -> str:
    page = saved_page(home, parse_url(f"https://{home.parent.name}/"))
    try:
        if not (proposals := propose(page)):
            return "no list was found"
        return fault_in(rows_on(page, parse_plan(as_text(proposals[0].draft))), posts)
    except AggregatorError as error:
        return str(error)


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--studied", action="store_true", help="leave out the second half")
    arguments = parser.parse_args()
    folder = arguments.shared / "sites"
    manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
    hosts = sorted(host for host, site in manifest.items() if site["kind"] == "blog")
    halves = {"studied": hosts[::2], "held-out": hosts[1::2]}
    for name, half in list(halves.items())[: 1 if arguments.studied else 2]:
        faults = {}
        for host in half:
            if feed := manifest[host].get("feed"):
                home = folder / "sites" / host / "index.html"
                posts = known_posts(home, home.parent / feed)
                if len(posts) >= LEAST_POSTS:
                    faults[host] = judge(home, posts)
        passed = sum(not fault for fault in faults.values())
        share = f"{passed} of {len(faults)} blogs ({passed / len(faults):.0%})"
        print(f"With no values, the {name} half: {share}")
        for host, fault in faults.items():
            if fault:
                print(f"  {host}: {fault}")


if __name__ == "__main__":
    main()
