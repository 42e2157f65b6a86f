"""The latest posts as the 友链朋友圈 widgets read them.

The fields are those of Friend-Circle-Lite and hexo-circle-of-friends together. Their widgets paste
them unescaped into elements, attributes and `onclick`, but show them as plain text elsewhere. So
escapes won't do: what could be markup becomes a character that looks like it.
"""

import json
import re
from base64 import b64encode
from collections.abc import Sequence
from urllib.parse import quote

from aggregator.pages.templating import colour_number, initial
from aggregator.store.directory.latest_posts import LatestPost
from aggregator.strings import one_line

FILE_NAME = "all.json"
MARK = '{"statistical_data":{"last_updated_time":'
"""JSON has no comments, so ours is known by the key that it has first, and theirs last."""

_LOOK_ALIKES = str.maketrans("<>\"'`\\", "＜＞＂’｀＼")
_REFERENCE = re.compile(r"&(?=#|\w+;)")  # in an attribute, &#39; is a quote again
_SAFE_IN_A_LINK = "%/:?#[]@!$&()*+,;="
_HUES = ("cf4a2e", "2a6fc4", "2c8748", "c48a00", "8250c8", "0b8f9c", "cb438f", "7a5535")
_NO_AI_SUMMARY = dict.fromkeys(("summary", "ai_model", "summary_created_at", "summary_updated_at"))


def all_json(posts: Sequence[LatestPost], sites: int, sites_with_posts: int) -> str:
    """`posts` are newest first."""
    statistics = {
        "last_updated_time": f"{posts[0]['date']} 00:00:00" if posts else "",
        "friends_num": sites,
        "active_num": sites_with_posts,
        "error_num": sites - sites_with_posts,
        "article_num": len(posts),
    }
    articles = [_article(floor, post) for floor, post in enumerate(posts, 1)]
    data = {"statistical_data": statistics, "article_data": articles}
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")) + "\n"


def _article(floor: int, post: LatestPost) -> dict[str, object]:
    author = post["site_title"] or post["domain"]
    return {
        "floor": floor,
        "title": _inert(post["title"] or post["url"]),
        "created": f"{post['date']} 00:00",  # Friend-Circle-Lite can merge no other form
        "updated": post["date"],
        "link": _REFERENCE.sub("%26", quote(post["url"], _SAFE_IN_A_LINK, errors="replace")),
        "author": _inert(author),
        "avatar": _avatar(post["domain"], author),
        **_NO_AI_SUMMARY,
    }


def _inert(text: str) -> str:
    return _REFERENCE.sub("＆", one_line(text).translate(_LOOK_ALIKES))


def _avatar(domain: str, name: str) -> str:
    """The site's badge, as on its card. It can't break, and tells no host who is reading."""
    picture = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64">'
        f'<path d="M0 0h64v64H0z" fill="#{_HUES[colour_number(domain)]}"/>'
        '<text x="32" y="44" font-size="34" text-anchor="middle" fill="#fff">'
        f"{initial(name)}</text></svg>"
    )
    return f"data:image/svg+xml;base64,{b64encode(picture.encode()).decode()}"
