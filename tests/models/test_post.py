"""Telling that two addresses are of one post."""

import pytest

from aggregator.models.post import post_key


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://www.a.com/%E8%8c%b6/index.html#1", "a.com/茶#1"),
        ("http://a.com/100%/%E8%8C.htm?to=http://b", "a.com/100%/\ufffd?to=http://b"),
        ("https://a.com/a/", "a.com/a"),
    ],
)
def test_the_key_leaves_out_what_is_incidental(url, key):
    assert post_key({"url": url}) == key
