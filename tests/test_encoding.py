"""Bytes to text, whatever the page declares."""

import pytest

from aggregator.encoding import decode

TEXT = "<h1>山间的暗房</h1><p>周末冲洗胶片，也记录陶喆演唱会的摄影和旅行。</p>"
TRADITIONAL = "<h1>山間的暗房</h1><p>週末沖洗底片，也記錄演唱會的攝影和旅行。</p>"


@pytest.mark.parametrize("broken", [b"", b"<p>\xff</p><p>\x81 </p>"], ids=["whole", "broken"])
@pytest.mark.parametrize("place", ["header", "meta"])
@pytest.mark.parametrize(
    "declared", ["", "utf-8", "gb2312", "gb18030", "big5", "iso-8859-1", "nonsense"]
)
@pytest.mark.parametrize(
    ("text", "actual"),
    [(TEXT, "utf-8"), (TEXT, "utf-8-sig"), (TEXT, "gbk"), (TEXT + "𠮷€", "gb18030"), (TRADITIONAL, "big5")],
    ids=lambda value: value[-9:],
)  # fmt: skip
def test_encodings(text, actual, declared, place, broken):
    meta = f"<meta charset={declared}>" if place == "meta" else ""
    header = f"text/html; charset={declared}" if place == "header" else ""
    assert decode((meta + text).encode(actual) + broken, header).startswith(meta + text)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Größe, café, naïve, Ærø " * 9, "cp1252"), ("Заметки о птицах " * 9, "cp1251"), ("海辺の鳥についてのメモ" * 5, "euc-jp"), ("바닷가의 새에 대한 기록" * 5, "euc-kr"), ("서울 등산 동호회. 매주 산에 갑니다", "euc-kr"), ("联通", "gbk"), ("学习", "gbk"), ("青山", "gbk"), ("茅台", "gbk"), ("東京写真館", "euc-jp"), ("Иван", "cp1251"), ("摄影", "utf-16")],
    ids=lambda value: value[:6],
)  # fmt: skip
def test_true_declarations_are_believed(text, encoding):
    assert decode(text.encode(encoding), f"text/html; charset={encoding}") == text
