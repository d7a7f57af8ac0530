"""Scoring a Builder's moves and questions, in a study or a file."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from annotator.accounts.models import Project
from annotator.corpus.models import Game, split_of_game
from annotator.progress import Progress, silent
from annotator.wording import counted, series
from annotator.world.acting import Act, Obstacle
from annotator.world.game import Event
from annotator.world.outline import RUN
from evaluation.protocol.acts import read_act
from evaluation.protocol.design import real_system
from evaluation.protocol.setting import Setting
from evaluation.reports.metrics.figures import UtteranceMetrics, cards, cautions
from evaluation.reports.metrics.material import FileRows, StudyRows, card_name, target_name
from evaluation.stats.actions.cases import TurnCase
from evaluation.stats.actions.comparing import compare_builders
from evaluation.stats.actions.judged import Judged
from evaluation.stats.study_report import DEMO
from evaluation.stats.utterance_scores import Comparison
from evaluation.studies.drawing import usable_games
from evaluation.studies.models import Study
from evaluation.studies.uploads import Upload

Outputs = Mapping[str, Mapping[TurnCase, Act]]  # by system

_OBSTACLES: dict[Obstacle, str] = {
    "filled": "into a filled cell",
    "empty": "from an empty cell",
    "outside": "outside the region",
    "unsupported": "in the air",
    "other colour": "naming another colour than the block's",
    "unknown colour": "of an unknown colour",
    "out of stock": "of a colour that was used up",
}
_FOR_A_FILE = "Add rows for the Builder's messages, as “generate --messages” does."
_FOR_A_STUDY = "To score it, make a study whose turns are both moves and messages."


def _case(game: Game, events: Sequence[Event], moment: int, setting: Setting) -> TurnCase:
    return TurnCase.at(
        moment,
        events,
        game.backdrop.start,
        game=card_name(game, setting),
        target=target_name(game),
        split=game.split,
        words_ask=game.labels.get("instruction") in ("clear", "unclear"),
        setting=setting,
    )


def _undefined(comparisons: Collection[Comparison], setting: Setting, cure: str) -> Iterator[str]:
    if any(not each.messages for each in comparisons):
        yield (
            "Precision and recall of asking are undefined where every turn is a run of moves, "
            f"because the real Builder asked at none of them. {cure}"
        )
    if comparisons and setting.arena is None:
        yield "Moves are not scored, because these dialogues have no world."
    elif any(not each.runs for each in comparisons):
        yield (
            "Where every turn is a message, there is no real run for F1 to compare with. "
            "The precision of asking is too high there, since no turn was one for building."
        )
    if setting.arena and not setting.arena.movable and any(each.runs for each in comparisons):
        yield "Aligned F1 equals net-action F1, because this corpus's structures have fixed places."


def _impossible(outputs: Outputs) -> Iterator[str]:
    for system, acts in outputs.items():
        effects = (case.effect_of(act) for case, act in acts.items())
        if counts := Counter(each.obstacle for effect in effects for each in effect.impossible):
            kinds = series([f"{n:,} {_OBSTACLES[kind]}" for kind, n in counts.most_common()])
            yield f"{system} has {counted(counts.total(), 'impossible move')}: {kinds}."


def score_study(study: Study, progress: Progress = silent) -> UtteranceMetrics:
    """Each system's own moves, and not the net effects that evaluators see."""
    progress("Replaying the games")
    rows = StudyRows(study)
    cases = rows.cases(_case)
    outputs = {
        system: {case: read_act(text) for case, text in texts.items()}
        for system, texts in rows.outputs(cases).items()
    }
    real = study.design.real_system.name
    comparisons = compare_builders(outputs, cards("builder"), real, progress)
    notes = [
        *([DEMO] if rows.is_demo else []),
        *_undefined(comparisons, study.setting, _FOR_A_STUDY),
        *_impossible(outputs),
        *rows.gaps(outputs),
        *cautions(comparisons, outputs),
    ]
    progress("Comparing the scores with the judgments")
    coded, everyone = rows.answers()
    judged = Judged(coded, cases)
    with_excluded = Judged(everyone, cases) if everyone else None
    return UtteranceMetrics(
        rows.is_demo,
        notes,
        comparisons,
        judged.tracking(),
        with_excluded.tracking() if with_excluded else [],
        study.corpus_names(),
        coded.resampled,
        "builder",
        judged.acceptance(),
        with_excluded.acceptance() if with_excluded else [],
    )


def _coverage(project: Project, outputs: Outputs, setting: Setting) -> Iterator[str]:
    """Published scores are of a whole split, so say when a system's are not."""
    games = usable_games(project, "all", role="builder").filter(corpus__key__in=setting.keys)
    sizes: Counter[str] = Counter()
    for split, outline in games.values_list(split_of_game(), "current__outline"):
        sizes[split] += outline.count(RUN)
    for system, acts in outputs.items():
        runs = Counter(case.split for case in acts if case.is_run)
        if runs.total() < (size := sum(sizes[split] for split in runs)):
            names = " and ".join(split or "no split" for split in sorted(runs))
            whole = counted(size, "run")
            yield f"{system} is scored on {runs.total():,} of the {whole} of moves in {names}."


def score_file(
    project: Project, upload: Upload, progress: Progress = silent, *, corpus: str = ""
) -> UtteranceMetrics:
    """Nothing is stored. A row with neither moves nor text is scored as doing nothing."""
    rows = FileRows(project, upload, corpus, "builder")
    cases = rows.cases(_case)
    outputs = {
        system: {
            cases[turn]: read_act(texts[turn])
            for turn in sorted(texts, key=lambda turn: (turn.game, turn.moment))
        }
        for system, texts in rows.matched.outputs.items()
    }
    real = real_system(rows.split).name
    comparisons = compare_builders(outputs, cards("builder"), real, progress)
    notes = [
        *_undefined(comparisons, rows.setting, _FOR_A_FILE),
        *_impossible(outputs),
        *rows.repeats(),
        *([DEMO] if rows.is_demo else _coverage(project, outputs, rows.setting)),
        *cautions(comparisons, outputs),
    ]
    return UtteranceMetrics(rows.is_demo, notes, comparisons, corpora=rows.corpora, role="builder")
