"""What the static search keeps of a long page."""

from aggregator import limits
from aggregator.export.page_words import PageWords
from aggregator.text.search_terms import BREAK, row_of


def test_a_long_text_keeps_its_topics_and_commonest_words():
    filler = " ".join(f"w{n} w{n}" for n in range(2 * limits.WEBSITE_PAGE_TERMS))
    text = f"{filler}\nrare, board games, 机器学习\n{'医院很远。kiln ' * 3}"
    row = PageWords(["board game", "机 器 学 习", "go"]).row_of(text)
    phrases = row.split(f" {BREAK} ")
    assert {"board games", "机 器 学 习", "医 院", "kiln"} <= set(phrases)
    assert "rare" not in phrases
    assert len(" ".join(phrases).split()) == limits.WEBSITE_PAGE_TERMS
    assert all(f" {phrase} " in row_of(text) for phrase in phrases)
