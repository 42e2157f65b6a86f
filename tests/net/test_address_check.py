from ipaddress import ip_address

import pytest

from aggregator.net.addresses import is_public
from tests.support.web import page, redirect


@pytest.mark.parametrize(
    "address",
    """127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 0.0.0.0 224.0.0.1
    255.255.255.255 198.18.0.1 192.0.0.192 ::1 :: fe80::1 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1
    ::10.0.0.1 64:ff9b::a00:1 2002:7f00:1:: 2001:db8::1""".split(),
)
def test_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize(
    "address", ["1.1.1.1", "2606:4700::1", "::ffff:1.1.1.1", "64:ff9b::101:101"]
)
def test_public(address):
    assert is_public(ip_address(address))


def test_only_the_named_server_may_be_private(web, project):
    del project.settings["AGGREGATOR_ALLOW_NETWORKS"]
    other_port = web.listen("127.0.0.1", 0)
    inside = [
        "b.test",
        "b.localhost",
        "localhost",
        "127.0.0.1",
        "[::1]",
        "[::ffff:127.0.0.1]",
        "six.test",
    ]
    web.addresses["six.test"] = "::ffff:7f00:1"
    web.add("*", {"/": page("secret"), "/x": page("secret")})
    web.site("a.test", *inside)
    hops = {"dns.test": web.url("b.test", "/x"), "decimal.test": web.url("2130706433", "/x")}
    hops |= {"port.test": f"http://port.test:{other_port}/x", "file.test": "file:///etc/passwd"}
    for host, target in hops.items():
        web.add(host, {"/": redirect(target)})
    project.crawl("a.test", *hops)
    assert list(project.sites) == ["a.test"]
    assert {hit.host for hit in web.hits} == {"a.test", *hops}
    assert not web.asked(path="/x")
    refused = [domain for domain, why in project.skipped.items() if "not a public address" in why]
    assert len(refused) == len(inside) + 3


def test_a_seed_stays_exempt_in_later_runs(web, project):
    del project.settings["AGGREGATOR_ALLOW_NETWORKS"]
    web.site("a.test")
    project.crawl("a.test")
    assert "1 revisited" in project.crawl(refresh_days=0).stdout


def test_a_proxy_is_exempt_and_its_targets_are_not(web, project):
    del project.settings["AGGREGATOR_ALLOW_NETWORKS"]
    project.environment["http_proxy"] = f"http://me:pw@127.0.0.1:{web.port}"
    web.addresses |= {"a.test": None, "far.test": None, "inside.test": "127.0.0.1"}
    web.add("*", {"/": page("by proxy")})
    web.site("a.test", "far.test", "inside.test", "127.0.0.2", "hop.test")
    web.addresses["hop.test"] = None
    web.add("hop.test", {"/": redirect(web.url("intranet", "/x"))})
    web.addresses["intranet"] = None
    project.crawl("a.test")
    assert set(project.sites) == {"a.test", "far.test"}
    assert {hit.host for hit in web.hits} == {"a.test", "far.test", "hop.test"}
    assert web.hits[0].headers["Proxy-Authorization"] == "Basic bWU6cHc="


def test_fake_ip_dns_stops_the_crawl_and_names_the_setting(web, project):
    web.site("a.test", "b.test", "c.test", "localhost")
    web.site("localhost")
    web.addresses |= {"b.test": "198.18.0.2", "c.test": "198.19.0.3"}
    result = project.crawl("a.test", status=1)
    assert "AGGREGATOR_ALLOW_NETWORKS=198.18.0.0/15" in result.stderr
    assert project.skipped == {}


def test_one_stranger_in_the_fake_ip_range_does_not_stop_it(web, project):
    web.site("a.test", "b.test", "c.test")
    web.site("c.test")
    web.addresses["b.test"] = "198.18.0.2"
    project.crawl("a.test")
    assert list(project.skipped) == ["b.test"]
