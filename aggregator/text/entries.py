"""The posts that a home or an archive page lists, found by no theme's own markup."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import groupby, islice

from selectolax.lexbor import LexborNode

from aggregator import limits
from aggregator.text.cards import Card, CardReader, may_be_a_title
from aggregator.text.datelines import Datelines
from aggregator.text.dates import date_in_folders, date_in_name
from aggregator.text.document import Document, Entry, Zone
from aggregator.text.outline import Link, Outline, Span
from aggregator.text.repeats import Item, find_lists
from aggregator.text.tree import lineage

_ORIGIN = re.compile(r"(?:https?:)?//(?:www\.)?([^/?#]*)")
_NO_PAGE = re.compile(r"[./]*+(?:index\.\w+)?$|[a-z]+:|[^#]*+#(?![/!])")
_NOT_A_POST = re.compile(
    r"/(?:(?:authors?|users?|members?|products?|shop|page|series)/[^/]*+"
    r"|archives?|tags?|categor(?:y|ies)|about|links?|friends?|posts?|blog|feed|rss"
    r"|(?:19|20)\d\d(?:/\d\d?){0,2})(?:/|/index\.html|\.html)?$"
    r"|\?(?:m|paged?|author)=\d|\.(?:jpe?g|png|gif|webp|svg|xml|zip|gz|exe|dmg|apk|pdf)$"
)
# A post may be named "rss" or "friends", and be numbered 2019.
_NAMED_POST = re.compile(
    r"/(?:(?:19|20)\d\d(?:/\d\d?){1,2}|posts?|p)/(?!index\b)[a-z]++(?:/|/index\.html|\.html)?$"
)
_NUMBERED_POST = re.compile(r"/(?:posts?|archives?|p)/\d{4}(?:/|/index\.html|\.html)?$")
_NAME_OF_A_YEAR = re.compile(r"(?:[\W\d年篇]|文章|[归歸存][档檔]|posts?|articles?|archives?)*+")
_POST_PATH = re.compile(
    r"/(?:20\d\d[/-]?[01]\d|(?:posts?|articles?|archives?|blogs?|entry|p)/[^/]|\?p=\d)"
)
_POST_NAME = re.compile(r"(?<![a-z])(?:post|h?entry|article|blog)", re.IGNORECASE)
_MENU_NAME = re.compile(r"(?<![a-z])(?:nav|navbar|(?:sub)?menu|dropdown|toc)(?![a-z])")
_OTHER_NAME = re.compile(
    r"(?<![a-z])(?<!has-)(?:recent)?(?:comments?|repl(?:y|ies)|friends?|flink|blogroll|products?)"
    r"(?![a-z])"
)
_OTHER_HEADING = re.compile(
    r"\W*(?:(?:最[新近]|近期)[的の]?(?:评论|評論|留言|回复|コメント)|朋友圈|友[链鏈邻].{0,4}"
    r"|友情[链鏈连連][接结結]|(?:recent|latest) (?:comments|replies)|blogroll|friends.{0,8})\W*"
)
_CARD_TAGS = frozenset(("article", "li", "tr"))
_LEVELS_ASKED = 4
_LONGEST_NAMES = 300
_HEADING_TO_LIST_CHARS = 300
_MOST_MENTIONS = 3


def find_entries(outline: Outline, document: Document) -> list[Entry]:
    """The site's own posts, each once. The main list comes first, in the page's order."""
    links = list(islice(_possible_posts(outline), limits.LINKS_SEARCHED_FOR_POSTS))
    entries = list(_Finder(outline).entries(links)) if links else []
    if not entries:
        return []
    own = _own_hosts(entries, outline, document)
    merged: dict[str, Entry] = {}
    for entry in entries:
        if _host(entry.href) in own:
            known = merged.setdefault(path := _path(entry.href), entry)
            if entry.date and not known.date:
                merged[path] = known._replace(date=entry.date)
    return list(merged.values())


def _host(href: str) -> str:
    return origin[1] if (origin := _ORIGIN.match(href)) else ""


def _path(href: str) -> str:
    """It starts with a slash, even that of a relative link."""
    path = href[origin.end() :] if (origin := _ORIGIN.match(href)) else href
    return path if path.startswith("/") else f"/{path}"


def _possible_posts(outline: Outline) -> Iterator[Link]:
    label = Zone.LABEL
    for node, (href, text), zone in outline.links:
        if zone is not label and _may_be_a_post(href, text):
            yield Link(node, href, text, zone)


def _may_be_a_post(href: str, text: str) -> bool:
    path = _path(href)
    if _NO_PAGE.match(path, 1):
        return False
    if not _NOT_A_POST.search(path) or _NAMED_POST.search(path):
        return True
    return bool(_NUMBERED_POST.search(path)) and not _NAME_OF_A_YEAR.fullmatch(text.lower())


def _own_hosts(entries: list[Entry], outline: Outline, document: Document) -> set[str]:
    """A page doesn't know its address, but names it in its head, its menu or its links to tags."""
    label = next((href for _, (href, _), zone in outline.links if zone is Zone.LABEL), "")
    own = {"", *map(_host, (document.canonical, label, *document.feeds))}
    hosts = Counter(_host(entry.href) for entry in entries)
    commonest, count = hosts.most_common(1)[0]
    if commonest in own or any(hosts[host] > 1 for host in own) or 2 * count <= len(entries):
        return own
    return own | {commonest}  # `crawl/post_links.py` knows the address, and decides


def _most(facts: Iterable[object]) -> bool:
    truths = list(map(bool, facts))
    return 2 * sum(truths) > len(truths)


class _Finder:
    def __init__(self, outline: Outline) -> None:
        self._outline, self._span = outline, outline.span
        self._datelines = Datelines(outline)
        self._reader = CardReader(outline, self._datelines)

    def entries(self, links: list[Link]) -> Iterator[Entry]:
        if not self._datelines:
            links = [
                link for link in links if link.zone is Zone.HEADING or _is_post_path(link.href)
            ]
        by_node = {link.node.mem_id: link for link in self._one_for_each_card(links)}
        lists = find_lists(link.node for link in by_node.values())
        # Headings first, since a sidebar says less of the same posts.
        lists.sort(key=lambda items: not self._outline.heading_in(self._span(items[0].mark)))
        dated: set[str] = set()
        for items in lists:
            marks = [by_node[item.mark.mem_id] for item in items]
            if not dated.issuperset(link.href for link in marks):
                for entry in self._read_list(items, marks):
                    if entry.date:
                        dated.add(entry.href)
                    yield entry

    def _one_for_each_card(self, links: list[Link]) -> list[Link]:
        """Of a picture, a title and "Read more", the title. An author's link is in every card."""
        runs = (list(run) for _, run in groupby(links, lambda link: link.href))
        links = [max(run, key=self._likeness_to_a_title) if run[1:] else run[0] for run in runs]
        mentions = Counter((link.href, link.text) for link in links)
        return [link for link in links if mentions[link.href, link.text] <= _MOST_MENTIONS]

    def _likeness_to_a_title(self, link: Link) -> tuple[bool, bool]:
        span = self._span(link.node)
        if self._outline.heading_in(span):
            return True, True
        return False, may_be_a_title(self._outline.line(span))

    def _read_list(self, items: list[Item[LexborNode]], links: list[Link]) -> list[Entry]:
        """Its entries, if it is a list of posts: by its dates, its addresses or its markup."""
        within = self._datelines.within
        if len(items) == 1:
            items = [Item(items[0].mark, self._box_of_one(items[0].mark))]
        boxes = self._boxes(items)
        looks_like_posts = _most(_is_post_path(link.href) for link in links) or (
            len(items) > 1 and links[0].zone is Zone.HEADING and _is_named_a_post(items[0].box)
        )
        if not (looks_like_posts or any(map(within, boxes))):
            return []
        cards = list(filter(None, map(self._reader.card, links, boxes)))
        if not cards or self._is_of_other_things(items[0].box, cards):
            return []
        shown: list[date | None] = [None] * len(cards)
        if _most(within(card.box) for card in cards):
            shown = self._datelines.of_items([(card.box, card.title) for card in cards])
        elif not looks_like_posts or _most(map(self._reader.is_in_a_sentence, cards)):
            return []
        days = _days_published([_path(card.link.href) for card in cards], shown)
        if not any(days) and (len(cards) == 1 or _is_in_a_menu(items[0].box)):
            return []
        if _most(map(self._reader.has_a_price, cards)):
            return []
        entries = list(map(self._reader.entry, cards, days))
        are_buttons = len(entries) > 1 and len({entry.title for entry in entries}) == 1
        return [] if are_buttons else entries

    def _box_of_one(self, link: LexborNode) -> LexborNode:
        """The card around a title that is like no other: a pinned post, or a blog's only one."""
        outline, box = self._outline, link
        title = outline.heading_in(self._span(link))
        for outer in islice(lineage(link.parent), _LEVELS_ASKED):
            if box.tag in _CARD_TAGS or self._datelines.within(self._span(box)):
                break
            span = self._span(outer)
            has_one_title = title and outline.heading_in(span) == outline.heading_before(span[1])
            if outer.tag == "body" or not (has_one_title or outer.tag in _CARD_TAGS):
                break
            box = outer
        return box

    def _boxes(self, items: list[Item[LexborNode]]) -> list[Span]:
        """Where items have no element each, they take in what precedes or follows them."""
        boxes = [self._span(item.box) for item in items]
        within = self._datelines.within
        if len(items) == 1 or not self._datelines or _most(map(within, boxes)):
            return boxes
        around = [self._span(item.box.parent or item.box) for item in items]
        starts = [0, *(end for _, end in boxes[:-1])]
        ends = [*(start for start, _ in boxes[1:]), len(self._outline.text)]
        back = [(max(s, a[0]), box[1]) for s, a, box in zip(starts, around, boxes, strict=True)]
        on = [(box[0], min(e, a[1])) for e, a, box in zip(ends, around, boxes, strict=True)]
        is_before, is_after = bool(within(back[0])), bool(within(on[-1]))
        if is_before == is_after:  # a date between two items could be that of either
            return boxes
        return back if is_before else list(map(self._up_to_a_heading, boxes, on))

    def _up_to_a_heading(self, box: Span, widened: Span) -> Span:
        heading = self._outline.heading_in((box[1], widened[1]))
        return (box[0], max(heading[0], box[1])) if heading else widened

    def _is_of_other_things(self, first: LexborNode, cards: list[Card]) -> bool:
        """Whether it is a list of comments, of products, or of many sites' posts."""
        if 2 * max(Counter(_host(card.link.href) for card in cards).values()) <= len(cards):
            return True
        for box in islice(lineage(first), _LEVELS_ASKED):
            # A post's further classes name its tags.
            names = f"{box.id or ''} {box.attrs.sget('class').partition(' ')[0]}"
            if box.tag != "body" and _OTHER_NAME.search(names[:_LONGEST_NAMES].lower()):
                return True
        heading = self._outline.heading_before(start := cards[0].box[0])
        if not heading or start - heading[1] > _HEADING_TO_LIST_CHARS:
            return False
        return bool(_OTHER_HEADING.fullmatch(self._outline.line(heading).lower()))


def _is_post_path(href: str) -> bool:
    return bool(_POST_PATH.search(f"/{href}"))


def _is_named_a_post(box: LexborNode) -> bool:
    return bool(_POST_NAME.search(box.attrs.sget("class")[:_LONGEST_NAMES]))


def _is_in_a_menu(box: LexborNode) -> bool:
    return any(
        node.tag == "nav" or _MENU_NAME.search(node.attrs.sget("class")[:_LONGEST_NAMES])
        for node in islice(lineage(box), _LEVELS_ASKED)
        if node.tag != "body"
    )


def _days_published(paths: list[str], shown: list[date | None]) -> list[str | None]:
    """A day in the folders goes first, since the one shown may be that of an edit."""
    days = [date_in_folders(path) or day for path, day in zip(paths, shown, strict=True)]
    if not all(days) and _most(named := list(map(date_in_name, paths))):
        days = [day or in_name for day, in_name in zip(days, named, strict=True)]
    return [day.isoformat() if day else None for day in days]
