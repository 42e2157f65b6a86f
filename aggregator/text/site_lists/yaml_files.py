"""Loading a theme's link.yml, or the links in its settings."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from aggregator import limits
from aggregator.text.site_lists.entries import BadLine, Entry, Unreadable
from aggregator.text.site_lists.fields import fields_named
from aggregator.text.site_lists.records import Record, friends_in, read_records

_UP_TO_THE_VALUE = re.compile(r"[\s-]*[^\s:]+: ")


class _Loader(yaml.BaseLoader):
    """It makes only strings, lists and mappings."""

    aliases = 0

    def get_event(self) -> Any:
        event = super().get_event()  # type: ignore[no-untyped-call]
        self.aliases += int(isinstance(event, yaml.AliasEvent))
        if self.aliases > limits.YAML_ALIASES:
            raise Unreadable(f"has more than {limits.YAML_ALIASES} YAML aliases")
        return event

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        """Several records if the first field comes again, as when an item's dash was forgotten."""
        records = [Record()]
        records[0].line = node.start_mark.line + 1
        for key_node, value_node in node.value:
            key = str(self.construct_object(key_node, deep))
            if key == next(iter(records[-1]), None) and fields_named(key):
                records.append(Record())
                records[-1].line = key_node.start_mark.line + 1
            records[-1][key] = self.construct_object(value_node, deep)
        return records if records[1:] else records[0]


def read_yaml(text: str) -> Iterator[Entry | BadLine]:
    lines = text.rstrip().replace("\t", "  ").split("\n")
    for _ in range(limits.YAML_BAD_VALUES + 1):
        try:
            documents = list(yaml.load_all("\n".join(lines), _Loader))
        except yaml.MarkedYAMLError as error:
            yield _take_out_value(lines, error)
        except yaml.YAMLError:
            break
        else:
            for document in documents:
                yield from read_records(friends_in(document))
            return
    raise Unreadable("is broken YAML")


def _take_out_value(lines: list[str], error: yaml.MarkedYAMLError) -> BadLine:
    """Blank the value that YAML can't read, such as `descr: a: b`, so that the rest is read."""
    is_in_a_value = "block" not in (error.context or "") or not error.problem_mark
    mark = (is_in_a_value and error.context_mark) or error.problem_mark
    number = min(mark.line if mark else len(lines), len(lines) - 1)
    line = lines[number]
    key = _UP_TO_THE_VALUE.match(line)
    if not key or line == f"{key[0]}''" or "stream" in f"{error.problem}":
        raise Unreadable(f"is cut off, or is broken YAML: line {number + 1}: {error.problem}")
    lines[number] = f"{key[0]}''"
    return BadLine(f"line {number + 1}", "YAML can't read its value: put it in quotes", line)
