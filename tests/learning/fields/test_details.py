"""A detail page's values are found by their labels."""

import pytest

from aggregator.learning.fields.details import detail_field
from aggregator.learning.fields.picks import Pick
from aggregator.learning.pages import Page, html_root
from aggregator.seeker.fields import read_field
from aggregator.seeker.model import Track
from aggregator.urls import parse_url
from tests.support.web import page

BOOK = {"作者": "钱锺书", "译者": "Kelly", "出版社": "三联"}


def source_of(body):
    return Page(parse_url("https://books.test/"), page("Book", body)).source()


def learnt(body, text, **options):
    nodes = html_root(source_of(body)).xpath("//*[contains(., $text)]", text=text)
    field = Track(fields={"it": detail_field(Pick(nodes[-1], **options))}).fields["it"]

    def read(other):
        source = source_of(other)
        return read_field(field, source.root, source)

    return read


@pytest.mark.parametrize(
    ("around", "line", "part"),
    [
        ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>", ""),
        ("<table>{}</table>", "<tr><th>{}</th><td><a>{}</a></td></tr>", ""),
        ("<table>{}</table>", "<tr><td>{}</td><td>{}</td></tr>", ""),
        ("<ul>{}</ul>", "<li>{}：{}</li>", ""),
        ("<div>{}</div>", "<div><b>{}:</b> {}</div>", ""),
        ("<div>{}</div>", "<p>{}：<a>{}</a></p>", ""),
        ("<div>{}</div>", '<div><span class="label">{}</span><span>{}</span></div>', ""),
        ("<div>{}</div>", "<span>{}:</span> <a>{}</a><br>", ""),
        ("<div>{}</div>", "<span>{}:</span> {}<br>", "Kelly"),
    ],
)
def test_a_missing_line_shifts_nothing(around, line, part):
    def book(*names):
        return around.format("".join(line.format(name, BOOK[name]) for name in names))

    read = learnt(book(*BOOK), "Kelly", part=part)
    assert read(book(*BOOK)) == read(book("译者", "出版社")) == "Kelly"
    assert read(book("作者", "出版社")) is None


def test_a_title_with_a_colon_has_no_label():
    read = learnt('<div class="title">Python: a guide</div>', "guide")
    assert read('<div class="title">Tea</div>') == "Tea"


@pytest.mark.parametrize(
    "line",
    ["<dt>标签</dt><dd>{}</dd>", "<b>标签：</b>{}<b>分类：</b><a>书</a>", "<p id='tags'>{}</p>"],
)
def test_every_tag(line):
    read = learnt(line.format("<a>小说</a><a>讽刺</a>") + "<p><a>Home</a></p>", "讽刺", every=True)
    assert read(line.format("<a>诗</a><a>唐</a><a>酒</a>")) == ["诗", "唐", "酒"]
