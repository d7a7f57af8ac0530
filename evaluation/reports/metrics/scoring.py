"""Scoring a study's systems or a file of outputs, for the command, the pages and the API."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from django.db.models import F, Sum
from msgspec import Struct

from annotator.accounts.models import Project
from annotator.corpus.choices import find_corpus
from annotator.corpus.models import Game, split_of_game
from annotator.errors import InputError, UserError
from annotator.predictors import MODELS
from annotator.progress import Progress, silent
from annotator.wording import counted
from annotator.world.game import Event, Message, replay
from evaluation.protocol.design import Sampling, real_system
from evaluation.protocol.outputs import Matched
from evaluation.protocol.setting import Resampled, Setting, counted_clusters
from evaluation.reports.review import load_inputs
from evaluation.stats.coded import Coded
from evaluation.stats.metric_tracking import Tracking, track
from evaluation.stats.metrics.base import Case
from evaluation.stats.overlap import LEXICON_FILES, Keywords
from evaluation.stats.resampling import FEW_CLUSTERS
from evaluation.stats.study_report import DEMO
from evaluation.stats.utterance_scores import Comparison, compare
from evaluation.stats.world_checks import State
from evaluation.studies.drawing import setting_of, usable_games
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
    corpora: list[str] = []
    resampled: Resampled = "targets"  # by the intervals of `tracking`


def _case(game: Game, events: Sequence[Event], moment: int, setting: Setting) -> Case:
    message = events[moment]
    assert isinstance(message, Message)  # scenarios stand at messages
    state = None
    if setting.arena and setting.may_be_english and game.target_world:
        world = replay(events[:moment], game.backdrop.start)
        state = State.of(world, game.target_world, setting.arena)
    # Cards list the MDC's ids. Two other corpora may have the same ids, but never the same names.
    name = game.dialogue_id if setting.is_mdc else game.name
    target = game.target.name if game.target and game.target_world else ""
    return Case(name, target, game.split, message.text, state, setting)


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


def cards() -> dict[str, frozenset[str]]:
    generators = MODELS.of_kind("generator")
    return {model.name: frozenset(model.card.get("games", ())) for model in generators}


def _notes(comparisons: Collection[Comparison], outputs: Outputs) -> Iterator[str]:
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
    fewest = min(comparisons, key=lambda each: each.targets, default=None)
    if fewest and fewest.targets < FEW_CLUSTERS:
        yield (
            f"Intervals rest on only {counted_clusters(fewest.targets, fewest.resampled)}. "
            f"With fewer than {FEW_CLUSTERS} they are unreliable."
        )


def score_study(study: Study, progress: Progress = silent) -> UtteranceMetrics:
    """Each system's own spelling, on the study's scenarios. A draft's outputs so far are scored."""
    progress("Replaying the games")
    scenarios = scenarios_with_games(study)
    design = study.design
    setting = study.setting
    cases = {s.pk: _case(s.item.game, s.version.events, s.item.moment, setting) for s in scenarios}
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
    keywords, notes = _keywords(study.project, setting)
    notes += _unchecked(cases.values(), setting)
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
        study.corpus_names(),
        coded.resampled,
    )


def _refuse_shared_ids(project: Project, upload: Upload, matched: Matched) -> None:
    """Of two corpora's games with one id, the first has it as its name, and so would be taken."""
    named = {turn.game: turn.corpus for turn in matched.turns}
    others = usable_games(project, "all").exclude(name=F("dialogue_id"))
    for own_id, key, corpus in others.values_list("dialogue_id", "corpus__key", "corpus__name"):
        if named.get(own_id, key) != key:
            cause = f"{own_id!r} is a game of {corpus} and of another corpus. Say which is meant."
            raise InputError(upload.name, cause)


def _match(project: Project, upload: Upload, corpus: str) -> tuple[Matched, str]:
    """With `all` or `demo`, for the games that the rows name. No row is quietly left out."""
    split = "all"
    named = find_corpus(project, corpus) if corpus else None
    matched = upload.match(project, Sampling("all", corpus=named.key if named else None))
    if named is None:
        _refuse_shared_ids(project, upload, matched)
    if not matched.turns and (named is None or named.demo_id):
        of_demo = upload.match(project, Sampling("demo"))
        if of_demo.turns:
            split = "demo"
            matched = of_demo
    if not matched.has_text:
        raise InputError(upload.name, "it has no text column.")
    if not matched.turns and not usable_games(project, "all").exists():
        raise UserError(
            f"There are no real utterances to score {upload.name} against. Import a corpus first."
        )
    if problems := matched.unmatched + matched.conflicting:
        others = f" {counted(len(problems), 'row')} cannot be scored." if len(problems) > 1 else ""
        another = "" if matched.unmatched else " The texts differ."
        raise InputError(upload.name, problems[0] + another + others)
    return matched, split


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
    matched, split = _match(project, upload, corpus)
    try:
        setting = setting_of(project, matched.turns)
    except UserError as error:
        raise InputError(upload.name, str(error)) from None
    found = usable_games(project, split).select_related("current", "target", "corpus")
    if split != "demo":
        found = found.filter(corpus__key__in=setting.keys)
    games = {game.name: game for game in found.defer("current__chat")}
    cases = {}
    for turn in matched.turns:
        game = games[turn.game]
        cases[turn] = _case(game, game.version.events, turn.moment, setting)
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
    if matched.repeated:
        repeated = counted(len(matched.repeated), "repeated row")
        notes.append(f"Left out: {repeated}. {matched.repeated[0]}")
    comparisons = compare(outputs, keywords, cards(), real_system(split).name, progress)
    notes += [DEMO] if split == "demo" else _coverage(project, outputs, setting)
    notes += _notes(comparisons, outputs)
    corpora = {games[turn.game].corpus.name for turn in matched.turns if split != "demo"}
    return UtteranceMetrics(split == "demo", notes, comparisons, corpora=sorted(corpora))
