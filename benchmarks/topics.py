"""How many of our keywords are the authors' own topics, and how many are noise."""

import json
import re
import sys
import tempfile
from pathlib import Path

import jieba.posseg
import wordfreq

from benchmarks.harness import crawl_command, in_test_web, output_of, parser

# Judged by other means than the ranking's own stop words, which would pass by definition.
_DATE_OR_NUMBER = re.compile(
    r"[\d\W]+|[\d一二三四五六七八九十]+\W*[年月日].{0,3}|(星期|周)[一二三四五六日]"
)
_FURNITURE = re.compile(
    r"首页|主页|归档|分类$|标签|阅读|全文|分钟|字数|评论|留言|友链|页$|发表|发布|更新|关于|版权|博客$|搜索$|订阅"
    r"|^(home|archives?|tags?|categor.*|read|more|posts?|about|powered.*|theme|rss|blog|next|page)$"
)
_FUNCTION_TAGS = tuple("cdempqrtuy")


def is_noise(word: str) -> bool:
    word = word.lower()
    tags = [pair.flag for pair in jieba.posseg.cut(word)]
    is_function_word = (
        word in wordfreq.top_n_list("en", 150)
        if word.isascii()
        else len(tags) == 1 and tags[0].startswith(_FUNCTION_TAGS)
    )
    return is_function_word or bool(_DATE_OR_NUMBER.fullmatch(word) or _FURNITURE.search(word))


def report(name: str, score: str, output: Path) -> None:
    lines = (output / "sites.jsonl").read_text("utf-8").splitlines()
    words = [keyword["word"] for line in lines for keyword in json.loads(line)["keywords"]]
    noise = list(filter(is_noise, words))
    print(f"{name}: {score}")
    print(f"  noise: {len(noise) / len(words):.1%} of {len(words)} ({' '.join(noise)})")


def main() -> None:
    shared = parser(__doc__).parse_args().shared
    blogs, sites = shared / "blogs", shared / "sites"
    with tempfile.TemporaryDirectory() as folder:

        def crawl(name: str, saved: Path, seeds: Path, *words: str) -> Path:
            output = Path(folder, name)
            in_test_web(shared, saved, crawl_command(output, f"-aseeds={seeds}", *words))
            return output

        untagged = Path(folder, "blogs")
        output_of(sys.executable, blogs / "untag", blogs / "sites", untagged)
        for name, saved in (("home pages", blogs / "sites"), ("home pages, untagged", untagged)):
            output = crawl(name, saved, blogs / "seeds.txt")
            score = output_of(sys.executable, blogs / "score", output / "sites.jsonl")
            report(name, score.strip(), output)

        untagged = Path(folder, "sites")
        output_of(sys.executable, sites / "without", "tags", sites / "sites", untagged)
        for name, saved in (("whole sites", sites / "sites"), ("whole sites, untagged", untagged)):
            output = crawl(name, saved, sites / "seeds.txt", "-adepth=0")
            figures = output_of(sys.executable, sites / "score", output).split()
            report(name, figures[figures.index("topics") + 1], output)


if __name__ == "__main__":
    main()
