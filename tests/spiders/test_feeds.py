"""Scrapy's feeds have every item, or the run says that they don't."""

import json

import pytest


@pytest.mark.parametrize(
    ("words", "keeps"),
    [
        (["-o", "rows.jl"], True),
        (["-O", "rows.jl"], False),
        (["-o", "rows.jl", "-sFEED_MODE=overwrite"], False),
        (['-sFEEDS={"rows.jl": {"format": "jl"}}'], True),
    ],
)
def test_a_file_is_added_to_unless_the_user_says_otherwise(project, command, words, keeps):
    (rows := project.folder / "rows.jl").write_text("{}\n")
    assert "warning" not in project.run(*command, *words).stderr.lower()
    *old, new = map(json.loads, rows.read_text().splitlines())
    assert old == [{}] * keeps
    assert "a.test" in new["url"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["-o", "rows.jl", "-sFEED_MODE=create"], "rows.jl"),
        (["-o", "rows.jl", "-sFEED_MODE=add"], "'add'"),
        (["-O", "%(nothing)s.jl"], "%(nothing)s.jl"),
        (["-O", "nowhere://rows.jl"], "nowhere"),
        (["-O", "rows.jl", "-sFEED_EXPORT_BATCH_ITEM_COUNT=5"], "rows.jl"),
        (['-sFEEDS={"rows.jl": {"format": "nothing"}}'], "nothing"),
    ],
)
def test_a_feed_that_cannot_begin_stops_the_run_before_any_request(web, project, command, words, cause):  # fmt: skip
    (rows := project.folder / "rows.jl").write_text("{}\n")
    said = project.run(*command, *words, status=2).stderr
    assert cause in said
    assert said.splitlines()[-1].startswith("error: ")
    assert rows.read_text() == "{}\n"
    assert not web.hits
