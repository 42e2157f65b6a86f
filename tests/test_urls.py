"""What holds for every link."""

import re

import pytest
from hypothesis import given

from aggregator.crawl.links import Page
from aggregator.text.markup import parse_html
from aggregator.urls import parse_typed_url, parse_url
from tests.support.strategies import made_of

LINKS = made_of("http://", "https://", "//", "www.", "a.com", "例子", "B_c", ".", ":80", ":8", "@", "/", "\\", "..", "?url=", "#", "%", " ", "[::1]", "0x7f")  # fmt: skip


@given(LINKS)
def test_a_url_is_in_normal_form(link):
    if url := parse_url(link, "https://base.test/a/"):
        assert parse_url(str(url)) == url
        assert str(url).isascii()
        assert re.fullmatch(r"[a-z0-9_.:\[\]-]+(?<!\.)", url.host)
        assert url.home.site == url.site
        assert url.home.is_home


@given(LINKS)
def test_one_link_never_costs_another(link):
    document = parse_html('<a href="http://good.test/">')
    document.anchors.insert(0, (link, link))
    assert "good.test" in [
        url.site for url in Page(parse_url("http://me.test"), document).other_sites
    ]


@pytest.mark.parametrize("host", ["a.co.za", "a.web.za", "a.com.np", "a.co.ck", "例子.中国"])
def test_a_top_level_domain_needs_no_rule_of_its_own(host):
    assert parse_typed_url(host) == parse_url(f"https://{host}")


def test_a_file_name_is_no_site():
    assert parse_typed_url("notes.txt") is None
