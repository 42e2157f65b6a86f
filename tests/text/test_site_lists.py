"""Lists of sites, as their keepers have them."""

import pytest

from aggregator.export.spreadsheet import csv_lines
from aggregator.text.site_lists.entries import Entry, Unreadable
from aggregator.text.site_lists.formats import parse_site_list
from aggregator.urls import parse_url

A, B, PICTURE = "https://a.test/", "https://b.test/", "https://cdn.test/a.png"
LISTS = {
    "names before": f"# 朋友\n甲站 {A}\n\n乙站：{B}\n",
    "names after": f"1. {A} 甲站\n2. b.test - 乙站\n",
    "no spaces": f"甲站{A}\n乙站（{B}）\n",
    "full-width": "甲站，https：／／a．test\n乙站，ｂ.test。\n",
    "markdown": f"# 友链\n\n- ![]({PICTURE}) [甲站]({A})：好看\n- [**乙站**]({B} 'b')\n---\n",
    "markdown first": f"[甲站]({A})\n[乙站]({B})\n",
    "markdown table": f"| RSS feed | Introduction | Address |\n| --- | --- | --- |\n| [Feed]({A}feed) | 甲站 | {A} |\n| None | 乙站 | <{B}> |\n",
    "cards": f"名称：甲站\n链接：{A}\n头像：https://cdn.test/1\n名称：乙站\n链接：{B}\n",
    "csv": f"Introduction, Address, RSS feed, tags\n甲站, {A}, {A}quiet, 咖啡; 旅行\n乙站, {B}, , \n",
    "title lines": f"博客名单（2026）\n\n序号;博客名称;博客地址;头像地址\n1;甲站;{A};{PICTURE}\n;;;\n2;乙站;{B};\n",
    "tsv": f"Feed URL\tSite URL\tBlog Name\n{A}f\t{A}\t甲站\n\tb.test\t乙站\n",
    "no header": f'"甲站","{A}","https://cdn.test/1"\n乙站,{B},{B}atom.xml\n',
    "avatar first": f"甲站,https://q1.qlogo.cn/g?nk=1,{A}\n乙站,https://img.cdn.test/2,{B}\n",
    "avatar first in JSON": f'[["甲站", "{PICTURE}", "{A}"], ["乙站", "{B}"]]',
    "e-mail": f"甲站,me@mail.test,{A}\n{B},you@mail.test,乙站\n",
    "taken out": f"- [甲站]({A})\n<!--\n- [丙](https://c.test)\n-->\n- ~~[丁](https://d.test)~~\n- [乙站]({B})\n",
    "row taken out": f"url,name\n{A},甲站\n#https://c.test,丙\n{B},乙站\n",
    "linked names": f"| 博客 | 简介 |\n|--|--|\n| [甲站]({A}) | 好 |\n| [乙站]({B}) | 好 |\n",
    "forgotten dash": f"- name: 甲站\n  link: {A}\n  name: 乙站\n  link: {B}\n",
    "with posts": f'[{{"title": "甲站", "url": "{A}", "posts": [{{"title": "一", "link": "https://c.test/1"}}]}}, {{"title": "乙站", "url": "{B}"}}]',
    "toml": f'[[links]]\nname = "甲站"\nurl = "{A}"\n\n[[links]]\nname = "乙站"\nurl = "{B}"\n',
    "relative home": f'<opml><outline text="甲站" htmlUrl="/" xmlUrl="{A}index.xml"/><outline text="乙站" htmlUrl="//b.test/" xmlUrl="https://c.test/f"/></opml>',
    "two keyboards": f'名称，网址\n"甲站\n"，{A}\n乙\0站,{B}\n',
    "pasted": f"```yaml\n- name:\u3000甲站\n  link: {A}\n- name: 乙站\n  link: {B}\n```",
    "one column": f"网址\n甲站 {A}\n乙站 {B}\n",
    "opml": f'<?xml version="1.0" encoding="GBK"?><opml><body><outline text="朋友"><outline text="甲站" htmlUrl="{A}" xmlUrl="{A}?a&feed=1"/><outline text="内"><outline title="乙站" xmlUrl="{B}index.xml"/></outline></outline></body></opml>',
    "bookmarks": f'<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p><DT><H3>朋友</H3><DD>夹<DL><p><DT><A HREF="{A}" ICON_URI="{PICTURE}">甲站</A><DT><A HREF="place:x">最近</A><DT><A HREF="{B}">乙站</A></DL></DL>',
    "butterfly": f"- class_name: 朋友\n  class_desc: 好\n  link_list:\n    - name: 甲站\n      link: {A}\n      avatar: {PICTURE}\n    - name: 乙站\n      link: {B}\n",
    "fluid": f"navbar:\n  menu:\n    - {{key: home, link: 'https://me.test/'}}\nlinks:\n  enable: true\n  banner_img: {PICTURE}\n  items:\n    - {{title: 甲站, intro: 好, link: '{A}'}}\n    - {{title: 乙站, link: '{B}'}}\n",
    "next": f"links:\n  甲站: {A}\n  乙站: {B}\n",
    "by name": f"甲站:\n  url: {A}\n  img: {PICTURE}\n乙站:\n  url: {B}\n",
    "friend.json": f'{{"friends": [["甲站", "{A}", "{PICTURE}"], ["乙站", "{B}", "https://cdn.test/2"]]}}',
    "objects": f'{{"name": "环", "url": "https://ring.test/", "sites": [{{"name": "甲站", "title": "去看看", "url": "{A}"}}, {{"name": "乙站", "url": "{B}"}},]}}',
    "all.json": f'{{"statistical_data": {{}}, "article_data": [{{"title": "一", "author": "甲站", "link": "{A}posts/1/"}}, {{"title": "二", "author": "乙站", "link": "{B}2.html"}}]}}',
    "sites.jsonl": "".join(
        f'{{"domain": "{host}.test", "url": "https://{host}.test/zh/", "title": "{name}", "keywords": [{{"word": "茶"}}], "links": ["x.test"], "feeds": [], "member": {member}}}\n'
        for host, name, member in [
            ("a", "甲站", "true"),
            ("c", "丙", "false"),
            ("b", "乙站", "true"),
        ]
    ),
}


def read(text):
    return parse_site_list(text.encode(), "list")


def names(found):
    return [(entry.site, entry.name) for entry in found.members]


@pytest.mark.parametrize("form", LISTS)
def test_a_list_is_read_however_it_is_saved(form):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gbk"):
        for line_end in ("\n", "\r\n", "\r"):
            found = parse_site_list(LISTS[form].replace("\n", line_end).encode(encoding), "list")
            assert names(found) == [("a.test", "甲站"), ("b.test", "乙站")]
            assert not found.bad_lines


def test_accents_are_not_taken_for_chinese():
    found = parse_site_list(f"name,url\nCafé,{A}\nMüller,{B}\n".encode("cp1252"), "list")
    assert names(found) == [("a.test", "Café"), ("b.test", "Müller")]


def test_a_row_gives_tags_a_feed_and_a_description_but_no_note():
    text = f"名称,网址,RSS,简介,备注,标签\n你好, 世界,{A},{A}quiet,写咖啡,欠我五百,咖啡; 旅行,茶\n"
    tags = ("咖啡", "旅行", "茶")
    assert read(text).entries == [
        Entry(parse_url(A), "你好, 世界", "写咖啡", tags, parse_url(f"{A}quiet"))
    ]


def test_our_own_csv_loses_its_formula_guards():
    rows = [{"url": A, "title": "=甲;@站", "note": "一\n二"}, {"url": B, "title": "'乙"}]
    found = read("".join(csv_lines(["url", "title", "note"], rows)))
    assert names(found) == [("a.test", "=甲;@站"), ("b.test", "'乙")]


def test_several_addresses_may_share_a_line():
    found = read(f"blog.link\na.test, {B} c.test\nVue.js 笔记 https://d.test {PICTURE}\n")
    assert [entry.site for entry in found.entries] == ["blog.link", *(f"{x}.test" for x in "abcd")]


@pytest.mark.parametrize(
    ("address", "site", "is_folder"),
    [
        ("https://a.test/notes/zh/", "a.test/notes/zh", True),
        ("https://a.test/wp/index.php?from=x", "a.test/wp", True),
        ("https://a.test/index.php", "a.test", False),
        ("https://a.test/2020/01/hello/", "a.test", False),
        ("https://a.test/blog/feed/", "a.test/blog", False),
        ("https://blog.csdn.net/me/article/1", "blog.csdn.net/me", False),
    ],
)
def test_a_folder_is_a_site_and_a_post_or_feed_is_not(address, site, is_folder):
    (entry,) = read(address).entries
    assert (entry.site, entry.is_folder) == (site, is_folder)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (f"{A}\n待补\n{B}\n", "line 2"),
        (f'name,url\n甲,{A}\n"丙,htp:/c\n"乙",{B}\n', "line 3"),
        (
            f'<opml>\n<outline htmlUrl="{A}"/>\n<outline xmlUrl="https://feeds.feedburner.com/c"/><outline htmlUrl="{B}"/></opml>',
            "line 3",
        ),
        (f"- name: 甲\n  link: {A}\n  descr: 注意: 冒号\n- name: 乙\n  link: {B}\n", "line 3"),
        (f"- name: 甲\n  link: {A}\n- name: @乙\n  link: {B}\n", "line 3"),
        (f"- name: 甲\n  link: {A}\n- name: 丙\n  lnk: c\n- name: 乙\n  link: {B}\n", "line 3"),
        (f'[["甲", "{A}"], ["丙", "", "{PICTURE}"], ["乙", "{B}"]]', "entry 2"),
        (f'{{"url": "{A}"}}\n{{"url": \n{{"url": "{B}"}}\n', "line 2"),
    ],
)
def test_a_bad_line_costs_only_itself(text, place):
    found = read(text)
    assert [entry.site for entry in found.entries] == ["a.test", "b.test"]
    assert [bad.place for bad in found.bad_lines] == [place]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no addresses"),
        ("名称,网址\n", "no addresses"),
        ("PK\x03\x04", "save the list as CSV"),
        (f'<!doctype html><title>502</title><a href="{A}">CDN</a>', "is a web page"),
        *(
            (LISTS[form][:-12], "cut off")
            for form in ("opml", "bookmarks", "friend.json", "sites.jsonl", "fluid")
        ),
        (
            "a0:\n  b: &a0 [x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(20)),
            "aliases",
        ),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_list_that_is_not_whole_is_refused(text, message):
    with pytest.raises(Unreadable, match=message):
        read(text)


@pytest.mark.parametrize("tags", ["编程 摄影", "#编程 #摄影", "编程/摄影"])
def test_tags_are_parted_as_people_type_them(tags):
    (entry,) = read(f"url,tags\n{A},{tags}; CI/CD; film cameras\n").entries
    assert entry.tags == ("编程", "摄影", "CI/CD", "film cameras")


def test_only_what_is_clearly_taken_out_is_left_out():
    found = read(f'name,url,about\n甲~~,{A},好~~\n#丙,https://c.test,\n"#乙",{B},\n')
    assert names(found) == [("a.test", "甲~~"), ("b.test", "#乙")]
    assert [bad.place for bad in found.bad_lines] == ["line 3"]
