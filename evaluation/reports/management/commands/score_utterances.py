from evaluation.reports.metrics.commands import ScoringCommand
from evaluation.reports.metrics.figures import UtteranceMetrics
from evaluation.reports.metrics.scoring import score_file
from evaluation.studies.uploads import Upload


class Command(ScoringCommand):
    help = (
        "Score a file of generated utterances (JSON Lines, CSV, TSV or XLSX) against the real ones."
    )
    columns = "game, utterance, text"

    def score(self, upload: Upload, corpus: str) -> UtteranceMetrics:
        return score_file(self.project, upload, corpus=corpus)
