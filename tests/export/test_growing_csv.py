from contextlib import closing

from aggregator.export.growing_csv import GrowingCsv
from aggregator.export.harvest_formats import as_csv
from aggregator.export.run_log import RunLog
from aggregator.export.spreadsheet import Columns


def test_it_is_the_csv_of_the_whole_log_each_time_that_it_is_read(tmp_path):
    rows = [{"a": "茶\r\n叶"}, {"a": "=1"}, {"a": 3, "late": "x"}, {"a": 4}]
    with closing(RunLog(tmp_path, "command")) as log:
        csv, columns = GrowingCsv(log, tmp_path), Columns()
        for fields in rows:
            log.add({"fields": fields})
            columns.add({"fields": fields})
            next(csv.text(columns))  # a reader may break off
            assert "".join(csv.text(columns)) == "".join(as_csv(columns, log.records()))
        csv.clear()
