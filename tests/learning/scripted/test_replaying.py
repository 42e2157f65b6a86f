import pytest

from aggregator.learning.scripted.replaying import plan_headers_for
from aggregator.net.messages import Query
from aggregator.urls import parse_url

API = "https://shop.example/api?sort=GetProductListByCategory&t=news"


@pytest.mark.parametrize(
    "secret",
    [
        "tk=ab12",
        "u=eyJhbGciOi.eyJzdWIi.SflKxw",
        "x=pk_test_abcdefgh",
        "x=kQzXwPbnRtYvLmAsDfGhJk",
        "who=ann%40club.example",
    ],
)
def test_a_secret_under_a_plain_name_is_left_out(secret):
    query = Query(parse_url(f"{API}&{secret}"))
    headers = plan_headers_for(query, parse_url("https://shop.example/"), [])
    assert {header["uri"] for header in headers} == {API}
