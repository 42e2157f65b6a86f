import pickle

import pytest

from aggregator.errors import InputError
from aggregator.text.analyzer import Analyzer
from aggregator.text.document import Zone
from aggregator.text.subject_list import Subject, packaged_subjects, read_subjects
from aggregator.text.subjects import Subjects
from aggregator.text.words import Tokenizer

OWN = """\
# Drinks
[tea, Tea and teaware, 茶]
oolong, green tea, 普洱
weak: kettle

[coffee]
espresso, 手冲
"""


@pytest.fixture(scope="module", params=["topics", "frequency"])
def subjects_of(request):
    analyzer = Analyzer(Tokenizer(), request.param)
    return lambda content, title="": analyzer.analyze(title, content).subjects


def posts(*titles):
    return [(Zone.POST_TITLE, title) for title in titles]


def own_list(folder, content):
    path = folder / "subjects.txt"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_subjects(str(path), "AGGREGATOR_SUBJECTS")


def test_the_packaged_subjects_are_in_browsing_order():
    assert " ".join(subject.key for subject in packaged_subjects()) == (
        "programming ai security hardware science design business life travel photography books"
        " writing screen music games food sport humanities education"
    )


@pytest.mark.parametrize(
    ("subject", "titles"),
    [
        ("programming", ["Python 的协程", "MySQL 索引", "C++ 模板"]),
        ("ai", ["機器學習入門", "神經網絡的原理"]),
        ("ai", ["Neural Networks by hand", "What is machine-learning?"]),
        ("security", ["Two vulnerabilities", "Three exploits"]),
        ("life", ["十月周记", "搬家了", "女儿的生日"]),
        ("food", ["今日のランチ", "簡単なカレーのレシピ"]),
        ("life", ["子育てのこと", "田舎の暮らし"]),
    ],
)
def test_posts_tell_the_subject(subjects_of, subject, titles):
    assert subjects_of(posts(*titles)) == [subject]


def test_plain_text_and_its_title_tell_it_too(subjects_of):
    assert subjects_of("Bake the sourdough in a hot oven, as the recipe says.") == ["food"]
    assert subjects_of("Nothing here yet.", title="小林的摄影集") == ["photography"]


def test_the_main_subject_is_first_and_a_passing_one_is_left_out(subjects_of):
    travel = ["大理游记", "川西自驾", "清迈旅行", "签证怎么办", "住民宿", "机票涨价"]
    photography = ["胶片", "扫街", "新相机"]
    content = posts("Python 入门", *photography, *travel, "Python 进阶")
    assert subjects_of(content) == ["travel", "photography"]


def test_there_are_three_at_most(subjects_of):
    words = "吉他 钢琴 专辑 游记 旅行 自驾 菜谱 烘焙 火锅 跑步 健身 游泳"
    assert len(subjects_of(posts(*words.split()))) == 3


def test_a_hint_is_no_subject(subjects_of):
    assert subjects_of(posts("Hello", "A model, a model", "The model", "Model", "Models!")) == []
    assert subjects_of("") == []


def test_what_a_blog_is_made_with_is_no_subject(subjects_of):
    content = [
        *posts("用 Hexo 和 Git 搭建博客", "Hugo with Docker and nginx", "WordPress 的 PHP 报错"),
        (Zone.BODY, "RSS · GitHub · Comments\nPlease enable JavaScript to see the comments"),
        (Zone.CHROME, "Vue Node.js Linux Python"),
    ]
    assert subjects_of(content) == []


def test_a_phrase_of_the_theme_is_no_evidence():
    analyzer = Analyzer(Tokenizer())
    tokens = analyzer.tokenizer.tokenize("继续阅读\nContinue reading")
    assert analyzer.subjects.weigh("", "", tokens) == []


def test_one_post_does_not_decide(subjects_of):
    long = "Python Java Docker Redis MySQL Linux 编程 算法 数据库 " * 30
    one = [*posts("Python 和 Docker"), (Zone.POST_SUMMARY, long), (Zone.BODY, long)]
    assert subjects_of([*one, *posts("一", "二", "三", "四")]) == []
    assert subjects_of([*one, *posts("周记", "搬家", "过年", "近况")]) == ["life"]


def test_posts_count_though_the_home_page_shows_them_too(subjects_of):
    def shown(*titles):
        return [(Zone.TITLE, "Lin"), *[(Zone.HEADING, t) for t in titles], *posts(*titles)]

    older = posts("一", "二", "三", "四", "五")
    assert subjects_of([*shown("Python 协程", "Redis 源码"), *older]) == ["programming"]
    assert subjects_of([*shown("Python", "六", "七", "八", "九"), (Zone.BODY, "Java, SQL")]) == []


def test_a_tag_of_many_posts_decides(subjects_of):
    untitled = posts("一", "二", "三", "四", "五")
    tagged = [passage for post in untitled for passage in (post, (Zone.POST_TAG, "攝影"))]
    assert subjects_of(tagged) == ["photography"]
    assert subjects_of([*untitled, (Zone.POST_TAG, "摄影"), (Zone.POST_TAG, "胶片")]) == []


def test_an_own_list_replaces_the_packaged_one_in_any_process(tmp_path):
    analyzer = Analyzer(Tokenizer(), subjects=Subjects(own_list(tmp_path, OWN)))
    content = posts("Green teas", "普洱", "Python", "Java", "Linux")
    assert pickle.loads(pickle.dumps(analyzer)).analyze("", content).subjects == ["tea"]


@pytest.mark.parametrize(
    "saved",
    [
        OWN,
        OWN.replace("\n", "\r\n").encode("utf-8-sig"),
        OWN.encode("utf-16"),
        OWN.encode("gbk"),
        OWN.replace(", ", "，").replace(": ", "：").replace("[", "【").replace("]", "】"),
        OWN.replace("[tea", "[ TEA").replace("weak", "Weak "),
        OWN.replace("[coffee]\n", "[coffee]: ").replace("\n", " \n\n  "),
    ],
)
def test_a_list_is_read_as_people_save_and_type_it(tmp_path, saved):
    assert own_list(tmp_path, saved) == {
        Subject("tea", "Tea and teaware", "茶"): (["oolong", "green tea", "普洱"], ["kettle"]),
        Subject("coffee", "coffee", "coffee"): (["espresso", "手冲"], []),
    }


@pytest.mark.parametrize(
    ("content", "error"),
    [
        ("# none\n", "has no subject"),
        ("\noolong", "line 2: start with a subject's names"),
        ("[tea\noolong", "line 1: write a key"),
        ("[a, b, c, d]\noolong", "line 1: write a key"),
        ("[../tea]\noolong", "line 1: the key '../tea'"),
        ("[tea]\noolong\n[Tea]\nsencha", "line 3: 'tea' is already a subject, on line 1"),
        ("[tea]\n[coffee]\nlatte", "line 1: 'tea' has no words"),
        ("[tea]\noolong\ncoffee: latte", "line 3: only 'weak' or 'strong'"),
        ("[tea]\noolong, weak: cup", "line 2: .* must start a line"),
    ],
)
def test_a_faulty_list_is_refused_with_its_line(tmp_path, content, error):
    with pytest.raises(InputError, match=error):
        own_list(tmp_path, content)
