"""Whatever goes wrong in the helper process, the crawl gets its results."""

import asyncio
import os

import pytest

from aggregator.crawl.helper import HelperProcess
from aggregator.text.analyzer import Analyzer
from aggregator.text.words import Tokenizer


class Unreadable:
    def __reduce__(self):
        return int, ("not a number",)


def process_id(_):
    return os.getpid()


def dies(_, crawl):
    return "done" if os.getpid() == crawl else os._exit(1)


def prints(_, crawl):
    return "done" if os.getpid() == crawl else os.write(1, b"some stray output")


def garbles(_, crawl):
    return "done" if os.getpid() == crawl else Unreadable()


@pytest.mark.parametrize("job", [dies, prints, garbles])
def test_the_crawl_takes_over(job, caplog):
    async def crawl():
        helper = HelperProcess(Analyzer(Tokenizer()), has_spare_core=True)
        helper.expect(1000)
        try:
            async with asyncio.timeout(60):
                while await helper.call(process_id) == os.getpid():
                    await asyncio.sleep(0.02)
                return await helper.call(job, os.getpid())
        finally:
            helper.close()

    assert asyncio.run(crawl()) == "done"
    assert "goes on without it" in caplog.text
