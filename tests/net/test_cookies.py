import pytest

from aggregator import limits
from aggregator.net.cookies import Cookies
from aggregator.net.messages import Query, Reply
from aggregator.urls import parse_url


def sent(lines, setter, asked, **headers):
    cookies = Cookies()
    cookies.take_from(Reply(parse_url(setter), 200, {"set-cookie": lines}, b""))
    return cookies.add_to(Query(parse_url(asked), headers=headers)).headers.get("Cookie")


@pytest.mark.parametrize(
    ("attributes", "setter", "asked", "is_sent"),
    [
        ("", "http://a.test/", "http://a.test/x", True),
        ("", "http://127.0.0.1:81/", "http://127.0.0.1:81/", True),
        ("", "http://localhost/", "http://localhost/", True),
        ("", "http://a.test/", "http://sub.a.test/", False),
        ("Domain=a.test", "http://www.a.test/", "http://a.test/", True),
        ("Domain=b.test", "http://a.test/", "http://b.test/", False),
        ("Domain=github.io", "http://a.github.io/", "http://b.github.io/", False),
        ("Path=/x", "http://a.test/x", "http://a.test/y", False),
        ("Secure", "https://a.test/", "http://a.test/", False),
        ("Max-Age=0", "http://a.test/", "http://a.test/", False),
        ("Max-Age=abc", "http://a.test/", "http://a.test/", True),
        ("Domain=", "http://a.test/", "http://a.test/", True),
        ("Version=x; Port=1; Path", "http://a.test/", "http://a.test/", True),
    ],
)
def test_cookies_are_scoped_as_in_a_browser(attributes, setter, asked, is_sent):
    assert sent(f"k=v; {attributes}", setter, asked) == ("k=v" if is_sent else None)


def test_what_could_not_be_sent_back_is_dropped():
    lines = [f"old{n}={'x' * 100}" for n in range(200)] + ["cr=a\rb", "new=1"]
    header = sent("\n".join(lines), "http://a.test/", "http://a.test/")
    assert len(header) <= limits.COOKIE_BYTES
    assert header.endswith(f"old199={'x' * 100}; new=1")


def test_a_cookie_that_is_set_replaces_a_given_one():
    assert sent("b=new", "http://a.test/", "http://a.test/", Cookie="a=1; b=2") == "a=1; b=new"
