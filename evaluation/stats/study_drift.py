"""Whether a later wave's evaluators judge the same outputs differently from an earlier wave's."""

from collections.abc import Iterator

import numpy as np

from evaluation.stats.coded import Coded
from evaluation.stats.study_significance import paired_cells, paired_columns
from evaluation.stats.tables import Row, Table

_DEFINITION = (
    "The old system's outputs were judged again beside the new system's, by people who had not "
    "met those scenarios. This is its outcome in that wave against its outcome before, over the "
    "scenarios with answers both times. A difference comes from the evaluators, the time or the "
    "company on the screen, since the outputs are the same. p is two-sided, from a paired "
    "permutation test that flips whole {}, and takes the evaluators as given. Holm's correction "
    "is over this table. A rank depends on the rivals, so rankings are left out."
)


def drift_tables(coded: Coded) -> Iterator[Table]:
    layout = coded.layout
    questions = [each for each in coded.questions if each.criterion.kind != "ranking"]
    family = []
    labels = []
    for number, wave in layout.added.items():
        for question in questions:
            scores = coded.scenario_scores(question, wave.beside, everywhere=True)
            family.append((np.where(layout.wave == number, scores, np.nan), scores[layout.origin]))
            labels.append((number, wave, question))
    rows = [
        Row(
            [str(number), wave.beside, question.criterion.label, question.outcome_name],
            cells,
            {"criterion": question.criterion.name, "system": wave.beside},
        )
        for (number, wave, question), cells in zip(labels, paired_cells(coded, family), strict=True)
    ]
    heads = ["Wave", "System", "Criterion", "Outcome"]
    columns = paired_columns("In this wave", "Before", "mean")
    definition = _DEFINITION.format(coded.resampled)
    yield Table("drift", "waves", "Drift between the waves", definition, heads, columns, rows)
