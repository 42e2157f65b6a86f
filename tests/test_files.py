"""What holds for every file name."""

import re
import unicodedata

from hypothesis import assume, example, given

from aggregator.files import file_stem
from aggregator.text.lexicon import topic_key
from tests.support.strategies import made_of

WORDS = made_of(
    *"aA.-_ /\\:%~#ßıİ", "con", "NUL", "com1", "机", "機", "ｐ", "é", "e\u0301", "长" * 60
)


@given(WORDS)
def test_file_names_are_safe_everywhere(word):
    assume(topic_key(word))
    name = f"{file_stem(word)}.md"
    assert len(name.encode()) <= 255
    assert not re.search(r'[<>:"/\\|?*\x00-\x1f]|^[. -]|[. ]\.md$', name)
    assert not re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d) *\.", name)


@given(WORDS, WORDS)
@example("a/b", "a%2Fb")
@example("长" * 80 + "甲", "长" * 80 + "乙")
def test_different_topics_have_different_files(one, other):
    assume(topic_key(one) != topic_key(other))
    names = {unicodedata.normalize("NFD", file_stem(word)).upper().lower() for word in (one, other)}
    assert len(names) == 2
