import pytest

from aggregator.web.guesses import MOST_GUESSERS, MOST_WRONG, SECONDS, Guesses


class Clock:
    now = 0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


def test_a_wait_ends_however_often_one_asks(clock):
    guesses = Guesses(clock)
    for _ in range(MOST_WRONG):
        assert guesses.wait("stranger") == 0
        guesses.count_wrong("stranger")
    assert guesses.wait("keeper") == 0
    for second in range(SECONDS + 1):
        clock.now = second
        assert guesses.wait("stranger") == SECONDS - second


def test_more_addresses_buy_no_more_guesses(clock):
    guesses, allowed = Guesses(clock), 0
    for address in map(str, range(10 * MOST_GUESSERS)):
        if not guesses.wait(address):
            guesses.count_wrong(address)
            allowed += 1
    assert allowed == MOST_GUESSERS + MOST_WRONG
    clock.now = SECONDS
    assert guesses.wait("keeper") == 0
