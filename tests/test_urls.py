"""What holds for every link."""

import re

import pytest
from hypothesis import given

from aggregator.crawl.links import Page
from aggregator.text.markup import parse_html
from aggregator.urls import _parse_any, is_web_host, parse_typed_url, parse_url, registered_domain
from tests.support.strategies import made_of

LINKS = made_of("http://", "https://", "//", "www.", "a.com", "例子", "B_c", ".", ":80", ":8", "@", "/", "\\", "..", "?url=", "#", "%", " ", "[::1]", "0x7f")  # fmt: skip


PLAIN = made_of("/", "/", "a", "Z", ".", "..", "%2e", "%2E", "%", "?", "#", "=", "'", "@", ":", "^", "|", "~", "xn--", "-", "1", "0x", "\n", "\\", "é")  # fmt: skip


@given(made_of("http://", "https://", "a.com", "a.", "/"), PLAIN)
def test_plain_links_are_read_as_by_the_full_parser(start, rest):
    for link in (start + rest, f"http://a.com{rest}", f"http://{rest}.com/", f"/{rest}"):
        for base in (None, "https://me@base.test:8/a/?b", "ftp://base.test/", "no base"):
            assert parse_url(link, base) == _parse_any(link, base)


def test_suffixes_in_punycode():
    assert is_web_host("a.xn--fiqs8s")
    assert not is_web_host("a.xn--bcher-kva")
    assert registered_domain("a.b.xn--55qx5d.cn") == "b.xn--55qx5d.cn"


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
