"""What lists call their columns, and making an entry of a row's values."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from aggregator import limits
from aggregator.strings import one_line, shortened
from aggregator.text.language import HAN
from aggregator.text.site_lists.entries import BadLine, Entry, is_feed
from aggregator.urls import Url, parse_typed_url

# Within a field the likeliest name comes first.
_NAMES = {
    "url": "htmlurl url link address homepage home website href uri 网址 網址 链接 連結 鏈接 地址"
    " 位址 主页 主頁 首页 首頁 友链 domain 域名 網域 site blog web 网站 網站 博客 站点 部落格",
    "feed": "xmlurl feed feeds rss rssfeed atom atomfeed 订阅 訂閱 订阅源 rss订阅 rss源",
    "name": "name title 名称 名稱 名 名字 标题 標題 站名 text introduction nickname author owner"
    " 昵称 暱稱 作者 博主 站长 姓名 site blog website 网站 網站 博客 站点 部落格",
    "description": "description descr desc intro introduction summary about bio slogan subtitle"
    " 简介 簡介 描述 介绍 介紹 签名",
    "tags": "tags tag labels category categories topics 标签 標籤 分类 分類 类别 類別 类型",
    "image": "avatar image img icon logo favicon screenshot siteshot cover 头像 頭像 图标 截图",
    "member": "member",
    "domain": "domain",
}
_RANKS = {field: names.split() for field, names in _NAMES.items()}
_OF_A_SITE = re.compile("^(?:(?:web)?site|blog|friend|博客|[网網]站|站[点點]|部落格|友链)(?=.)")
_ADDRESS_OF = re.compile("(?<=.)(?:url|link|address|地址|[网網]址|链接|連結)$")
_NO_PART_OF_A_NAME = re.compile(r"\(.*\)|[\W_]")
_BETWEEN_TAGS = re.compile(rf"[;,|；，、]|\s#|(?<=[{HAN}])[ /]+(?=[{HAN}])")
_FEED_SERVICE = re.compile(r"feedburner\.|feedproxy\.|feedsky\.|feedx\.|^rsshub\.|^feed43\.")
_QUOTED_CHARS = 60
MARKDOWN_LINK = re.compile(r"""\[([^\[\]]*)\]\(\s*([^\s()]+)(?:\s+["'][^()]*)?\)""")


@lru_cache(maxsize=1024)
def fields_named(label: str) -> dict[str, int]:
    """The fields that a column may hold, each with a rank: the lower, the likelier."""
    whole = _NO_PART_OF_A_NAME.sub("", unicodedata.normalize("NFKC", label).lower())
    short = _OF_A_SITE.sub("", whole)
    for name in (whole, short, _ADDRESS_OF.sub("", short)):
        if found := {field: names.index(name) for field, names in _RANKS.items() if name in names}:
            return found
    return {}


def match_labels(labels: Iterable[str]) -> dict[str, str]:
    """The label that each field goes by."""
    named = {label: fields_named(label) for label in labels}
    matched = {}
    for field in _RANKS:
        if ranks := {label: found[field] for label, found in named.items() if field in found}:
            matched[field] = min(ranks, key=ranks.__getitem__)
            del named[matched[field]]
    return matched


def address(text: str) -> Url | None:
    """Read an address that may have been typed in full-width characters, or in brackets."""
    if link := MARKDOWN_LINK.fullmatch(text.strip()):
        text = link[2]
    text = one_line(text).strip("<>\"'“”‘’「」【】（）。，； ")
    text = re.sub("^(https?)[:：][/／]{2}", r"\1://", text, flags=re.IGNORECASE)
    if text.count("://") > 1 and " " in text:
        return None
    url = parse_typed_url(text.removeprefix("//"))
    if url is None and not text.isascii():
        return parse_typed_url(unicodedata.normalize("NFKC", text))
    return url


def bad_line(place: str, culprit: str, text: str) -> BadLine:
    culprit = shortened(one_line(culprit), _QUOTED_CHARS)
    problem = f"{culprit!r} is not a web address" if culprit else "it has no web address"
    return BadLine(place, problem, text)


def entry_of(values: Mapping[str, str], place: str) -> Entry | BadLine:
    """From the text of each field."""
    text = " ".join(values.values())
    written, feed = values.get("url", "").strip(), address(values.get("feed", "").split(" | ")[0])
    url = address(written) if written else feed
    if url is None:
        return bad_line(place, written or values.get("feed", ""), text)
    if _FEED_SERVICE.search(url.host) and not url.is_home:
        return BadLine(place, f"{url} is only a feed: add the address of its blog", text)
    if values.get("domain") == url.site:  # our own `url` may be a page behind a splash page
        url = url.home
    tags = (one_line(tag).lstrip("/#") for tag in _BETWEEN_TAGS.split(values.get("tags", "")))
    link = MARKDOWN_LINK.fullmatch(written)
    name = values.get("name") or (link[1] if link and link[1] not in link[2] else "")
    name = one_line(MARKDOWN_LINK.sub(r"\1", name)).removeprefix("★ ")
    return Entry(
        url,
        "" if name == written or name.startswith(url.origin) else name[: limits.TITLE_CHARS],
        one_line(values.get("description", ""))[: limits.DESCRIPTION_CHARS],
        tuple(dict.fromkeys(tag for tag in tags if 0 < len(tag) <= limits.WORD_CHARS)),
        feed or (url if is_feed(url) else None),
        values.get("member", "").lower() != "false",
    )
