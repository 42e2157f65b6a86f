"""The keys that are learnt for a pager."""

import json

import pytest

from aggregator.learning.pagers.in_html import learn_pager, with_pager
from aggregator.learning.pages import Page
from aggregator.seeker import parse_plan, run_plan
from aggregator.urls import parse_url
from tests.support.web import page


def numbers(*addresses):
    links = (f'<a href="{href}">{n}</a> ' for n, href in enumerate(addresses, 1))
    return f'<div class="pages">{"".join(links)}</div>'


@pytest.mark.parametrize(
    ("pager", "keys"),
    [
        (numbers("?q=a&p=1", "?q=a&p=2", "?q=a&p=3"), {"pageParam": "p"}),
        (numbers("?q=a", "?q=a&from=25", "?q=a&from=50"), {"pageParam": "from", "pageStep": 25}),
        (numbers("/l_1", "/l_2"), {"uri": "https://shop.test/l_{page}", "pageParam": "page"}),
        (numbers("/list", "/list/2", "/list/3"), {"next": "div.pages a"}),
        ('<button class="more">Load more</button>', {"next": {"click": "button.more"}}),
        ('<a href="?p=2">加载更多</a>', {"next": "//a[normalize-space()='加载更多']"}),
        ('<a id="on" href="javascript:go(2)">下一页</a>', {"next": {"click": "#on"}}),
        ('<a href="javascript:void(0)">下一页</a>', {}),
        ("<button disabled>Load more</button><button>Show more</button>", {}),
        (numbers("/2024/05/1", "/2024/05/2"), {}),
        (numbers("#note1", "#note2"), {}),
    ],
)
def test_keys(pager, keys):
    assert learn_pager(Page(parse_url("https://shop.test/list?q=a"), page("Shop", pager))) == keys


@pytest.mark.parametrize(
    "paths", [["/", "/p/2", "/p/3", "/p/4"], ["/l_1.html", "/l_2.html", "/l_3.html"]]
)
def test_a_pager_that_marks_no_page_is_followed_to_its_end(web, paths):
    pages = {
        path: page("Shop", f"<h2>Kettle {n}</h2><h2>Mug {n}</h2>{numbers(*paths)}")
        for n, path in enumerate(paths)
    }
    web.add("127.0.0.1", pages)
    url = web.url("127.0.0.1", paths[0])
    draft = {"header": {"uri": url}, "tracks": [{"css": "h2", "fields": {"name": "."}}]}
    plan = parse_plan(json.dumps(with_pager(draft, Page(parse_url(url), pages[paths[0]]))))
    assert len(run_plan(plan)) == 2 * len(paths)
