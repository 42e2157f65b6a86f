import pytest

from aggregator.seeker.new_rows import Row, State, new_places

STATES = {"+": State.ADDED, "~": State.CHANGED, "=": State.UNTOUCHED}


@pytest.mark.parametrize(
    ("before", "now", "scrolls", "new"),
    [
        ("x x", "=x =x +x +x", False, "x x"),  # grown
        ("x x", "+x +x +x", False, "x"),  # written afresh, and longer
        ("a b", "+a +b", False, ""),
        ("a x", "+x +b", False, "x b"),  # replaced
        ("a x b", "~c =x ~d", False, "c x d"),  # replaced in the same elements
        ("r1 r2", "~r3 ~r4 +r5", False, "r3 r4 r5"),
        ("top r1 r2", "=top +r3 +r4", False, "r3 r4"),
        ("top a", "=top +a +b", False, "b"),
        ("top pin r1", "=top =pin ~r2", False, "r2"),
        ("a b 5min", "=a =b ~6min +c", False, "c"),  # an old row has moved on
        ("x x x", "=x =x +x", True, "x"),  # the oldest is dropped
        ("a b c", "+c +d +e", True, "d e"),
        ("x b c", "~b ~c ~x", True, "x"),
        ("r1 r2 r3", "~r4 =r2 =r3", True, "r4"),  # elements in a ring
    ],
)
def test_which_rows_are_new(before, now, scrolls, new):
    rows = [Row(word[1:], STATES[word[0]]) for word in now.split()]
    assert [rows[at].content for at in new_places(before.split(), rows, scrolls)] == new.split()
