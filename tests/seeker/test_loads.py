import pytest

from aggregator.net.messages import Reply
from aggregator.seeker.loads import Loads
from aggregator.urls import parse_url


@pytest.mark.parametrize(
    ("body", "is_trouble"),
    [
        ('{"success": false}', True),
        ('{"error": {"message": "no"}}', True),
        ('cb({"code": 429, "data": null});', True),
        ("<p>Too many requests</p>", True),
        ('{"code": 1, "msg": "没有更多了"}', False),
        ('{"code": 0, "error": null, "data": []}', False),
        ('{"code": 500, "data": {"list": [1]}}', False),
        ("<li>Too many cooks</li>", False),
        ('["error"]', False),
        ("", False),
    ],
)
def test_which_answers_are_trouble(body, is_trouble):
    reply = Reply(parse_url("http://a.test/"), 200, {"content-type": "text/html"}, body.encode())
    assert bool(Loads([]).trouble_with(reply)) == is_trouble
