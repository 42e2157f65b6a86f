"""Whether a page is there to sell gambling or pornography, or to farm links.

Writing about these uses their words too. So a page is weighed: how much of it is the trade's words,
and how many more ways it has of making an offer than of speaking as a writer does.
"""

import re
from functools import cache

from aggregator.lists import numbered_lines, packaged_text
from aggregator.text import zones
from aggregator.text.document import Document, Zone

GAMBLING = "a gambling site"
PORNOGRAPHY = "a pornography site"
LINK_FARM = "a link farm"

_SAMPLE_CHARS = 4000
_LEAST_WORDS = 4
_LEAST_SHARE = 0.08
_LEAST_WEIGHT = 0.3
_VOICE_WEIGHT = 1.5  # in offers: dropping a blog is worse than listing a seller
_REASONING_WEIGHT = 50  # a fiftieth of the text answers one offer
_LEAST_TITLE_WORDS = 3
_LEAST_TITLE_SHARE = 0.5
_POSTS_OF_A_BLOG = 4
_FARM_SITES_PER_POST = 5
_LEAST_SELLING_LINKS = 3
_LEAST_FARM_SITES = 20
_LEAST_MADE_UP_SITES = 50
_LINKS_JUDGED = 500
_WORD_BYTES = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))
_HOST = re.compile(r"(?:https?:)?//(?:www\.)?([\w.-]+)")
_MADE_UP_NAME = re.compile(r"(?:^|\.)(?:[a-z]*\d+[a-z]+\d+[a-z\d]*|[^\W_aeiouy\d]{5,}\d*)\.")
_BLOGS = re.compile(r"blog|web ?ring|friends|博客|部落格|友[链鏈]|小站|日志|[笔筆随隨][记記笔筆]")


class _WordList:
    """Words and phrases from data/. Chinese ones match anywhere, English ones as whole words."""

    def __init__(self, entries: list[str]) -> None:
        # By first character, which spares the search most of its tries, and the longest first.
        endings: dict[str, list[str]] = {}
        for entry in sorted((e for e in entries if not e.isascii()), key=len, reverse=True):
            endings.setdefault(re.escape(entry[0]), []).append(re.escape(entry[1:]))
        self._chinese = re.compile("|".join(f"{c}(?:{'|'.join(e)})" for c, e in endings.items()))
        self._english: dict[str, list[list[str]]] = {}  # by first word, the longest first
        for words in sorted((e.split() for e in entries if e.isascii()), key=len, reverse=True):
            self._english.setdefault(words[0], []).append(words)

    def find(self, text: "_Text") -> list[str]:
        found: list[str] = [] if text.lowered.isascii() else self._chinese.findall(text.lowered)
        for word in self._english.keys() & text.words:
            index = -1
            for _ in range(text.words.count(word)):
                index = text.words.index(word, index + 1)
                for phrase in self._english[word]:
                    if text.words[index : index + len(phrase)] == phrase:
                        found.append(" ".join(phrase))
                        break
        return found


class _Text:
    def __init__(self, text: str) -> None:
        self.lowered = text[:_SAMPLE_CHARS].lower()
        self.words = self.lowered.encode("ascii", "replace").translate(_WORD_BYTES).decode().split()

    def find(self, section: str) -> list[str]:
        return _word_lists()[section].find(self)

    def share_of(self, found: list[str]) -> float:
        return sum(map(len, found)) / max(len(self.lowered), 1)


def spam_reason(document: Document) -> str | None:
    """What kind of spam a page is, in the words that the user sees. Hidden text doesn't count."""
    text = _Text(f"{document.title}\n{document.text}")
    if text.find("telltale"):  # an ordinary page has none
        for trade, reason in (("gambling", GAMBLING), ("pornography", PORNOGRAPHY)):
            if _is_advert(_Text(document.title), trade) or _is_pitch(text, trade, document):
                return reason
    return LINK_FARM if _is_link_farm(document) else None


def is_spam_link(text: str) -> bool:
    """Whether the text of a link names what is sold through planted links, and nothing else."""
    return bool(_Text(text).find("planted"))


def are_planted(texts: list[str]) -> bool:
    """Whether some links, by their texts, are not their page's own. One odd name proves nothing."""
    if 4 * sum(map(is_spam_link, texts)) > len(texts):
        return True
    return sum(map(_sells_something, texts)) >= max(_LEAST_SELLING_LINKS, len(texts) / 2)


def _sells_something(link_text: str) -> bool:
    text = _Text(link_text)
    return bool(text.find("goods")) and not _BLOGS.search(text.lowered)


def _is_advert(title: _Text, trade: str) -> bool:
    """Whether a title is all keywords, as on the pages that put stolen filler below it."""
    names = title.find(trade)
    offers = title.find(f"{trade} pitch") + title.find("storefront")
    return (
        bool(names)
        and len(set(offers)) > 2 * len(set(title.find("voice")))
        and len(set(names + offers)) >= _LEAST_TITLE_WORDS
        and title.share_of(names + offers) >= _LEAST_TITLE_SHARE
    )


def _is_pitch(text: _Text, trade: str, document: Document) -> bool:
    names, offers = text.find(trade), text.find(f"{trade} pitch")
    posts = zones.count_posts(document)
    if posts >= _POSTS_OF_A_BLOG:  # what the title of a post names is its subject, not an offer
        rest = (passage for zone, passage in document.passages if zone is not Zone.HEADING)
        offers = _Text("\n".join(rest)).find(f"{trade} pitch")
    words, everyday = set(names + offers), set(text.find("everyday"))
    share = text.share_of(names + offers)
    if (
        not (names and offers)
        or len(words) < _LEAST_WORDS
        or words <= everyday
        or share < _LEAST_SHARE
    ):
        return False
    selling = max(sum(0.5 if offer in everyday else 1 for offer in set(offers)), 1)
    writing = (
        _VOICE_WEIGHT * len(set(text.find("voice")))
        + _REASONING_WEIGHT * text.share_of(text.find("reasoning"))
        + min(posts / _POSTS_OF_A_BLOG, 1)  # a seller can have these too
    )
    return share * (selling - writing) >= _LEAST_WEIGHT


def _is_link_farm(document: Document) -> bool:
    if len(document.anchors) < _LEAST_FARM_SITES:
        return False
    links = [(href, text) for href, text in document.anchors[:_LINKS_JUDGED] if "//" in href]
    sites = {host[1]: text for href, text in links if (host := _HOST.match(href))}
    if len(sites) < _LEAST_FARM_SITES:
        return False
    is_bare = 3 * sum(len(text) for _, text in document.anchors) >= len(document.text)
    if not is_bare or len(sites) < _FARM_SITES_PER_POST * zones.count_posts(document):
        return False  # it has things of its own to say
    title = _Text(document.title)
    if title.find("link selling") and not title.find("voice"):
        return True
    if 2 * sum(map(_sells_something, sites.values())) >= len(sites):
        return True
    if len(sites) < _LEAST_MADE_UP_SITES or _BLOGS.search(title.lowered) or title.find("directory"):
        return False
    return sum(1 for host in sites if _MADE_UP_NAME.search(host)) >= 0.7 * len(sites)


@cache
def _word_lists() -> dict[str, _WordList]:
    sections: dict[str, list[str]] = {}
    entries: list[str] = []
    for _, line in numbered_lines(packaged_text("spam_words.txt")):
        if line.startswith("["):
            entries = sections[line.strip("[]")] = []
        else:
            entries += [entry.replace("_", " ") for entry in line.split()]
    trades = sections["gambling"] + sections["pornography"]
    everyday = set(sections["everyday"])
    sections["telltale"] = [entry for entry in trades if entry not in everyday]
    sections["planted"] = sections["telltale"] + sections["black market"]
    sections["goods"] = trades + sections["black market"] + sections["commerce"]
    return {name: _WordList(entries) for name, entries in sections.items()}
