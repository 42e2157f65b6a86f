"""Broken markup is read as a browser reads it, and hostile markup costs only so much."""

import subprocess
import sys

import pytest

from aggregator import limits
from aggregator.text.markup import parse_html
from tests.support.project import ROOT

REST = '<p>胶片<a href="/next">摄影</a></p>'


@pytest.mark.parametrize(
    "before",
    [
        '<embed src="a.mid" hidden="true">',
        "<template><div>x</template>",
        '<svg><path d="">',
        "<svg><g><title>x</title></svg>",
        "<svg><foreignObject>",
        "<math><mi>x</mi>",
        "<body></body></html>",
        "<source hidden><track hidden><wbr hidden>",
        "<noscript><div>x</noscript>",
        "<select><option>x</select>",
        "<p hidden>x",
        "<table><td hidden>x<td>",
        "<b hidden><p>x</b>",
        "<?xml version='1.0'?><?php x ?><!--x-->",
        "<div class id style><a href title></a>",
    ],
)
def test_nothing_is_lost_after(before):
    document = parse_html(f"<title>t</title>{before}{REST}")
    assert (document.title, document.text) == ("t", "胶片摄影")
    assert ("/next", "摄影") in document.anchors


def test_a_long_sloppy_page_is_read_whole():
    document = parse_html("".join(f'<p><font size=2><a href="/{n}">第<b>{n}</b>篇</a>' for n in range(9000)))  # fmt: skip
    assert document.anchors == [(f"/{n}", f"第{n}篇") for n in range(9000)]


@pytest.mark.parametrize(
    "excess",
    [
        "<br>" * limits.ELEMENTS,
        "<div>" * (limits.NESTING + 1),
        "<p " + " ".join(f"a{n}" for n in range(6000)) + ">",
    ],
    ids=["elements", "nesting", "attributes"],
)
def test_a_page_is_read_up_to_a_limit(excess):
    assert parse_html(f"<p>园艺</p>{excess}{REST}").text == "园艺"


HOSTILE = {
    "reopened": "'<p>' + ''.join(f'<b id={n}>' for n in range(900)) + '<p>x' * 50_000",
    "reopened-heavy": "'<p><A href=' + 'a' * 10**6 + '>' + '<p>x' * 50_000",
    "disguised": """'<!-- <a b=" --><p x=">" ' + ' '.join(f'a{n}' for n in range(400_000)) + '>'""",
    "overlapping": "'<a' * 100_000 + 'a' * 3_000_000",
    "merged": "''.join(f'<body a{n} b{n} c{n}>' for n in range(100_000))",
    "deep": "'<template>' + '<div>' * 200_000",
}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_page_fits_in_a_small_process(name):
    program = f"""
import resource
resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from aggregator.text.markup import parse_html
assert parse_html('<title>t</title>' + {HOSTILE[name]}).title == 't'
"""
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)
