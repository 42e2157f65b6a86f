import json
import os
import time
from contextlib import closing
from pathlib import Path

import pytest
from lxml import etree

from aggregator import limits
from aggregator.errors import CrawlError, InputError, StorageError
from aggregator.export.harvests import HarvestFiles


def row(error=None, **fields):
    record = {"url": "http://a.test/", "record": "", "time": "", "fields": fields, "keywords": []}
    return record | ({"error": error} if error else {})


@pytest.fixture
def start(tmp_path):
    return lambda command="c", **options: closing(HarvestFiles(tmp_path, "p", command, **options))


@pytest.fixture
def succeed(start):
    def succeed(*rows, **options):
        with start(**options) as files:
            added = [record["fields"] for record in rows if files.add(record)]
            files.publish()
        return added

    return succeed


@pytest.fixture
def plans(tmp_path):
    return tmp_path / "plans"


def contents(folder, pattern="*"):
    return {path.name: path.read_bytes() for path in folder.glob(pattern)}


def stored(*paths):
    return [json.loads(line)["fields"] for p in paths for line in p.read_text().splitlines()]


def test_a_file_in_use_changes_none(succeed, plans, monkeypatch):
    succeed(row(n=1))
    good, replace = contents(plans), Path.replace

    def refuse_csv(path, target):
        if target.name == "p.csv":
            raise PermissionError
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", refuse_csv)
        with pytest.raises(StorageError, match=r"p\.csv is out of date.*p,new\.csv"):
            succeed(row(n=2))
    assert contents(plans, "p.*") == good
    assert stored(plans / "p,new.jsonl") == [{"n": 2}]
    succeed(row(n=3))
    assert set(contents(plans)) == set(good)


@pytest.mark.parametrize("last", ["p.jsonl", "p.md", "p.csv"])
def test_a_kill_between_renames_is_undone(start, succeed, plans, last):
    succeed(row(n=1))
    good, replace = contents(plans), Path.replace
    if not (child := os.fork()):
        try:
            Path.replace = lambda a, b: (replace(a, b), b.name == last and os._exit(0))
            succeed(row(n=2))
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    with start():
        assert {name: (plans / name).read_bytes() for name in good} == good
    assert stored(plans / "p.partial.jsonl") == [{"n": 2}]


def test_no_failure_deletes_what_another_gathered(start, plans, monkeypatch):
    def fail(n, **options):
        with start(**options) as files:
            assert files.count == 0
            files.add(row(n=n))
            files.log.mark({})
            files.save_progress()
            files.keep_partial()

    fail(1)
    fail(2, command="other")
    fail(3, restart=True)
    tomorrow = time.time() + 25 * 3600
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    fail(4)
    assert stored(plans / "p.partial.jsonl") == [{"n": 4}]
    assert sorted(r["n"] for r in stored(*plans.glob("*.jsonl"))) == [1, 2, 3, 4]
    assert len(contents(plans, "*.csv")) == 4


def test_rows_after_the_checkpoint_are_kept_but_not_doubled(start, plans):
    with start() as files:
        files.add(row(n=1))
        files.log.mark({"page": 2})
        files.add(row(n=2))
        files.save_progress()
        with pytest.raises(CrawlError, match="running already"):
            start()
    with start() as files:
        assert (files.count, files.log.progress.checkpoint) == (1, {"page": 2})
        assert stored(plans / "p.partial.jsonl") == [{"n": 1}, {"n": 2}]
        files.add(row(n=2))
        files.publish()
    assert stored(*plans.glob("*.jsonl")) == [{"n": 1}, {"n": 2}]


def test_a_key_keeps_the_first_row_and_all_without_one(succeed):
    rows = [row(id=1, v="a"), row(id=1, v="b"), row(id=None, v="c"), row(id=None, v="d")]
    assert [fields["v"] for fields in succeed(*rows, key=["id"])] == ["a", "c", "d"]


def test_failed_rows_are_tried_again(succeed, plans):
    daily = {"key": ["id"], "only_new": True}
    failed = [row("404", id=2, v=None), row("404", id=None, v="c")]
    succeed(row(id=1, v="a"), *failed)
    assert succeed(row(id=1, v="changed"), *failed, **daily) == []
    assert len(succeed(row(id=2, v="b"), row(id=3, v="c"), **daily)) == 2
    assert stored(plans / "p.jsonl") == [{"id": n, "v": v} for n, v in enumerate("abc", 1)]
    with pytest.raises(InputError, match="have no 'sku'"):
        succeed(key=["sku"], only_new=True)


def test_two_daily_runs_at_once_both_add(start, plans):
    daily = {"key": ["n"], "only_new": True}
    with start("a", **daily) as first, start("b", **daily) as second:
        for files, n in ((first, 1), (first, 2), (second, 2), (second, 3)):
            files.add(row(n=n))
        first.publish()
        second.publish()
    assert stored(plans / "p.jsonl") == [{"n": 1}, {"n": 2}, {"n": 3}]


def test_the_atom_feed(succeed, plans):
    daily = {"key": ["id"], "only_new": True}

    def entries():
        return etree.parse(plans / "p.atom.xml").findall("{*}entry")

    succeed(*(row(id=n) for n in range(limits.PLAN_FEED_ENTRIES)), **daily)
    first_id = entries()[0].findtext("{*}id")
    news = row(id="x1", pic="http://a.test/1.png", to="http://a.test/1", what="<b>茶\0 & tea")
    succeed(news, **daily)
    new, old, *rest = entries()
    assert new.findtext("{*}title") == "<b>茶 & tea"
    assert new.find("{*}link").get("href") == "http://a.test/1"
    assert (old.findtext("{*}id"), len(rest)) == (first_id, limits.PLAN_FEED_ENTRIES - 2)
    before = contents(plans)
    succeed(news, **daily)
    assert contents(plans) == before


def test_a_row_that_fails_again_after_its_page_was_read_stays(start, succeed, plans):
    daily = {"key": ["id"], "only_new": True}
    failed = row("http://a.test/tea: HTTP 500", id=None, kind="tea")
    succeed(row(id=1, kind="rice"), failed, **daily)
    with start(**daily) as files:
        files.mend("http://a.test/tea")
        assert not files.add(failed)
        files.add(row(id=2, kind="rice"))
        files.publish()
    assert [fields["id"] for fields in stored(plans / "p.jsonl")] == [1, None, 2]


def test_without_a_key_a_failed_input_keeps_the_rows_behind_those_it_gave(start, plans):
    def run(rows, *failed):
        with start() as files:
            for name, n in rows:
                files.add(row(n=n) | {"input": name})
            files.publish("ab", [row("gone") | {"input": name} for name in failed])
        return [fields["n"] for fields in stored(plans / "p.jsonl")]

    run([("a", 1), ("a", 2), ("b", 2)])
    for price in (5, 6):
        assert run([("a", price), ("b", 2)], "a") == [price, 2, 2]
