"""Scoring an Architect's utterances, in a study or a file."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from django.db.models import Sum

from annotator.accounts.models import Project
from annotator.corpus.models import Game, split_of_game
from annotator.progress import Progress, silent
from annotator.wording import counted
from annotator.world.game import Event, Message, replay
from evaluation.protocol.design import real_system
from evaluation.protocol.setting import Setting
from evaluation.reports.metrics.figures import UtteranceMetrics, cards, cautions
from evaluation.reports.metrics.material import FileRows, StudyRows, card_name, target_name
from evaluation.stats.metric_tracking import track
from evaluation.stats.metrics.base import Case
from evaluation.stats.overlap import LEXICON_FILES, Keywords
from evaluation.stats.study_report import DEMO
from evaluation.stats.utterance_scores import compare
from evaluation.stats.world_checks import State
from evaluation.studies.drawing import usable_games
from evaluation.studies.models import Study
from evaluation.studies.uploads import Upload

Outputs = Mapping[str, Mapping[Case, str]]  # by system


def _case(game: Game, events: Sequence[Event], moment: int, setting: Setting) -> Case:
    message = events[moment]
    assert isinstance(message, Message)  # scenarios stand at messages
    state = None
    if setting.arena and setting.may_be_english and game.target_world:
        world = replay(events[:moment], game.backdrop.start)
        state = State.of(world, game.target_world, setting.arena)
    name = card_name(game, setting)
    return Case(name, target_name(game), game.split, message.text, state, setting)


def _unchecked(cases: Collection[Case], setting: Setting) -> Iterator[str]:
    """Why some or all of the checks against the world are missing."""
    lead = "Checks against the world are left out"
    if setting.arena is None:
        yield f"{lead}, because these dialogues have no world."
    elif not setting.targets:
        yield f"{lead}, because these games have no target."
    elif not setting.may_be_english:
        yield f"{lead}, because their rules read only English."
    elif bare := sum(case.state is None for case in cases):
        yield f"{lead} for {counted(bare, 'utterance')}, because their games have no target."


def _keywords(project: Project, setting: Setting) -> tuple[Keywords | None, list[str]]:
    """With a note, if they cannot be scored."""
    if not setting.is_mdc:
        return None, ["Keyword scores are left out, because their lists were made for the MDC."]
    lexicons = dict(project.lexicons.values_list("name", "entries"))
    if missing := [file for name, file in LEXICON_FILES.items() if name not in lexicons]:
        return None, [
            f"Keyword scores are left out, because this project lacks {', '.join(missing)}. "
            "Import the folder data/lexicons of the MDC's repository, "
            "with import_corpus or on the Import page."
        ]
    return Keywords(lexicons), []


def score_study(study: Study, progress: Progress = silent) -> UtteranceMetrics:
    """Each system's own spelling, on the study's scenarios. A draft's outputs so far are scored."""
    progress("Replaying the games")
    rows = StudyRows(study)
    setting = study.setting
    cases = rows.cases(_case)
    outputs = rows.outputs(cases)
    keywords, notes = _keywords(study.project, setting)
    notes += _unchecked(set(cases.values()), setting)
    comparisons = compare(outputs, keywords, cards(), study.design.real_system.name, progress)
    notes += rows.gaps(outputs)
    notes += cautions(comparisons, outputs)
    progress("Comparing the scores with the judgments")
    coded, everyone = rows.answers()
    return UtteranceMetrics(
        rows.is_demo,
        [DEMO, *notes] if rows.is_demo else notes,
        comparisons,
        track(coded, cases, keywords),
        track(everyone, cases, keywords) if everyone else [],
        study.corpus_names(),
        coded.resampled,
    )


def _coverage(project: Project, outputs: Outputs, setting: Setting) -> Iterator[str]:
    """Published scores are of a whole split, so say when a system's are not."""
    games = usable_games(project, "all").filter(corpus__key__in=setting.keys)
    by_split = games.annotate(scored_in=split_of_game()).values_list("scored_in")
    sizes = dict(by_split.annotate(Sum("current__architect_messages")))
    for system, texts in outputs.items():
        splits = sorted({case.split for case in texts})
        size = sum(sizes[split] for split in splits)
        if len(texts) < size:
            names = " and ".join(split or "no split" for split in splits)
            messages = counted(size, f"{setting.roles.architect} message")
            yield f"{system} is scored on {len(texts):,} of the {messages} in {names}."


def score_file(
    project: Project, upload: Upload, progress: Progress = silent, *, corpus: str = ""
) -> UtteranceMetrics:
    """Nothing is stored. An empty text is scored as an utterance with no tokens."""
    rows = FileRows(project, upload, corpus, "architect")
    matched = rows.matched
    setting = rows.setting
    cases = rows.cases(_case)
    outputs: defaultdict[str, dict[Case, str]] = defaultdict(dict)
    keywords, notes = _keywords(project, setting)
    notes += _unchecked(cases.values(), setting)
    for system, texts in matched.outputs.items():
        blank = matched.blank.get(system, set()) - texts.keys()
        for turn in sorted(texts.keys() | blank, key=lambda turn: (turn.game, turn.utterance)):
            outputs[system][cases[turn]] = texts.get(turn, "")
        if blank:
            empty = counted(len(blank), "empty text")
            notes.append(f"{system} has {empty}, scored as saying nothing.")
    notes += rows.repeats()
    comparisons = compare(outputs, keywords, cards(), real_system(rows.split).name, progress)
    notes += [DEMO] if rows.is_demo else _coverage(project, outputs, setting)
    notes += cautions(comparisons, outputs)
    return UtteranceMetrics(rows.is_demo, notes, comparisons, corpora=rows.corpora)
