import pytest

from aggregator import limits
from aggregator.web.guesses import Guesses


class Clock:
    now = 0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


def test_a_wait_ends_however_often_one_asks(clock):
    guesses = Guesses(clock)
    for _ in range(limits.WRONG_TOKENS):
        assert guesses.wait("stranger") == 0
        guesses.count_wrong("stranger")
    assert guesses.wait("keeper") == 0
    for second in range(limits.WRONG_TOKEN_SECONDS + 1):
        clock.now = second
        assert guesses.wait("stranger") == limits.WRONG_TOKEN_SECONDS - second


def test_more_addresses_buy_no_more_guesses(clock):
    guesses, allowed = Guesses(clock), 0
    for address in map(str, range(10 * limits.GUESSERS)):
        if not guesses.wait(address):
            guesses.count_wrong(address)
            allowed += 1
    assert allowed == limits.GUESSERS + limits.WRONG_TOKENS
    clock.now = limits.WRONG_TOKEN_SECONDS
    assert guesses.wait("keeper") == 0
