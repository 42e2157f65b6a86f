"""Text for property tests, made of the pieces that cause trouble."""

from hypothesis import strategies as st


def made_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=12).map("".join)
