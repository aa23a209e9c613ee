"""Every table that Yoked writes, with each column declared once."""

from yoked_analysis.tables.frames import (
    COLUMNS,
    TABLES,
    Row,
    codebook,
    describe,
    filled,
    make_table,
    write_table,
)

__all__ = ["COLUMNS", "TABLES", "Row", "codebook", "describe", "filled", "make_table", "write_table"]
