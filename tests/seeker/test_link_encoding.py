import json

import pytest

from aggregator.seeker import parse_plan, run_plan
from tests.support.web import Answer


@pytest.mark.parametrize(
    ("charset", "of_the_plan", "sent"),
    [("gbk", "utf-8", "%B2%E8"), ("utf-8", "gbk", "%E8%8C%B6"), ("utf-16", "gbk", "%E8%8C%B6")],
)
def test_a_link_is_in_the_encoding_of_its_page(web, charset, of_the_plan, sent):
    body = '<a href="/s?kw=茶">下一页</a>'.encode(charset)
    kind = {"Content-Type": f"text/html; charset={charset}"}
    web.add("a.localhost", {"/": Answer(body, headers=kind)})
    header = {"uri": web.url("a.localhost"), "encoding": of_the_plan}
    tracks = [{"css": "a", "fields": {"v": {"type": "url"}}}]
    [row] = run_plan(parse_plan(json.dumps({"header": header, "tracks": tracks})))
    assert row.fields["v"].endswith(f"/s?kw={sent}")
