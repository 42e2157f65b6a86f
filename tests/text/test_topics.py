"""The default ranking, and words that must come out whole."""

import pytest
import wordfreq

from aggregator.errors import InputError
from aggregator.text.analyzer import Analyzer
from aggregator.text.language import zipf
from aggregator.text.markup import parse_html
from aggregator.text.user_lists import read_synonyms, read_words
from aggregator.text.words import Tokenizer
from tests.support.web import page


@pytest.fixture(scope="module", params=["rjieba", "jieba"])
def analyze(request):
    analyzer = Analyzer(Tokenizer(engine=request.param))

    def analyze(body, head="", title=""):
        document = parse_html(page(title, body, head))
        return analyzer.analyze(document.title, document.passages)

    return analyze


def words(analysis):
    return [keyword["word"] for keyword in analysis.keywords]


def test_three_good_words_give_three_keywords(analyze):
    body = """<nav><a href="/">首页</a><a href="/shop">周边商店</a></nav>
      <p>2025年3月8日 · 星期六 · 阅读时长 5 分钟 · 共 1.2k 字</p><p>我们的陶艺，还有围棋和天文。</p>
      <a href="/2025/03/08/one/">阅读全文</a> <a href="/x">Read more »</a> <p>归档 第3页 Posted on March 8th</p>
      <div>Powered by Hexo</div><div class="site-footer">某某云计算赞助</div>"""
    assert set(words(analyze(body))) == {"陶艺", "围棋", "天文"}


@pytest.mark.parametrize("wrapper", ['class="content-sidebar-wrap"', 'class="right-sidebar"', 'style="opacity:0;transform:none"'])  # fmt: skip
def test_a_wrapper_does_not_swallow_the_page(analyze, wrapper):
    head = '<meta name="description" content="Just another WordPress site">'
    assert words(analyze(f"<div {wrapper}><p>All about sourdough.</p></div>", head)) == [
        "sourdough"
    ]


def test_where_a_word_stands(analyze):
    body = '<p>蜂蜜</p><h2>陶瓷</h2><aside><a href="/tags/x/">#城市漫步 (12)</a><a href="/tags/">象棋</a></aside>'
    assert words(analyze(body)) == ["城市漫步", "陶瓷", "蜂蜜"]


@pytest.mark.parametrize(
    ("head", "body"),
    [
        (f'<meta name="keywords" content="{"赌场," * 50}">', ""),
        ("", '<div style="DISPLAY: none"><h1>赌场</h1><a href="/tags/a">赌场</a></div>'),
        ("", '<p hidden>赌场</p><p style="font-size:0px">赌场</p><p style="left:-9999px">赌场</p>'),
        ("", '<div style="font-size:0">赌场<p><a href="/tags/a">赌场</a></p><p class="a" hidden>赌场</p><p style="font-size:1em">赌场</p></div>'),
        ("", '<p style="color:#fff;background:#fff">赌场</p><noscript>赌场</noscript>'),
        ("<style>@media print{p{display:none}} .a, #b{visibility:hidden}</style>", '<p class="a">赌场</p><p id="b">赌场</p>'),
    ],
)  # fmt: skip
def test_stuffing_and_hiding_win_nothing(analyze, head, body):
    honest = '<p style="opacity:0.9;font-size:0.8em">园艺</p>'
    assert analyze(honest + body, head).keywords == analyze(honest).keywords != []


@pytest.mark.parametrize(
    "rules",
    [
        ".a{-webkit-background-clip:text;color:transparent}",
        ".a{color:inherit;background:inherit}",
        ".a{display:none} main .a.on{display: block}",
        ".a{display:none} @media (min-width:600px){.b, .a{display:flex}}",
    ],
)
def test_styles_that_only_look_like_hiding(analyze, rules):
    styled = analyze('<p class="a on">园艺</p>', f"<style>{rules}</style>")
    assert styled.keywords == analyze("<p>园艺</p>").keywords != []


@pytest.mark.parametrize("child", ['class="card"', 'style="font-size: 14px"'])
def test_a_wrapper_without_a_font_size_only_closes_gaps(analyze, child):
    wrapped = analyze(f'<ul style="font-size:0"><li {child}><b>园艺</b></li></ul>')
    assert wrapped.keywords == analyze("<p>园艺</p>").keywords != []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("我写机器学习区块链小程序公众号云原生", "机器学习|区块链|小程序|公众号|云原生"),
        ("用C++、C#和.NET，还有Node.js与Vue3、C语言", "C++|C#|.NET|Node.js|Vue3|C语言"),
        ("On Machine Learning and machine-learning.", "machine learning"),
        ("機器學習與資料庫，机器学习", "机器学习|资料库"),
        ("python, PYTHON, ｐｙｔｈｏｎ", "Python"),
        ("café, Größe, cafe\u0301", "café|Größe"),
        ("фотография и астрономия", "фотография|астрономия"),
        ("등산을, 등산은, 더보기", "등산"),
        ("사진, 천문학, 사진", "사진|천문학"),
        ("试了向量检索。向量检索很快，我们都在用向量检索。", "向量检索"),
        ("I bake sourdough starter. A sourdough starter is alive, so my sourdough starter is here.", "sourdough starter|bake|alive"),
    ],
)  # fmt: skip
def test_words_come_out_whole(analyze, text, expected):
    assert set(words(analyze(f"<p>{text}</p>"))) == set(expected.split("|"))


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("用 Docker 和 Kubernetes 部署 PostgreSQL 的笔记", "zh"),
        ("Notes on the birds of the coast", "en"),
        ("Die Größe der Vögel ist nicht das, was ich an der Küste suche", "de"),
        ("Je note les oiseaux de la côte et des îles", "fr"),
        ("海辺の鳥についてのメモを書いています", "ja"),
        ("바닷가의 새에 대한 기록", "ko"),
        ("Это заметки о птицах, которых я видел", "ru"),
        ("2025", "und"),
    ],
)
def test_language(analyze, text, language):
    assert analyze(f"<p>{text}</p>").language == language


@pytest.mark.parametrize(("word", "language"), [("the", "en"), ("garden", "en"), ("摄影", "zh")])
def test_frequencies_are_wordfreqs(word, language):
    frequency = wordfreq.get_frequency_dict(language, "small")[word]
    assert zipf(word, language) == pytest.approx(wordfreq.freq_to_zipf(frequency))


def test_spellings_share_a_topic_page(web, project):
    web.site("a.test", "b.test", title="甲", text="機器學習，ｐｙｔｈｏｎ")
    web.site("b.test", title="乙", text="机器学习，PYTHON")
    project.crawl("a.test")
    assert project.topics == {"机器学习", "Python"}
    assert "2 sites" in (project.output / "keywords/Python.md").read_text()


def test_rerank_applies_the_users_lists_without_a_crawl(web, project):
    assert "First run:" in project.run("rerank", status=2).stderr
    web.site("a.test", title="甲", text="js，围棋，猫又神社")
    project.crawl("a.test")
    crawled, asked = project.sites, len(web.hits)
    assert "0 of 1 sites changed" in project.run("rerank").stdout
    assert project.sites == crawled
    (project.output / "synonyms.txt").write_text("JS = JavaScript")
    (project.output / "stopwords.txt").write_text("圍棋")
    (project.folder / "mine.txt").write_text("猫又神社")
    project.run("rerank", "-sAGGREGATOR_WORDS=mine.txt")
    assert set(project.words("a.test")) == project.topics == {"JavaScript", "猫又神社"}
    assert len(web.hits) == asked


def test_the_keywords_command(web, project):
    web.site("a.test", title="围棋", text="围棋")
    (project.folder / "saved.html").write_text(page("围棋", "<p>我的围棋，还是围棋"))
    assert "1 in the title" in project.run("keywords", web.url("a.test")).stdout
    assert "1 in the title, 2 in the text" in project.run("keywords", "saved.html").stdout
    assert "HTTP 404" in project.run("keywords", web.url("a.test", "/x"), status=1).stderr


def test_word_lists_as_people_type_them(tmp_path):
    path = tmp_path / "list.txt"
    path.write_bytes(
        "# 我的\r\nC#， 猫又 神社\r\n\r\n云原生 10 n\r\nsourdough starter;\r\n".encode("gbk")
    )
    assert read_words(str(path), "words") == ["C#", "猫又", "神社", "云原生", "sourdough starter"]
    path.write_text("\ufeffes6, JS ＝ ecmascript\nECMAScript -> JavaScript")
    assert set(read_synonyms(str(path), "synonyms").values()) == {"JavaScript"}


@pytest.mark.parametrize(
    ("text", "message"),
    [("js JavaScript", "line 1: write it as"), ("a = b\nA = c", "line 2: 'A' already"), ("a = b\nb = a", "circle")],
)  # fmt: skip
def test_ambiguous_synonyms(tmp_path, text, message):
    (tmp_path / "list.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_synonyms(str(tmp_path / "list.txt"), "synonyms")
