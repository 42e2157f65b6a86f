"""What a page says about itself in its meta tags, links and frames."""

import re
from collections.abc import Mapping

from aggregator import limits
from aggregator.strings import one_line
from aggregator.text.document import Document, Passage, Zone

TAGS = frozenset(("meta", "link", "base", "body", "frameset", "frame", "iframe"))
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")
_OF_COMMENTS = re.compile(
    r"(?:comments|评论|評論|留言|コメント)\W*(?:feed|rss|atom|フィード)|^(?:comments|评论)$", re.I
)
_LINK_HEADER = re.compile(r"<([^<>]*+)>([^<]*+)")
_PARAMETER = re.compile(r';\s*+(\w++)\s*+=\s*+(?:"([^"]*+)"|([^\s;,]*+))')
_META_NAMES = frozenset(("description", "keywords", "og:title", "og:description"))


class Head:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._meta: dict[str, str] = {}
        self.title = self.first_heading = ""

    def note(self, tag: str, attrs: Mapping[str, str]) -> None:
        """Take in an element that is one of TAGS."""
        document = self._document
        if tag == "meta":
            self._note_meta(attrs)
        elif tag == "link":
            if attrs.get("href") and _announces_posts(attrs):
                document.feeds.append(attrs["href"])
            elif attrs.get("rel", "").lower() == "canonical":
                document.canonical = document.canonical or attrs.get("href", "")
        elif tag == "base":
            document.base = document.base or attrs.get("href", "")
        elif tag == "body":
            document.forward = document.forward or by_script(attrs.get("onload", ""))
        elif tag == "frameset":
            document.is_frameset = True
        elif attrs.get("src"):
            document.frames.append(attrs["src"])

    def conclude(self) -> list[Passage]:
        """Give the document its title and description. Returns the passages of the head."""
        document, meta = self._document, self._meta
        document.title = self.title or meta.get("og:title") or self.first_heading
        description = meta.get("description") or meta.get("og:description", "")
        document.description = description[: limits.DESCRIPTION_CHARS]
        passages = [
            (Zone.TITLE, document.title),
            (Zone.DESCRIPTION, description),
            (Zone.META_KEYWORDS, meta.get("keywords", "")),
        ]
        return [(zone, text[: limits.DESCRIPTION_CHARS]) for zone, text in passages if text]

    def _note_meta(self, attrs: Mapping[str, str]) -> None:
        name = (attrs.get("name") or attrs.get("property", "")).lower()
        content = attrs.get("content", "")
        if name in _META_NAMES:
            self._meta[name] = self._meta.get(name) or one_line(content)
        elif name == "generator":
            # Plugins name themselves too, and may come first.
            self._document.generator = one_line(f"{self._document.generator} {content}")[:200]
        elif name in ("robots", "aggregator"):
            self._document.robots += f",{content}"
        elif attrs.get("http-equiv", "").lower() == "refresh":
            self._document.forward = by_refresh(one_line(content)) or self._document.forward


def _announces_posts(link: Mapping[str, str]) -> bool:
    kind = link.get("type", "").partition(";")[0].strip().lower()
    return kind in _FEED_TYPES and not _OF_COMMENTS.search(link.get("title", ""))


def feeds_in_header(link_header: str) -> list[str]:
    return [
        href
        for href, rest in _LINK_HEADER.findall(link_header)
        if _announces_posts({n.lower(): a or b for n, a, b in _PARAMETER.findall(rest)})
    ]


_LONGEST_SECONDS = 10
_LONGEST_SCRIPT = 300
_REFRESH = re.compile(r"(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_COMMENT = re.compile(r"/\*.*?\*/|(?:^|(?<=[\s;]))//[^\n]*|<!--|-->|javascript:", re.DOTALL)
# The whole script: nothing but the jump, which may wait for a timer or for the page to load.
_SCRIPT = re.compile(
    r"""(?:(?:window\.)?(?:setTimeout\(|onload=)(?:function\(\)\{|\(\)=>\{?|["']))?
    (?:(?:window|document|top|self|parent)\.)*location(?:(?:\.href)?=|\.(?:replace|assign)\()
    (["'])([^"']+)\1[\d,;)}"']*""",
    re.VERBOSE,
)


def by_refresh(content: str) -> str:
    found = _REFRESH.match(content)
    return found[2].strip() if found and int(found[1]) <= _LONGEST_SECONDS else ""


def by_script(script: str) -> str:
    if len(script) > _LONGEST_SCRIPT or "location" not in script:
        return ""
    found = _SCRIPT.fullmatch("".join(_COMMENT.sub("", script).split()))
    return found[2].replace("\\/", "/") if found else ""
