import lxml.html
import pytest

from aggregator.learning.fields.naming import column_name, column_type, unused_name


@pytest.mark.parametrize(
    ("values", "name", "kind"),
    [
        (["¥1,299.50", None, "¥7"], "price", "number"),
        (["1 comment", "12 comments"], "", "number"),
        (["14.24%", "-2%"], "", "number"),
        (["$5", "€5"], "price", "text"),
        (["5 days", "3 weeks"], "", "text"),
        (["007", "12"], "", "text"),
        (["1.10", "1.2"], "Version", "text"),
        (["13800138000"], "", "text"),
        (["5", "n/a"], "", "text"),
        (["发表于 2024年5月1日", "May 2, 2024", "3 days ago"], "", "date"),
        (["2024-05-01", "5月1日"], "", "text"),
        (["Minutes of 2024-05-01 board"], "", "text"),
        (["2023", "2024"], "", "number"),
        ([1714521600], "createdAt", "date"),
        ([1714521600], "views", "text"),
        (["https://example.com/a", "/b"], "", "url"),
        ([None, ""], "", "text"),
    ],
)
def test_a_type_is_given_only_if_it_reads_every_value(values, name, kind):
    assert column_type(values, name) == kind


@pytest.mark.parametrize(
    ("markup", "name"),
    [
        ("<h3><a id=it>Kettle</a></h3>", "title"),
        ("<p><b id=it>£4</b></p>", "price"),
        ("<p><del id=it>£4</del></p>", "old_price"),
        ("<p><b>出版社：</b><i id=it>三联</i></p>", "出版社"),
        ("<p><a id=it href='/categories/tea/'>Tea</a></p>", "category"),
        ("<p><i id=it class='mt-2 job-card__location'>Lima</i></p>", "location"),
        ("<p><i id=it class='text-muted'>Lima</i></p>", "text"),
    ],
)
def test_names(markup, name):
    node = lxml.html.fromstring(markup).get_element_by_id("it")
    assert column_name(node, [node.text]) == name


def test_a_name_that_is_taken_gets_a_number():
    assert [unused_name(name, {"a", "a_2"}) for name in "ab"] == ["a_3", "b"]
