"""Text to words. Only Chinese goes to jieba, so both engines agree on everything else."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from aggregator import limits
from aggregator.text.boilerplate import text_by_zone
from aggregator.text.document import HEAD_ZONES, POST_ZONES, Content, Zone, visible_text
from aggregator.text.engines import Engine, engine_name, load_engine
from aggregator.text.language import HAN, KANA, is_japanese
from aggregator.text.lexicon import Lexicon, plain_letters, simplified
from aggregator.text.memo import Memo
from aggregator.text.phrases import Phrases
from aggregator.text.tag_cloud import uses
from aggregator.text.zones import label_names

# Vowel signs and accents are not \w, and words must not break at them.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e"
_LETTERS = f"[^\\W_{HAN}{KANA}]++(?:[{_MARKS}]++[^\\W_{HAN}{KANA}]*+)*+"
# jieba makes a token of each of these, so one call can cut many clauses.
_BETWEEN_CLAUSES = "，。、：；！？（）《》「」“”\n"
# A piece takes the spaces after it along, or each of them would be tried against every branch.
_PIECE = re.compile(
    rf"""( [{HAN}]{{1,200}}+
           (?:[{_BETWEEN_CLAUSES}]++[{HAN}]{{0,200}}+|[ ](?<=[{HAN}][ ])[{HAN}]{{1,200}}+)*+
         | [,:;()\n]
         | (?:https?://|www\.|@)[!-~]++
         | {_LETTERS}(?:[._-]{_LETTERS})*+
           (?:\+\+(?:\d\d\b)?|\#(?:(?<=\b[CFcf]\#)|(?<=[{HAN}][CFcf]\#))|@[!-~]++)?+
         | \.(?i:net)(?![a-zA-Z])
         | [ァ-ヺー]++
         | [^ ]
         )[ ]*+""",
    re.VERBOSE,
)
# What is left of it for a text in ASCII, where classes of characters are quicker to test.
_ASCII_PIECE = re.compile(
    r"""( (?:https?://|www\.|@)[!-~]++
        | [a-zA-Z0-9]++(?:[._-][a-zA-Z0-9]++)*+(?:\+\+(?:\d\d\b)?|\#(?<=\b[CFcf]\#)|@[!-~]++)?+
        | \.(?i:net)(?![a-zA-Z])
        | [^ ]
        )[ ]*+""",
    re.VERBOSE | re.ASCII,
)
_HANGUL = re.compile("[가-힣]")
_KANA_OR_HANGUL = re.compile(f"[{KANA}가-힣]")
_WITH_A_PARTICLE = re.compile("([가-힣]{2,}?)(?:에서는?|으로|에게|[은는이가을를의에와과도로])")
_CHINESE = re.compile(f"[{HAN}]+")
_WORD = re.compile(r"(?!www\.)(?=.*[^\W\d_])[\w.][^@/]+")
_AFTER_HAN = "\ua000"
_NEVER_TOPICS = (Zone.CHROME, Zone.CODE)
_LEAST_UNSEEN = 5
_MOST_CACHED = 100  # as many as may be in the pipelines at once


@dataclass
class Tokens:
    """A text cut into words."""

    by_zone: dict[Zone, list[str]]
    """With punctuation and single characters, which show where a phrase ends."""
    labels: Sequence[str] = ()
    """Tag and category names, uncut."""
    post_tags: Sequence[str] = ()
    """Likewise, once for each post that has it."""
    listed_tags: Mapping[str, int] = field(default_factory=dict)
    """Those of the tag page, the most used first, with their uses or 0."""
    unlisted: frozenset[Zone] = HEAD_ZONES
    """The zones that `words` leaves out."""
    _words: list[str] | None = field(default=None, compare=False)

    @property
    def words(self) -> list[str]:
        """Picked out when first asked for, since topics are ranked without them."""
        if self._words is None:
            self._words = _words_in(self.by_zone, self.unlisted)
        return self._words

    @property
    def has_words(self) -> bool:
        if self._words is not None:
            return bool(self._words)
        return any(_only_words(r) for zone, r in self.by_zone.items() if zone not in self.unlisted)

    @property
    def is_bare_text(self) -> bool:
        has_tags = self.labels or self.post_tags or self.listed_tags
        return len(self.by_zone) == 1 and Zone.BODY in self.by_zone and not has_tags


def is_word(token: str) -> bool:
    """Not punctuation, a bare number, a single character or an address."""
    return len(token) <= limits.WORD_CHARS and bool(_WORD.fullmatch(token))


def is_chinese(token: str) -> bool:
    return bool(_CHINESE.fullmatch(token))


def join(tokens: Sequence[str]) -> str:
    """Tokens back to a phrase, with spaces only where the script has them."""
    phrase = tokens[0]
    for token in tokens[1:]:
        phrase += token if is_chinese(phrase[-1]) or is_chinese(token[0]) else f" {token}"
    return phrase


def _only_words(tokens: list[str]) -> list[str]:
    matches, longest = _WORD.fullmatch, limits.WORD_CHARS
    return [
        token
        for token in tokens
        if 1 < len(token) <= longest
        and (token.isalpha() or "一" <= token <= "鿿" or matches(token))
    ]


def _words_in(tokens: dict[Zone, list[str]], but: frozenset[Zone]) -> list[str]:
    words: list[str] = []
    for zone, run in tokens.items():
        if zone not in but:
            words += _only_words(run)
    return words


def _without_particles(tokens: dict[Zone, list[str]]) -> dict[Zone, list[str]]:
    """Korean joins them to its nouns. A stem is believed if the text has it in two forms."""
    distinct = {token for run in tokens.values() for token in run}
    stems = {token: found[1] for token in distinct if (found := _WITH_A_PARTICLE.fullmatch(token))}
    forms = Counter(stems.values())
    stems = {token: stem for token, stem in stems.items() if stem in distinct or forms[stem] > 1}
    return {zone: [stems.get(token, token) for token in run] for zone, run in tokens.items()}


def _plain(tags: str, simplify: bool) -> str:
    tags = unicodedata.normalize("NFKC", tags)
    return simplified(tags) if simplify else tags


def _names_in_tag(tag: str) -> list[str]:
    """Unlike a link's text, a post's tag is surely one, even if it is just C or 诗."""
    return [tag] if len(tag) == 1 else list(label_names(tag))


_tag_names = Memo(_names_in_tag, 8192)


def _cache_key(content: Content) -> Content:
    return content if isinstance(content, str) else tuple(content)


class Tokenizer:
    reads_everything = False
    """Whether `words` are those of the whole page, menus and code too, and none of the posts."""

    def __init__(self, lexicon: Lexicon | None = None, engine: str = "rjieba") -> None:
        self.lexicon = lexicon or Lexicon()
        self._engine_name = engine_name(engine)
        self._cached: dict[Content, Tokens] = {}
        self._last_body: tuple[str, Tokens] | None = None

    @cached_property
    def engine(self) -> Engine:
        """Loaded at first use, so a process that leaves the cutting to another saves 33 MB."""
        has_own = bool(self.lexicon.own_terms or self.lexicon.own_stop_words)
        engine = load_engine(self._engine_name, private=has_own)
        for term in filter(is_chinese, self._listed_terms()):
            if len(engine.cut(term)) > 1 or engine.part_of_speech(term) == "x":
                engine.add_word(term)
        return engine

    @cached_property
    def _phrases(self) -> Phrases:
        return self.phrases(self._listed_terms())

    def _listed_terms(self) -> Iterable[str]:
        return (self.lexicon.stop_words | self.lexicon.terms).values()

    def phrases(self, terms: Iterable[str]) -> Phrases:
        """What rejoins the terms that jieba can't hold: "machine learning", C语言."""
        return Phrases(terms, self._cut, join)

    def __reduce__(self) -> tuple[object, ...]:
        """Another process builds its own, since an engine can't be pickled."""
        return type(self), (self.lexicon, self._engine_name)

    def words(self, content: Content) -> list[str]:
        """The words of `content`. Its tokens are cached, since ranking asks for them next."""
        tokens = self._cached[_cache_key(content)] = self.tokenize(content)
        if len(self._cached) > _MOST_CACHED:
            del self._cached[next(iter(self._cached))]
        return list(tokens.words)

    def tokenize(self, content: Content) -> Tokens:
        if cached := self._cached.pop(_cache_key(content), None):
            return cached
        zones = {Zone.BODY: content} if isinstance(content, str) else text_by_zone(content)
        text = visible_text(content)
        convert = not is_japanese(text)
        tokens = {
            zone: self.tokens(part, simplify=convert)
            for zone, part in zones.items()
            if zone not in POST_ZONES and (self.reads_everything or zone not in _NEVER_TOPICS)
        }
        if _HANGUL.search(text, 0, 2000):
            tokens = _without_particles(tokens)
        if zones.keys() == {Zone.BODY}:  # as a plan's rows are
            return Tokens(tokens)
        labels = list(label_names(_plain(zones.get(Zone.LABEL, ""), convert)))
        posts = {zone: part for zone, part in zones.items() if zone in POST_ZONES}
        convert = convert and not is_japanese(posts.get(Zone.POST_TITLE, ""))
        of_posts = {zone: self.tokens(part, simplify=convert) for zone, part in posts.items()}
        tokens |= _without_particles(of_posts) if _HANGUL.search(text, 0, 2000) else of_posts
        post_tags, listed = (
            _plain(posts.get(zone, ""), convert).splitlines()
            for zone in (Zone.POST_TAG, Zone.TAG_PAGE)
        )
        return Tokens(
            tokens,
            labels,
            [name for tag in post_tags for name in _tag_names[tag]],
            {name: n for tag, n in map(uses, listed) for name in _tag_names[tag]},
            HEAD_ZONES | POST_ZONES if self.reads_everything else HEAD_ZONES,
        )

    def tokenize_body(self, text: str) -> Tokens:
        """`tokenize` for a page that has only this body text, as a plan's row has."""
        if self._last_body and self._last_body[0] == text:  # ranking asks for them next
            return self._last_body[1]
        passages = [(Zone.BODY, text)]
        is_all_own = text_by_zone(passages) == {Zone.BODY: text}
        if is_all_own and (text.isascii() or not _KANA_OR_HANGUL.search(text)):
            run = self._phrases.rejoin(self._cut_by_line(plain_letters(text)))
            tokens = Tokens({Zone.BODY: run})
        else:
            tokens = self.tokenize(passages)
        self._last_body = text, tokens
        return tokens

    def with_words(self, tokens: Tokens, words: list[str]) -> Tokens:
        """`tokens` with only these `words`. Each keeps its zone, and a new one is body text."""
        unplaced = Counter(words)
        on_page = set(_words_in(tokens.by_zone, HEAD_ZONES | POST_ZONES))
        in_posts = set(tokens.words) - on_page
        # A pipeline that cuts `text` for itself never saw the posts, and so did not drop them.
        keeps_posts = (
            len(in_posts) >= _LEAST_UNSEEN
            and len(in_posts & unplaced.keys()) < len(in_posts) / _LEAST_UNSEEN
            and len(on_page & unplaced.keys()) > len(on_page) / 2
        )
        allowed = unplaced.keys() | (in_posts if keeps_posts else ())

        def placed(token: str, zone: Zone) -> str:
            if zone in HEAD_ZONES or (keeps_posts and zone in POST_ZONES):
                return token if token in allowed else "\n"
            if not unplaced[token]:
                return "\n"
            unplaced[token] -= 1
            return token

        by_zone = {zone: [placed(t, zone) for t in run] for zone, run in tokens.by_zone.items()}
        by_zone.setdefault(Zone.BODY, []).extend(placed(word, Zone.BODY) for word in words)
        tags = {*tokens.labels, *tokens.post_tags, *tokens.listed_tags}
        parts = {tag: _only_words(self.tokens(tag)) for tag in tags}
        whole = {tag for tag in parts if parts[tag] and allowed.issuperset(parts[tag])}
        return Tokens(
            by_zone,
            [tag for tag in tokens.labels if tag in whole],
            [tag for tag in tokens.post_tags if tag in whole],
            {tag: n for tag, n in tokens.listed_tags.items() if tag in whole},
            _words=words,
        )

    def tokens(self, text: str, *, simplify: bool = True) -> list[str]:
        text = plain_letters(text)
        return self._phrases.rejoin(self._cut(simplified(text) if simplify else text))

    def _cut_by_line(self, text: str) -> list[str]:
        """Simplified. Most cells of a Chinese row are ASCII, which is much quicker to cut."""
        if text.isascii():
            return self._cut(text)
        tokens: list[str] = []
        for line in text.split("\n"):
            tokens += self._cut(simplified(line))
            tokens.append("\n")
        return tokens[:-1]

    def _cut(self, text: str) -> list[str]:
        if text.isascii():
            return _ASCII_PIECE.findall(text)
        tokens: list[str] = []
        cut = self.engine.cut
        for piece in _PIECE.findall(text):
            if "㐀" <= piece < _AFTER_HAN:
                tokens += cut(piece)
            else:
                tokens.append(piece)
        return tokens
