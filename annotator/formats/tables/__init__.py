"""Tables as people save them: CSV with any usual separator, XLSX, JSON Lines or a JSON list."""

from annotator.formats.tables.reading import read_table
from annotator.formats.tables.rows import Row
from annotator.formats.tables.separated import write_csv
from annotator.formats.tables.workbooks import write_workbook

__all__ = ["Row", "read_table", "write_csv", "write_workbook"]
