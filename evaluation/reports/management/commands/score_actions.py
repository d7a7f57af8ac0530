from evaluation.reports.metrics.action_scoring import score_file
from evaluation.reports.metrics.commands import ScoringCommand
from evaluation.reports.metrics.figures import UtteranceMetrics
from evaluation.studies.uploads import Upload


class Command(ScoringCommand):
    help = "Score a file of a Builder's moves and questions (JSON Lines, CSV, TSV or XLSX)."
    columns = "game, run or message, moves or text"

    def score(self, upload: Upload, corpus: str) -> UtteranceMetrics:
        return score_file(self.project, upload, corpus=corpus)
