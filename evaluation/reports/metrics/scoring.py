"""Scoring a study's systems or a file of outputs, for the command, the pages and the API."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from django.db.models import Sum
from msgspec import Struct

from annotator.accounts.models import Project
from annotator.corpus.models import Game
from annotator.errors import InputError, UserError
from annotator.predictors import MODELS
from annotator.progress import Progress, silent
from annotator.wording import counted
from annotator.world.game import Event, Message, replay
from evaluation.protocol.design import real_system
from evaluation.protocol.outputs import Matched
from evaluation.reports.review import load_inputs
from evaluation.stats.coded import Coded
from evaluation.stats.metric_tracking import Tracking, track
from evaluation.stats.metrics.base import Case
from evaluation.stats.overlap import LEXICON_FILES, Keywords
from evaluation.stats.resampling import FEW_CLUSTERS
from evaluation.stats.study_report import DEMO
from evaluation.stats.utterance_scores import Comparison, compare
from evaluation.stats.world_checks import State
from evaluation.studies.models import Study
from evaluation.studies.scenarios import scenarios_with_games
from evaluation.studies.uploads import Upload

Outputs = Mapping[str, Mapping[Case, str]]  # by system


class UtteranceMetrics(Struct, frozen=True):
    demo: bool
    notes: list[str]  # what a reader must know before quoting a figure
    comparisons: list[Comparison]
    tracking: list[Tracking] = []  # empty until a study has judgments
    tracking_with_excluded: list[Tracking] = []  # empty unless an excluded evaluator has judged


def _case(game: Game, events: Sequence[Event], moment: int) -> Case:
    target = game.target
    message = events[moment]
    assert target is not None  # scenarios come from games with a target,
    assert isinstance(message, Message)  # and stand at messages
    state = State.of(replay(events[:moment]), target.world)
    return Case(game.dialogue_id, target.name, target.split, message.text, state)


def _keywords(project: Project) -> tuple[Keywords | None, list[str]]:
    """With a note, if a list is missing."""
    lexicons = dict(project.lexicons.values_list("name", "entries"))
    if missing := [file for name, file in LEXICON_FILES.items() if name not in lexicons]:
        return None, [
            f"Keyword scores are left out, because this project lacks {', '.join(missing)}. "
            "Import the folder data/lexicons of the MDC's repository, "
            "with import_corpus or on the Import page."
        ]
    return Keywords(lexicons), []


def cards() -> dict[str, frozenset[str]]:
    generators = MODELS.of_kind("generator")
    return {model.name: frozenset(model.card.get("games", ())) for model in generators}


def _notes(comparisons: Iterable[Comparison], outputs: Outputs) -> Iterator[str]:
    for comparison in comparisons:
        systems = [each for each in comparison.systems if each.kind == "system"]
        games = counted(comparison.games, "game")
        for each in systems:
            trained = len({case.game for case in outputs[each.system] if case.split == "train"})
            if each.seen:
                yield (
                    f"{each.system} was trained on {each.seen:,} of its {games}, "
                    "so its scores are too high."
                )
            elif trained:
                yield (
                    f"{each.system} is scored on {counted(trained, 'game')} of the train split. "
                    "If it learnt from them, its scores are too high."
                )
    fewest = min((each.targets for each in comparisons), default=0)
    if 0 < fewest < FEW_CLUSTERS:
        yield (
            f"Intervals rest on only {counted(fewest, 'target')}. "
            f"With fewer than {FEW_CLUSTERS} they are unreliable."
        )


def score_study(study: Study, progress: Progress = silent) -> UtteranceMetrics:
    """Each system's own spelling, on the study's scenarios. A draft's outputs so far are scored."""
    progress("Replaying the games")
    scenarios = scenarios_with_games(study)
    design = study.design
    cases = {s.pk: _case(s.item.game, s.version.events, s.item.moment) for s in scenarios}
    rows = study.candidates.values_list("system", "game", "utterance", "text")
    texts = {(system, game, utterance): text for system, game, utterance, text in rows}
    outputs = {
        system.name: {
            cases[each.pk]: texts[system.name, *each.key]
            for each in scenarios
            if (system.name, *each.key) in texts
        }
        for system in design.systems
        if system.source != "corpus"
    }
    keywords, notes = _keywords(study.project)
    comparisons = compare(outputs, keywords, cards(), design.real_system.name, progress)
    notes += [
        f"{name} has outputs for only {len(found):,} of the {counted(len(cases), 'scenario')}."
        for name, found in outputs.items()
        if len(found) < len(cases)
    ]
    notes += _notes(comparisons, outputs)
    progress("Comparing the scores with the judgments")
    inputs = load_inputs(study)
    demo = study.demo_id is not None
    coded = Coded(inputs)
    everyone = Coded(inputs, with_excluded=True)
    return UtteranceMetrics(
        demo,
        [DEMO, *notes] if demo else notes,
        comparisons,
        track(coded, cases, keywords),
        track(everyone, cases, keywords) if len(everyone.sheets) > len(coded.sheets) else [],
    )


def _match(project: Project, upload: Upload) -> tuple[Matched, str]:
    """With `all` or `demo`, for the games that the rows name. No row is quietly left out."""
    split = "all"
    matched = upload.match(project, split)
    if not matched.turns:
        of_demo = upload.match(project, "demo")
        if of_demo.turns:
            split = "demo"
            matched = of_demo
    if not matched.has_text:
        raise InputError(upload.name, "it has no text column.")
    if not matched.turns and not project.games.real().with_target().exists():
        raise UserError(
            f"There are no real utterances to score {upload.name} against. Import the MDC first."
        )
    if problems := matched.unmatched + matched.conflicting:
        others = f" {counted(len(problems), 'row')} cannot be scored." if len(problems) > 1 else ""
        another = "" if matched.unmatched else " The texts differ."
        raise InputError(upload.name, problems[0] + another + others)
    return matched, split


def _coverage(project: Project, outputs: Outputs) -> Iterator[str]:
    """Published scores are of a whole split, so say when a system's are not."""
    games = project.games.real().with_target()
    sizes = dict(games.values_list("target__split").annotate(Sum("current__architect_messages")))
    for system, texts in outputs.items():
        splits = sorted({case.split for case in texts})
        size = sum(sizes[split] for split in splits)
        if len(texts) < size:
            names = " and ".join(split or "no split" for split in splits)
            messages = counted(size, "Architect message")
            yield f"{system} is scored on {len(texts):,} of the {messages} in {names}."


def score_file(project: Project, upload: Upload, progress: Progress = silent) -> UtteranceMetrics:
    """Nothing is stored. An empty text is scored as an utterance with no tokens."""
    matched, split = _match(project, upload)
    found = project.games.of_split(split).with_target().select_related("current", "target")
    games = {game.name: game for game in found.defer("current__chat")}
    cases = {}
    for turn in matched.turns:
        game = games[turn.game]
        cases[turn] = _case(game, game.version.events, turn.moment)
    outputs: defaultdict[str, dict[Case, str]] = defaultdict(dict)
    keywords, notes = _keywords(project)
    for system, texts in matched.outputs.items():
        blank = matched.blank.get(system, set()) - texts.keys()
        for turn in sorted(texts.keys() | blank, key=lambda turn: (turn.game, turn.utterance)):
            outputs[system][cases[turn]] = texts.get(turn, "")
        if blank:
            empty = counted(len(blank), "empty text")
            notes.append(f"{system} has {empty}, scored as saying nothing.")
    if matched.repeated:
        repeated = counted(len(matched.repeated), "repeated row")
        notes.append(f"Left out: {repeated}. {matched.repeated[0]}")
    comparisons = compare(outputs, keywords, cards(), real_system(split).name, progress)
    notes += [DEMO] if split == "demo" else _coverage(project, outputs)
    return UtteranceMetrics(split == "demo", [*notes, *_notes(comparisons, outputs)], comparisons)
