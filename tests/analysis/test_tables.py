from pathlib import Path

import pandas as pd

from yoked_analysis.tables import COLUMNS, TABLES, data, write_table


def test_every_column_is_declared_used_and_documented():
    assert {column for table in TABLES.values() for column in table.columns()} == set(COLUMNS)
    docs = (Path(__file__).parents[2] / "docs" / "tables.md").read_text(encoding="utf-8")
    for c in data.COLUMNS:
        assert f"| `{c.name}` | {c.type} | {c.unit} | {c.meaning} |" in docs
    for name, declared in TABLES.items():
        assert f"| `{name}` | {declared.row} |" in docs


def test_a_written_table_keeps_text_as_text_and_numbers_as_numbers(tmp_path):
    table = pd.DataFrame({"=a": ["=1", "'=1", None], "n": pd.array([-1, None, 2]), "x": [-0.5, 1e-7, None]})
    write_table(tmp_path / "t.csv", table)
    assert (tmp_path / "t.csv").read_bytes() == b"'=a,n,x\n'=1,-1,-0.5\n''=1,,1e-07\n,2,\n"


def test_a_written_table_quotes_commas_quotation_marks_and_line_breaks(tmp_path):
    table = pd.DataFrame({"a,b": ['say "dax"', "x,y", "two\nlines", "two\rlines"], "n": range(4)})
    write_table(tmp_path / "t.csv", table)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "t.csv"), table)
