"""On how many real blogs `scrapy plan learn` recovers the post list from one post."""

import re
import tomllib
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin

import lxml.html
from lxml.html import HtmlElement

from aggregator.errors import AggregatorError
from aggregator.learning.drafts import as_text
from aggregator.learning.examples import learn
from aggregator.learning.pages import rows_on, saved_page
from aggregator.seeker import parse_plan
from aggregator.urls import parse_url
from benchmarks import harness

LABELS = tomllib.loads(Path(__file__).with_name("post_lists.toml").read_text("utf-8"))
HEADINGS = "self::h1 or self::h2 or self::h3 or self::h4 or contains(@class, 'title')"
READ_MORE = re.compile(r"阅读|閱讀|read more|继续", re.IGNORECASE)


def plain(text: str) -> str:
    return " ".join(text.split())


def address(link: str) -> str:
    return unquote(urldefrag(link).url).strip()


def titles_of(link: HtmlElement) -> list[tuple[int, str]]:
    """What might be the title of the post behind a link, each with how likely it is."""
    inside = link.xpath(f".//*[{HEADINGS}][not(.//*[{HEADINGS}])]")
    is_heading = link.xpath(f"ancestor-or-self::*[position() < 3][{HEADINGS}]")
    found = [(2, node.text_content()) for node in inside]
    found += [(2 if is_heading and not inside else 1, link.text_content())]
    found += [(0, link.get("title", ""))]
    if not plain(link.text_content()):  # a link laid over a card
        found += [(0, node.text_content()) for node in link.xpath(f"..//*[{HEADINGS}]")]
    return [
        (rank, plain(text))
        for rank, text in found
        if plain(text) and not READ_MORE.match(text.strip())
    ]


def true_posts(path: Path) -> dict[str, list[str]]:
    """Each post's address and possible titles, the likeliest first. No code of `learn` is used."""
    host = path.parent.name
    usual = LABELS["usual"].replace("{own}", re.escape(host.removeprefix("www.")))
    posts: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for link in lxml.html.fromstring(
        path.read_bytes(), parser=lxml.html.HTMLParser(encoding="utf-8")
    ).iter("a"):
        target = address(urljoin(f"https://{host}/", link.get("href", "")))
        if re.search(LABELS["others"].get(host, usual), target):
            posts[target] += titles_of(link)
    return {
        target: [text for _, text in sorted(titles, key=lambda title: -title[0])]
        for target, titles in posts.items()
    }


def judge(path: Path, posts: dict[str, list[str]], example: str) -> str:
    """What went wrong, or nothing."""
    if not posts[example]:
        return "no title is labelled"
    page = saved_page(path, parse_url(f"https://{path.parent.name}/"))
    try:
        draft = learn(page, {"title": posts[example][0], "link": example})
        rows = rows_on(page, parse_plan(as_text(draft)))
    except AggregatorError as error:
        return str(error)
    right = [
        address(row["link"])
        for row in rows
        if plain(row["title"] or "") in posts.get(address(row["link"] or ""), ())
    ]
    if len(set(right)) == len(posts) == len(rows):
        return ""
    return f"{len(set(right))} of {len(posts)} posts, in {len(rows)} rows"


def main() -> None:
    shared = harness.parser(__doc__).parse_args().shared
    paths = sorted((shared / "blogs/sites").glob("*/index.html"))
    blogs = {p: true_posts(p) for p in paths if p.parent.name not in LABELS["without_a_list"]}
    for name, share in (("first", 0.0), ("middle", 0.5), ("last", 1.0)):
        faults = {
            path.parent.name: judge(path, posts, list(posts)[round(share * (len(posts) - 1))])
            for path, posts in blogs.items()
        }
        passed = sum(not fault for fault in faults.values())
        print(f"From the {name} post: {passed} of {len(blogs)} blogs ({passed / len(blogs):.0%})")
        for host, fault in faults.items():
            if fault:
                print(f"  {host}: {fault}")


if __name__ == "__main__":
    main()
