"""Where a page's outward links stand: in a blogroll, a comment, a post or a credit."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from operator import itemgetter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from aggregator.strings import one_line
from aggregator.text.document import Folded, OutLink, Region, Zone
from aggregator.text.layout import Place
from aggregator.text.memo import Memo
from aggregator.text.outline import BLOCK_GAP, Outline
from aggregator.text.tree import lineage
from aggregator.text.zones import HEADINGS, Attributes

# Classes and ids, as lower-case words.
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_STATE = re.compile(  # said of a whole page or post
    r"(?<!\S)(?:(?:has|with|no|is|tag|category)[_-]\S*|\S*[_-](?:open|closed|enabled|disabled)\b)"
)
_NAMES = {
    Region.COMMENT: r"(?:v|recent)?comments?(?:list|s?box|s?area)?|cmts?|respond|guestbook"
    r"|webmentions?|waline|twikoo|valine|vcards|artalk|gitalk|isso|wl cards?|atk list|msgname",
    Region.CREDIT: r"sponsors?|powered|copyright|beian|icp|webrings?|socials?|share|ads?",
    Region.BLOGROLL: r"friends?(?:links?|list)?|flinks?|blog ?roll|linkcat|youlian|yqlj",
}
_NAMED = {region: re.compile(rf"\b(?:{names})\b") for region, names in _NAMES.items()}
_POST = re.compile(r"\b(?:hentry|excerpt|(?:post|entry|article) (?:content|body|summary))\b")
_COMMENT_BOXES = ",".join(
    f"[{attribute}*={word} i]"
    for attribute, words in {
        "id": "comment cmt waline twikoo valine guestbook",
        "class": "comment cmt wl-card vcards atk-list guestbook",
    }.items()
    for word in words.split()
)
_MENU = re.compile(r"drop|menu|nav|collaps|accordion|toggle", re.IGNORECASE)

_LABELS = {
    Region.BLOGROLL: r"友情?[链鏈连連][接结結]?(?:列表)?|友[邻鄰]|友情(?:博客|站点)"
    r"|[链鏈连連][接结結]"
    r"|(?:我的|一些)?(?:朋友|好友|博友|友人|[邻鄰]居|小?伙伴)[们們]?(?:的博客|链接|[帐帳录])?"
    r"|(?:一些)?我?(?:经?常|在)?(?:[看去读逛]|推荐|喜欢|关注|订阅)的?博客有?"
    r"|(?:相互)?リンク集?"
    r"|(?:my |our )?(?:friend(?:s|ly)? ?)?(?:links|friends|neighbou?rs|blog ?roll|blog list)"
    r"|(?:some )?(?:blogs|people|sites) (?:that )?(?:i|we) (?:read|like|love|follow|enjoy)"
    r"|(?:other|favou?rite|recommended|friends.?) blogs",
    Region.COMMENT: r"(?:已有|共有?|最新|最近|近期)?\s*\d*\s*[条條个则]?"
    r"(?:评论|評論|留言|回复)(?:列表|区|板)?"
    r"|(?:\d+ |one |recent |latest )?(?:comments?|responses?|replies)",
    Region.CREDIT: r"[赞贊]助(?:商|者|链接)?|广告|(?:our )?sponsors?|webrings?",
}
_LABELLED = {
    region: re.compile(rf"[\W_]*(?:{label})(?:\W+(?:links|friends))?[\W\d_]*", re.IGNORECASE)
    for region, label in _LABELS.items()
}
# With no set in it, a search skips to the first character of any branch.
_HINT_OF_A_LABEL = re.compile(
    "友|链|鏈|连|連|邻|鄰|伴|博|评|評|留|复|助|告|ク"
    "|ink|riend|eighbo|log|eople|ites|omment|espons|eplies|ponsor|ebring|INK|RIEND|LOG"
)
_BADGE = re.compile(r"icp[备備证]|公网安备|又拍云|十年之约|travellings|web ?ring")
_BADGE_OPENING = re.compile(
    r"\W*(?:开往|開往|虫洞)(?![一-鿿])|(?:powered|hosted|theme|designed) (?:by|on)"
)
_BADGE_ADDRESS = re.compile(r"beian\.|icp\.gov|upyun\.|foreverblog\.|travellings|webring")
_THANKS = re.compile(
    r"(?:(?:powered|hosted|designed|built|made|sponsored|theme|comments?) (?:by|on|with)"
    r"|theme|主[题題]|框架|[赞贊]助商?|托管于|(?<!理)由)\W*$"
)
_MID_SENTENCE = re.compile(r"(?:\w\w|[^\W\d][，,])\s*$")
_LEADS_TO_A_FRIEND = re.compile(r"友|friend|^\W*(?:and|以及|还有)?\W*$", re.IGNORECASE)
_SHOW_ALL = re.compile(
    r"\W*(?:(?:show|view|see) (?:all|more)|more|expand"
    r"|(?:显示|查看|展开)?(?:全部|更多)|展开)[\W\d]*",
    re.IGNORECASE,
)
_NO_NAME = re.compile(
    r"[\W_]*(?:https?://.*|visit|go|(?:访问|前往|点击|进入).{0,4})?[\W_]*", re.IGNORECASE
)

_WHOLE_PAGE = frozenset(("html", "body"))
_LANDMARKS = frozenset(("footer", "aside", "nav", "article"))
_LONGEST_NAMES = 300
_LONGEST_LABEL = 40
_LONGEST_NAME = 80
_CHUNKS_NEARBY = 60
_ANCESTORS_ASKED = 10
_CARD_DEPTH = 4
_MOST_LABELS = 100


def _by_name(names: str) -> tuple[Region | None, bool]:
    """The region that a class or id names, and whether it names a post."""
    words = " ".join(_WORD.findall(_STATE.sub("", names))).lower()
    region = next((region for region, name in _NAMED.items() if name.search(words)), None)
    return region, bool(_POST.search(words))


_named = Memo(_by_name, 8192)


def _names(node: LexborNode) -> str:
    classes, name = node.attrs.sget("class"), node.id or ""
    return f"{classes[:_LONGEST_NAMES]} {name[:_LONGEST_NAMES]}"


@dataclass(slots=True)
class _Section:
    """What stands under a label. `label` and `end` are places among the outline's chunks."""

    region: Region
    box: LexborNode
    label: int
    end: int
    has_show_all: bool | None = None


class Regions:
    """Ask for the links in the page's order, once its outline is whole."""

    def __init__(self, outline: Outline) -> None:
        self._outline, self._chunks, self._extents = outline, outline.chunks, outline.extents
        self._around: dict[int, tuple[Region | None, bool]] = {}
        self._sections: list[_Section] = []
        self._searched_to = 0
        self._labels_left = _MOST_LABELS

    def out_link(self, node: LexborNode, attrs: Attributes, place: Place) -> OutLink:
        start, end = self._extents[node.mem_id]
        before = self._chunks[max(self._searched_to, start - _CHUNKS_NEARBY) : start]
        self._searched_to = end
        lead = "".join(before)
        if self._labels_left > 0 and _HINT_OF_A_LABEL.search(lead):
            self._find_label(node, start - len(before), start)
        section = next((one for one in reversed(self._sections) if start < one.end), None)
        region, is_in_post = self._surroundings(node)
        href, rel = attrs["href"], attrs.get("rel", "").lower().split()
        name = self._name(start, end)
        lead = lead.rpartition(BLOCK_GAP)[2].strip()[-_LONGEST_LABEL:]

        if section and (region is None or section.region is not Region.BLOGROLL):
            region = region if region is Region.COMMENT else section.region
        if "ugc" in rel or region is Region.COMMENT:
            region = Region.COMMENT
        elif "sponsored" in rel or "me" in rel or _is_credit(lead, name, href):
            region = Region.CREDIT
        elif name and _is_mid_sentence(node, lead):
            region = Region.SENTENCE
        elif region is None:
            region = Region.CHROME if place is Zone.CHROME else Region.CONTENT
        if isinstance(place, Folded) and section and region is Region.BLOGROLL:
            place.is_blogroll = self._opens(section, place, node)
        if not name and region in (Region.BLOGROLL, Region.CONTENT):
            name = self._name_in_card(node)
        return OutLink(href, name, region, is_in_post)

    def comment_text(self, tree: LexborHTMLParser) -> str:
        texts, read_to = [], 0
        for box in tree.css(_COMMENT_BOXES):
            start, end = self._extents.get(box.mem_id, (0, 0))
            if end > read_to and self._surroundings(box)[0] is Region.COMMENT:
                texts += self._chunks[max(start, read_to) : end]
                read_to = end
        return "".join(texts)

    def _surroundings(self, element: LexborNode) -> tuple[Region | None, bool]:
        """The region that the nearest name gives it, and whether it is in a post."""
        unknown = []
        region, is_in_post = None, False
        for node in lineage(element):
            if known := self._around.get(node.mem_id):
                region, is_in_post = known
                break
            if node.tag in _WHOLE_PAGE:
                break
            unknown.append(node)
        for node in reversed(unknown):
            (named, is_post), tag = _named[_names(node)], node.tag
            if is_post or (tag == "article" and named is not Region.BLOGROLL):
                is_in_post = True
            if region is not Region.COMMENT:  # all within a comment is the comment's
                if named:
                    region = named
                elif tag in _LANDMARKS and not (tag == "article" and region is Region.BLOGROLL):
                    region = None
            self._around[node.mem_id] = region, is_in_post
        return region, is_in_post

    def _name(self, start: int, end: int) -> str:
        """The first text of a link. In a card, a description follows."""
        for chunk in self._chunks[start : min(end, start + _CHUNKS_NEARBY)]:
            if chunk.strip() and not _NO_NAME.fullmatch(text := one_line(chunk[:500])):
                return text[:_LONGEST_NAME]
        return ""

    def _name_in_card(self, link: LexborNode) -> str:
        """The first text beside a link that is a picture, a button or a bare address."""
        for card in islice(lineage(link), 1, _CARD_DEPTH):
            start, end = self._extents[card.mem_id]
            if (
                end - start > _CHUNKS_NEARBY
                or len({a.attrs.sget("href") for a in card.css("a")}) > 1
            ):
                break
            if name := self._name(start, end).strip(" @:：-–—|"):
                is_prose = len(name) > _LONGEST_LABEL or name.endswith(("。", "！"))
                return "" if is_prose or _LABELLED[Region.BLOGROLL].fullmatch(name) else name
        return ""

    def _place_at(self, chunk: int) -> Place:
        starts = self._outline.place_starts
        return starts[bisect_right(starts, chunk, key=itemgetter(0)) - 1][1]

    def _find_label(self, link: LexborNode, first: int, last: int) -> None:
        """Begin a section if one of these chunks is a label, such as 友情链接."""
        for at in reversed(range(first, last)):
            text = self._chunks[at].strip()
            if 1 < len(text) <= _LONGEST_LABEL and _HINT_OF_A_LABEL.search(text):
                for region, label in _LABELLED.items():
                    if label.fullmatch(text):
                        self._labels_left -= 1
                        if section := self._section(region, at, link):
                            self._sections.append(section)
                            return

    def _section(self, region: Region, label: int, link: LexborNode) -> _Section | None:
        """What the chunk `label` stands over, given the first link after it."""
        item = link
        for box in islice(lineage(link), 1, _ANCESTORS_ASKED):
            if self._extents[box.mem_id][0] <= label:
                break
            item = box
        else:
            return None
        holders = list(self._holders(box, label))
        tags = [node.tag or "" for node in holders]
        rank = next((tag for tag in tags if tag in HEADINGS), None)
        if item.tag in _LANDMARKS - {"nav", "article"} or _LANDMARKS.intersection(tags):
            return None
        if rank == "h1" and self._place_at(label) is not Zone.CHROME:  # the whole page's title
            return None
        if not rank and region is Region.COMMENT:  # any post has a count of them
            return None
        # A menu's entry for the friend-links page heads nothing but its own dropdown.
        if not rank and "a" in tags and (tags[0] != "a" or item.tag == "a"):
            return None
        if self._headings_between(label, self._extents[item.mem_id][0], rank):
            return None
        return _Section(region, box, label, self._end(item, rank))

    def _holders(self, box: LexborNode, chunk: int) -> Iterator[LexborNode]:
        """The elements within `box` that hold a chunk, outermost first."""
        node = box.first_child
        while node is not None:
            start, end = self._extents.get(node.mem_id, (0, 0))
            if start > chunk:
                return
            if chunk < end:
                yield node
                node = node.first_child
            else:
                node = node.next

    def _headings_between(self, label: int, end: int, rank: str | None) -> bool:
        """Whether one of the label's rank or above begins there."""
        headings = self._outline.headings
        at = bisect_right(headings, label, key=lambda node: self._extents[node.mem_id][0])
        return any(
            self._extents[node.mem_id][0] < end and (node.tag or "") <= (rank or "h6")
            for node in headings[at : at + _ANCESTORS_ASKED]
        )

    def _end(self, item: LexborNode, rank: str | None) -> int:
        """The chunk at which a section ends, given its first item or its whole list."""
        end, node = self._extents[item.mem_id][1], item.next
        while node is not None:
            if node.is_element_node:
                tag = node.tag or ""
                if tag in HEADINGS and tag <= (rank or "h6"):
                    break
                if tag not in HEADINGS and tag != "br" and not _continues(item, node, rank):
                    break
                end = max(end, self._extents.get(node.mem_id, (0, 0))[1])
            node = node.next
        return end

    def _opens(self, section: _Section, part: Folded, link: LexborNode) -> bool:
        """Whether a reader can open a folded part of a blogroll. Planted links have no way in."""
        if not self._place_at(section.label):
            return False
        ancestors = islice(lineage(link), 1, _ANCESTORS_ASKED)
        box = section.box.mem_id
        inner = [section.box, *takewhile(lambda node: node.mem_id != box, ancestors)]
        if any(_MENU.search(_names(node)) for node in inner) or section.box.tag == "li":
            return True
        if section.has_show_all is None:
            last = min(self._extents[section.box.mem_id][1], section.end + _CHUNKS_NEARBY)
            texts = (chunk.strip() for chunk in self._chunks[section.label : last])
            section.has_show_all = any(
                len(text) <= _LONGEST_LABEL and _SHOW_ALL.fullmatch(text) for text in texts
            )
        is_item = any(node.tag == "li" for node in inner)
        return section.has_show_all and (part.is_tab or is_item)


def _is_credit(lead: str, name: str, href: str) -> bool:
    name = name.lower()  # a pattern that ignores case is tried at every character
    is_badge = _BADGE.search(name) or _BADGE_OPENING.match(name) or _BADGE_ADDRESS.search(href)
    return bool(is_badge or _THANKS.search(lead.lower()))


def _is_mid_sentence(link: LexborNode, lead: str) -> bool:
    before = link.prev
    follows_words = before is not None and _MID_SENTENCE.search((before.text_content or "")[-9:])
    return bool(follows_words) and not _LEADS_TO_A_FRIEND.search(lead)


def _continues(item: LexborNode, sibling: LexborNode, rank: str | None) -> bool:
    """Whether an element belongs to the same section as the `item` before it."""
    if sibling.tag == item.tag and _first_class(sibling) == _first_class(item):
        return bool(rank) or sibling.css_first("a") is not None
    is_hidden = "hidden" in sibling.attrs or "none" in sibling.attrs.sget("style")
    return is_hidden or (bool(rank) and sibling.tag in ("p", "ul", "ol", "table", "a"))


def _first_class(node: LexborNode) -> list[str]:
    return node.attrs.sget("class").split()[:1]
