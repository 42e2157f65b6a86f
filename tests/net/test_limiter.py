import asyncio

import pytest

from aggregator.net import limiter
from aggregator.net.messages import Busy


def test_a_long_queue_turns_nobody_away_until_it_is_slow_too(monkeypatch):
    async def join():
        one_at_once = limiter.Limiter(1)
        for _ in range(2 * limiter.MOST_WAITING):
            one_at_once.take("server", may_refuse=True)
        monkeypatch.setattr(limiter, "_BRISK_SECONDS", -1)
        with pytest.raises(Busy):
            one_at_once.take("server", may_refuse=True)
        one_at_once.take("server")

    monkeypatch.setattr(limiter, "_BRISK_SECONDS", 3600)
    asyncio.run(join())
