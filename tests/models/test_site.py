"""Everything that describes a site keeps up with the model."""

import re

import pytest

from aggregator.export.opensearch_mapping import index_definition
from aggregator.models.site import FIELDS
from tests.support.project import ROOT


@pytest.mark.both_databases
def test_every_field_has_its_column(project):
    project.output.mkdir()
    for field in FIELDS.values():
        assert project.sql(f"SELECT {field.name} FROM {field.table}") == []


def test_every_field_is_in_the_manual():
    table = (ROOT / "docs/output.md").read_text()
    assert set(FIELDS) <= set(re.findall(r"`(\w+)`", table))


def test_the_search_mapping_follows_the_types():
    mapping = index_definition()["mappings"]["properties"]
    types = [mapping[name]["type"] for name in ("domain", "title", "depth", "rendered", "fetched_at")]  # fmt: skip
    assert types == ["keyword", "text", "integer", "boolean", "date"]
