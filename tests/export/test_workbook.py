import io

import openpyxl

from aggregator import limits
from aggregator.export.workbook import write_workbook


def written(values, **options):
    file = io.BytesIO()
    warnings = write_workbook(file, ["v"], ({"v": value} for value in values), **options)
    return [[row[0] for row in sheet.rows] for sheet in openpyxl.load_workbook(file)], warnings


def test_text_stays_text_and_numbers_are_numbers():
    texts = ["00501", "=1+1", "{=A1}", "http://a.test/", "<r><t>&</t></r>"]
    ((_, *cells),), warnings = written([*texts, 2**60, 12, -1.5])
    assert [cell.value for cell in cells] == [*texts, str(2**60), 12, -1.5]
    assert "".join(cell.data_type for cell in cells) == "ssssssnn"
    assert not warnings
    assert not any(cell.hyperlink for cell in cells)


def test_excels_limits_are_told_of():
    sheets, warnings = written([1, 2, "x" * 40_000], sheet_rows=3)
    cut = "x" * (limits.CELL_CHARS - 1) + "…"
    assert [[cell.value for cell in sheet] for sheet in sheets] == [["v", 1, 2], ["v", cut]]
    assert "workbook has 2" in warnings[0]
    assert "1 cell cut" in warnings[1]


def test_the_domains_spider_writes_a_workbook(web, project):
    web.add("a.test", {"/": "<title>=1+1</title><p>" + "I write about film photography. " * 30})
    project.run(*project.crawl_command("a.test"), "-O", "sites.xlsx")
    names, cells = openpyxl.load_workbook(project.folder / "sites.xlsx").active.rows
    site = {
        name.value: (cell.value, cell.data_type) for name, cell in zip(names, cells, strict=True)
    }
    assert (site["domain"], site["title"]) == (("a.test", "s"), ("=1+1", "s"))
