"""Whether a page is there to sell gambling or pornography, or to farm links.

Writing about these uses their words too. What tells a seller is that the words make up much of the
page, that they come with a sales pitch, and that nobody stands back to comment.
"""

import re
from collections.abc import Iterable
from functools import cache

from aggregator.lists import numbered_lines, packaged_text
from aggregator.text import zones
from aggregator.text.document import Document

GAMBLING = "a gambling site"
PORNOGRAPHY = "a pornography site"
LINK_FARM = "a link farm"

_SAMPLE_CHARS = 4000
_LEAST_WORDS = 4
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
        chinese = sorted((entry for entry in entries if not entry.isascii()), key=len, reverse=True)
        self._chinese = re.compile("|".join(map(re.escape, chinese)))
        self._english: dict[str, list[list[str]]] = {}  # by first word, the longest first
        for words in sorted((e.split() for e in entries if e.isascii()), key=len, reverse=True):
            self._english.setdefault(words[0], []).append(words)

    def find(self, text: "_Text") -> list[str]:
        found: list[str] = [] if text.lowered.isascii() else self._chinese.findall(text.lowered)
        if not self._english.keys().isdisjoint(text.words):
            for index, word in enumerate(text.words):
                for phrase in self._english.get(word, ()):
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

    def share_of(self, found: Iterable[str]) -> float:
        return sum(map(len, found)) / max(len(self.lowered), 1)


def spam_reason(document: Document) -> str | None:
    """What kind of spam a page is, in the words that the user sees. Hidden text doesn't count."""
    title = _Text(document.title)
    text = _Text(f"{document.title}\n{document.text}")
    if _sells("gambling", title, text, document):
        return GAMBLING
    if _sells("pornography", title, text, document):
        return PORNOGRAPHY
    if _is_link_farm(title, document):
        return LINK_FARM
    return None


def is_spam_link(text: str) -> bool:
    """Whether the text of a link is of the kind that is planted on other people's sites."""
    return bool(text) and bool(_Text(text).find("planted"))


def _sells(trade: str, title: _Text, text: _Text, document: Document) -> bool:
    words = text.find(trade)
    if not words or title.find("commentary"):
        return False
    named = title.find(trade)
    pitch = text.find(f"{trade} pitch")
    share = text.share_of(words + pitch)
    if set(words + pitch) <= set(text.find("everyday")):
        return False
    # A casino has a word on addiction too, among many more on its bonuses.
    if len(set(text.find("commentary"))) >= max(2, len(set(pitch)) / 2):
        return False  # news, research, or someone's own story
    is_blog = zones.has_posts(document) or bool(_BLOGS.search(title.lowered))
    in_title = named + title.find(f"{trade} pitch") + title.find("storefront")
    is_advert = len(set(in_title)) >= 3 and len(in_title) > len(named) > 0
    if is_advert and title.share_of(in_title) >= 0.5 and not is_blog:
        return True  # whatever filler stands below it
    if len(set(words + pitch)) < _LEAST_WORDS:
        return False
    if not named:  # a blog with some planted links is still a blog
        return not is_blog and bool(pitch) and len(set(words)) >= _LEAST_WORDS and share >= 0.25
    if is_blog:
        return len(set(pitch)) >= 3 and share >= 0.3
    if len(set(pitch)) >= 2:
        return share >= 0.1
    return share >= 0.3 and bool(pitch or title.find("storefront"))


def _is_link_farm(title: _Text, document: Document) -> bool:
    if len(document.anchors) < _LEAST_FARM_SITES:
        return False
    links = [(href, text) for href, text in document.anchors[:_LINKS_JUDGED] if "//" in href]
    sites = {host[1]: text.lower() for href, text in links if (host := _HOST.match(href))}
    if len(sites) < _LEAST_FARM_SITES or zones.has_posts(document):
        return False
    if 3 * sum(len(text) for _, text in document.anchors) < len(document.text):
        return False  # it has things of its own to say
    if title.find("link selling") and not title.find("commentary"):
        return True
    planted = [text for text in sites.values() if is_spam_link(text) and not _BLOGS.search(text)]
    if 2 * len(planted) >= len(sites):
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
    sections["planted"] = sections["gambling"] + sections["pornography"] + sections["commerce"]
    return {name: _WordList(entries) for name, entries in sections.items()}
