"""The helper process gives what the crawl's own would."""

import asyncio

from hypothesis import given

from aggregator.crawl.helped_analyzer import HelpedAnalyzer
from aggregator.crawl.helper import HelperProcess
from aggregator.crawl.links import to_page
from aggregator.net.messages import Reply
from aggregator.text.analyzer import Analyzer
from aggregator.text.document import Zone
from aggregator.text.words import Tokenizer
from aggregator.urls import parse_url
from tests.support.strategies import made_of
from tests.support.web import page

ANALYZER = Analyzer(Tokenizer())
TEXTS = made_of(
    "胶片", "围棋", "machine", "learning", "C", "语言", "a.b", " ", "\n", "\r", "-", "，"
)


class CountingHelper(HelperProcess):
    calls = 0

    async def call(self, *job):
        self.calls += 1
        return await super().call(*job)


def through_both_pipelines(text, edit=lambda words: words, sites=1):
    """The words and the analysis of the last site, and the trips that all took."""
    helper, content = CountingHelper(ANALYZER, has_spare_core=False), [(Zone.BODY, text)]
    helped = HelpedAnalyzer(helper)

    async def crawl():
        for _ in range(sites):
            words = edit(await helped.words("小站", content))
            analysis = await helped.analyze("小站", content, words)
        return words, analysis

    return *asyncio.run(crawl()), helper.calls


@given(TEXTS)
def test_one_trip_gives_the_words_and_their_topics(text):
    content = [(Zone.BODY, text)]
    words = ANALYZER.words(content)
    assert through_both_pipelines(text) == (words, ANALYZER.analyze("小站", content, words), 1)


def test_words_that_are_edited_in_place_are_ranked_again():
    def without_film(words):
        words.remove("胶片")
        return words

    _, analysis, trips = through_both_pipelines("胶片，围棋", without_film, sites=3)
    assert ([keyword["word"] for keyword in analysis.keywords], trips) == (["围棋"], 6)


def test_a_page_parsed_without_its_lists_still_has_them():
    posts = "".join(
        f'<li><a href="/posts/{n}/">第 {n} 篇关于胶片和暗房的文章</a> 2024-03-{n}</li>'
        for n in range(10, 30)
    )
    reply = Reply(parse_url("http://a.test/"), 200, {}, page("博客", f"<ul>{posts}</ul>").encode())

    async def crawl():
        helper = CountingHelper(ANALYZER, has_spare_core=True)
        helper.expect(1000)
        try:
            async with asyncio.timeout(60):
                while not helper.calls:
                    await asyncio.sleep(0.02)
                    parsed = await helper.parse(reply, with_lists=False)
                return parsed
        finally:
            helper.close()

    entries = asyncio.run(crawl()).document.entries
    assert len(entries) == 20
    assert entries == to_page(reply).document.entries
