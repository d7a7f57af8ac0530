"""What the writers of tables and charts are given, whichever report it is."""

from msgspec import Struct

from evaluation.reports.files.charts import Chart
from evaluation.stats.tables import Table


class Document(Struct, frozen=True):
    title: str
    notes: list[str]
    tables: list[Table]
    charts: list[Chart] = []
    demo: bool = False
    summary: list[str] = []  # sentences
