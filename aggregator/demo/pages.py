"""The demo sites' content, rendered as HTML and Atom."""

import tomllib
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from html import escape
from importlib.resources import files
from math import ceil
from typing import Any
from urllib.parse import quote, urlencode

CLUB = "club"
PEOPLE_PER_PAGE = 5

STYLE = """
body { max-width: 44rem; margin: 2rem auto; padding: 0 1rem; font: 1rem/1.7 sans-serif }
a { color: #26695c } nav a, dd span, .page_nav > * { margin: 0 .4rem }
aside, footer { margin-top: 2rem; border-top: 1px solid #ddd; color: #666 }
"""

LABELS = {
    "zh-CN": {"home": "首页", "friends": "友链", "also": "也常去：", "powered": "基于"},
    "zh-TW": {"home": "首頁", "friends": "友情連結", "also": "也常去：", "powered": "基於"},
    "en": {"home": "Home", "friends": "Friends", "also": "See also:", "powered": "Powered by"},
}


@dataclass(frozen=True)
class Post:
    number: int
    tags: list[str]
    heading: str
    excerpt: str
    days_old: int

    @property
    def day(self) -> date:
        return date.today() - timedelta(self.days_old)

    @property
    def path(self) -> str:
        return f"/posts/{self.number}/"


@dataclass(frozen=True)
class Site:
    """One table of sites.toml."""

    name: str
    posts: list[Post]
    title: str = ""
    description: str = ""
    lang: str = "zh-CN"
    encoding: str = "utf-8"
    links: list[str] = field(default_factory=list)
    go_links: list[str] = field(default_factory=list)
    text_links: list[str] = field(default_factory=list)
    links_page: bool = False
    has_feed: bool = True
    moved_to: str = ""
    disallow: bool = False
    noindex: bool = False
    untitled: bool = False
    missing: bool = False

    @property
    def host(self) -> str:
        return f"{self.name}.localhost"

    @property
    def tags(self) -> list[str]:
        return list(dict.fromkeys(tag for post in self.posts for tag in post.tags))

    def url(self, port: int, path: str = "/") -> str:
        return f"http://{self.host}:{port}{path}"


def _load(filename: str) -> dict[str, Any]:
    return tomllib.loads((files("aggregator.demo") / filename).read_text(encoding="utf-8"))


def _site(name: str, table: dict[str, Any]) -> Site:
    quiet_days = table.pop("quiet_days", 0)
    days_apart = 2 + zlib.crc32(name.encode()) % 45  # each blog has a pace of its own
    posts = [
        Post(n, tags.split(", "), heading, excerpt, quiet_days + n * days_apart)
        for n, (tags, heading, excerpt) in enumerate(table.pop("posts", []), 1)
    ]
    table.setdefault("has_feed", bool(posts))
    return Site(name, posts, **table)


SITES = {name: _site(name, table) for name, table in _load("sites.toml").items()}
MEMBERS: list[dict[str, str]] = _load("members.toml")["members"]


def page(site: Site, port: int, path: str, number: str = "1") -> str | None:
    """Render the page at a decoded path, if there is one. `number` is the ?page= value."""
    match path.strip("/").split("/"):
        case [""]:
            return _layout(site, port, "", _articles(site, site.posts))
        case ["links"] if site.links_page:
            label = LABELS[site.lang]["friends"]
            return _layout(site, port, label, _friends(site, port))
        case ["posts", n] if i := _ordinal(n, len(site.posts)):
            post = site.posts[i - 1]
            return _layout(site, port, post.heading, _articles(site, [post]))
        case ["tags", tag] if tag in site.tags:
            tagged = [post for post in site.posts if tag in post.tags]
            return _layout(site, port, tag, _articles(site, tagged))
        case ["people"] if site.name == CLUB:
            last = ceil(len(MEMBERS) / PEOPLE_PER_PAGE)
            if i := _ordinal(number, last):
                return _layout(site, port, "成员", _people(i, last))
        case ["u", n] if site.name == CLUB and (i := _ordinal(n, len(MEMBERS))):
            name, bio = MEMBERS[i - 1]["name"], MEMBERS[i - 1]["bio"]
            body = f'<h2>{escape(name)}</h2><p class="bio">{escape(bio)}</p>'
            return _layout(site, port, name, body)
    return None


def feed(site: Site, port: int) -> str:
    updated = f"<updated>{site.posts[0].day}T00:00:00Z</updated>"
    entries = "".join(
        f"<entry><title>{escape(post.heading)}</title><id>{site.url(port, post.path)}</id>"
        f'<link href="{site.url(port, post.path)}"/><updated>{post.day}T00:00:00Z</updated>'
        + "".join(f'<category term="{escape(tag)}"/>' for tag in post.tags)
        + f"<summary>{escape(post.excerpt)}</summary></entry>\n"
        for post in site.posts
    )
    return f"""<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<title>{escape(site.title)}</title><subtitle>{escape(site.description)}</subtitle>
<id>{site.url(port)}</id><link href="{site.url(port)}"/>{updated}
<author><name>{site.name}</name></author>
{entries}</feed>
"""


def _ordinal(text: str, last: int) -> int | None:
    return next((n for n in range(1, last + 1) if str(n) == text), None)


def _link(href: str, text: str) -> str:
    return f'<a href="{escape(href)}">{escape(text)}</a>'


def _heading(site: Site, level: int, html: str) -> str:
    tag = "p" if site.untitled else f"h{level}"
    return f"<{tag}>{html}</{tag}>"


def _tags(tags: Iterable[str]) -> str:
    return " ".join(f'<a rel="tag" href="/tags/{quote(tag)}/">{escape(tag)}</a>' for tag in tags)


def _articles(site: Site, posts: Sequence[Post]) -> str:
    return "\n".join(
        f"<article>{_heading(site, 2, _link(post.path, post.heading))}"
        f"<time>{post.day}</time><p>{escape(post.excerpt)}</p><p>{_tags(post.tags)}</p></article>"
        for post in posts
    )


def _friends(site: Site, port: int) -> str:
    labels = LABELS[site.lang]
    hrefs = {name: SITES[name].url(port) for name in site.links}
    hrefs |= {name: "/go?" + urlencode({"url": SITES[name].url(port)}) for name in site.go_links}
    items = [_link(href, SITES[name].title or SITES[name].host) for name, href in hrefs.items()]
    items += [f"{labels['also']} {SITES[name].url(port)}" for name in site.text_links]
    rows = "".join(f"<li>{item}</li>\n" for item in items)
    return f"{_heading(site, 3, labels['friends'])}\n<ul>\n{rows}</ul>"


def _people(number: int, last: int) -> str:
    start = (number - 1) * PEOPLE_PER_PAGE
    rows = []
    for n, member in enumerate(MEMBERS[start : start + PEOPLE_PER_PAGE], start + 1):
        name = f'<a class="name" href="/u/{n}">{escape(member["name"])}</a>'
        role = f"<span>{escape(member['role'])}</span>" if "role" in member else ""
        rows.append(f"<dl><dt>{n}</dt><dd>{name}{role}</dd></dl>\n")
    nav = [f"<span>{len(MEMBERS)}条 共{last}页</span>"]
    nav += [
        f"<b>{n}</b>" if n == number else _link(f"/people?page={n}", str(n))
        for n in range(1, last + 1)
    ]
    if number < last:
        nav.append(f'<a rel="next" href="/people?page={number + 1}">下一页</a>')
    return f'<h2>成员</h2>\n{"".join(rows)}<div class="page_nav">{" ".join(nav)}</div>'


def _layout(site: Site, port: int, subject: str, main: str) -> str:
    labels = LABELS[site.lang]
    title = f"{subject} | {site.title}" if subject else site.title
    head = "" if site.untitled else f"<title>{escape(title)}</title>"
    if site.has_feed:
        head += '<link rel="alternate" type="application/atom+xml" href="/atom.xml">'
    if site.noindex:
        head += '<meta name="robots" content="noindex">'
    banner = "" if site.untitled else f"<h1>{escape(site.title)}</h1>"
    nav = [_link("/", labels["home"])]
    if site.links_page:
        nav.append(_link("/links/", labels["friends"]))
    if site.name == CLUB:
        nav.append(_link("/people", "成员"))
    friends = "" if site.links_page else _friends(site, port)
    engine = (
        ("https://github.com/", "GitHub") if site.lang == "en" else ("https://hexo.io/", "Hexo")
    )
    return f"""<!DOCTYPE html>
<html lang="{site.lang}">
<head>
<meta charset="{site.encoding}">
{head}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="description" content="{escape(site.description)}">
<style>{STYLE}</style>
</head>
<body>
<header>{banner}<p>{escape(site.description)}</p></header>
<nav>{" ".join(nav)}</nav>
<main>
{main}
</main>
<aside><p>{_tags(site.tags)}</p>{friends}</aside>
<footer><p>{labels["powered"]} {_link(*engine)}</p></footer>
</body>
</html>
"""
