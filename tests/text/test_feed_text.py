"""A summary reads the same whether or not a tree is built for it."""

import pytest

from aggregator.text.feed_text import text_of

NEEDS_A_TREE = "<!-- -->"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<p class="a>b">一<b>二</b></p><ul><li>三<br/>四', "一二 三 四"),
        ("<b>1<p>2</b>3</p>4", "1 23 4"),
        ("<p>a &amp;lt; b&nbsp;&#039;c&#x27; &zz;", "a &lt; b 'c' &zz;"),
        ("<p>&am<i></i>p; &copy=2", "&amp; ©=2"),
        ('<script src="a.js">var a</script>一<script>a<b</script>二', "一二"),
        ('<p>cut <a href="/a', "cut"),
        ("<p>1 < 2", "1 < 2"),
        ("<table><tr><td>cell</td>stray</table>", "stray cell"),
    ],
)
def test_the_text_is_a_browsers(markup, text):
    assert text_of(markup) == text_of(NEEDS_A_TREE + markup) == text
