"""The club's pages that nothing links to, for the manual's examples of plans."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from aggregator.demo.pages import MEMBERS, PEOPLE_PER_PAGE

_EVENTS = """<!DOCTYPE html>
<html lang="zh-CN"><title>活动</title>
<script type="application/ld+json">{"@type": "Organization", "foundingDate": "2019-04-01"}</script>
<table>
<tr><th>日期</th><th>活动</th><th>费用</th></tr>
<tr><td rowspan="2">2024年5月1日</td><td>登山</td><td>¥1,200</td></tr>
<tr><td>观星</td><td>免费</td></tr>
</table>
<a class="rules" href="/rules.txt">活动须知</a>
</html>
"""

_GROWING_LIST = """<!DOCTYPE html>
<html lang="zh-CN"><title>成员</title>
<style>li { height: 300px }</style>
<ul></ul><button class="more" onclick="load()">更多</button>
<script>
let cursor = 0, loading = false;
async function load() {
  if (loading || cursor === null) return;
  loading = true;
  const answer = await (await fetch("/api/people?after=" + cursor)).json();
  for (const person of answer.people) {
    document.querySelector("ul").appendChild(document.createElement("li")).append(person.name);
  }
  cursor = answer.cursor;
  document.querySelector("button").hidden = cursor === null;
  loading = false;
}
if (location.pathname === "/stream") {
  onscroll = () => scrollY + innerHeight > document.body.offsetHeight - 100 && load();
}
load();
</script>
</html>
"""


class Resource(NamedTuple):
    text: str
    media_type: str
    next_link: str = ""


def resource(path: str, params: Mapping[str, str]) -> Resource | None:
    match path:
        case "/events":
            return Resource(_EVENTS, "text/html")
        case "/rules.txt":
            return Resource("带上水和手电筒。\n", "text/plain")
        case "/more" | "/stream":
            return Resource(_GROWING_LIST, "text/html")
        case "/api/people" if (after := params.get("after", "0")).isdecimal():
            return _people(int(after))
    return None


def _people(after: int) -> Resource:
    end = after + PEOPLE_PER_PAGE
    people = [{"name": m["name"], "card": f"<p>{m['bio']}</p>"} for m in MEMBERS[after:end]]
    cursor = end if end < len(MEMBERS) else None
    text = json.dumps({"people": people, "cursor": cursor}, ensure_ascii=False)
    return Resource(text, "application/json", f"/api/people?after={cursor}" if cursor else "")
