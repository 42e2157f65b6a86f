from aggregator.text.repeats import find_lists
from aggregator.text.tree import build_tree


def lists(markup, marks):
    found = find_lists(build_tree(markup).css(marks))
    return [[item.box.text() for item in items] for items in found]


def test_striped_rows_are_one_list_and_a_menu_is_another():
    rows = "<tr class=odd><td><a>a</a><td>1<tr class=even><td><a>b</a><td>2<tr><td><a>c</a><td>3"
    markup = f"<nav><a>x</a><a>y</a></nav><table>{rows}</table><p>z<a>one</a>"
    assert lists(markup, "a") == [["x", "y"], ["a1", "b2", "c3"], ["one"]]


def test_a_row_alone_in_its_section_is_no_bigger_than_the_others():
    markup = "<div>A<ul><li><b>1</b>.<li><b>2</b>.<li><b>3</b>.</ul></div><div>B<ul><li><b>4</b>."
    assert lists(markup, "b") == [["1.", "2.", "3.", "4."]]
