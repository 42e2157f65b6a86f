import random

from aggregator.export.harvest_formats import as_markdown
from aggregator.export.markdown import escape, web_link


def test_the_quick_ways_escape_as_the_slow_one_does():
    choose = random.Random(1).choices
    pieces = [*"a1茶 ,/-._=?%*", "www", "12", "http://a.test/", "https://www.a.test/"]
    for text in ("".join(choose(pieces, k=k % 5 + 1)) for k in range(5000)):
        cell = escape(text) if " " in text else web_link(text, text)
        assert f"| {cell} |\n" in as_markdown("p", [{"record": "", "fields": {"v": text}}])
