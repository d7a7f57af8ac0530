"""Making studies and judgments for tests, through the functions that the pages call."""

from uuid import uuid4

from msgspec.structs import replace

from annotator.world.acting import Act
from annotator.world.game import Place
from evaluation.protocol.acts import read_act, spell_act
from evaluation.protocol.design import HUMAN, Design, Sampling, ScenarioEntry, StudyFile, System
from evaluation.studies.changes import changing
from evaluation.studies.contents import create_study
from evaluation.studies.drafts import making
from evaluation.studies.drawing import draw, real_text
from evaluation.studies.judging import Submission, submit
from evaluation.studies.models import Sheet, Shown
from evaluation.studies.opening import open_study
from evaluation.studies.orders import Copy
from evaluation.studies.participants import participant_of
from evaluation.studies.serving import next_sheet
from tests.factories import make_games

GOOD = {"acts": ["Instruct B"], "correctness": "Full"}
GOOD_ACT = {"follows": "Fully", "choice": "Right choice"}


def make_study(project, *, count=6, games=3, evaluators=3, outputs=None, seed=1, name="Pilot", opened=True, **design):
    """The real utterances beside uploaded systems. `outputs` maps each one's name to a function of a `Turn`.

    With `games=0` it draws on the test split that the project already has. Other keywords go to `Design`.
    """
    make_games(project, games)
    outputs = {"zebra-net": lambda turn: f"put down block {turn.utterance}"} if outputs is None else outputs
    sampling = Sampling("test", count)
    turns = [replace(turn, text=real_text(project, turn)) for turn in draw(project, sampling, seed)]
    scenarios = tuple(
        ScenarioEntry(turn.game, turn.utterance, {system: say(turn) for system, say in outputs.items()})
        for turn in turns
    )
    systems = (System(HUMAN, "corpus"), *(System(system, "upload") for system in outputs))
    file = StudyFile(
        name=name, seed=seed, evaluators=evaluators, design=Design(sampling, systems, **design), scenarios=scenarios
    )
    study = create_study(project=project, file=file)
    if opened:
        open_study(study=study)
    return study


def one_block_too_many(turn, real):
    """A Builder that does what the real one did, adds a block in a corner, and says nothing."""
    return Act((*real.moves, Place("red", (5, 1, 5))))


def make_builder_study(
    project, *, count=6, games=3, evaluators=3, outputs=None, turns="moves", corpus=None, seed=1, opened=True, **design
):
    """The real Builder beside uploaded ones. `outputs` maps each name to a function `(Turn, real Act) -> Act`.

    It has the ready-made rubric, to which GOOD_ACT is an answer. With `games=0` it draws on the test split that
    the project has, and with `corpus` on all of that corpus. Other keywords go to `Design`.
    """
    if games and not corpus:
        make_games(project, games)
    outputs = {"zebra-net": one_block_too_many} if outputs is None else outputs
    sampling = Sampling("all" if corpus else "test", count, corpus=corpus, role="builder", turns=turns)
    scenarios = []
    for turn in draw(project, sampling, seed):
        real = read_act(real_text(project, turn))
        texts = {system: spell_act(act(turn, real)) for system, act in outputs.items()}
        scenarios.append(ScenarioEntry.of("builder", turn.game, turn.utterance, texts))
    systems = (System(HUMAN, "corpus"), *(System(system, "upload") for system in outputs))
    design = Design(sampling, systems, **design)
    file = StudyFile(name="Building", seed=seed, evaluators=evaluators, design=design, scenarios=tuple(scenarios))
    study = create_study(project=project, file=file)
    if opened:
        open_study(study=study)
    return study


def copy_study(*, study):
    with making(study.project, study.name) as copy, changing(copy) as change:
        Copy(study.pk).run(change)
    return copy


def take(study, member, on_screen=None):
    """The member's next sheet, or the reason why there is none."""
    return next_sheet(participant=participant_of(study, member.user), on_screen=on_screen)


def judge(sheet, member, answer=lambda shown: GOOD, **fields):
    """`answer` gets each `Shown` in the evaluator's order; `shown.candidates` tells whose it is."""
    shown = Shown.objects.in_bulk(sheet.order)
    defaults = {"key": uuid4().hex, "revision": sheet.revision, "seconds": 30}
    submission = Submission(**defaults | {"answers": [answer(shown[pk]) for pk in sheet.order]} | fields)
    submit(participant=sheet.participant, number=sheet.number, submission=submission, unblinded=member.reviews)
    sheet.refresh_from_db()
    return sheet


def judge_all(study, member, answer=lambda shown: GOOD, **fields):
    """Judge until nothing is left for this member. Returns their sheets."""
    sheets = []
    while isinstance(sheet := take(study, member), Sheet):
        sheets.append(judge(sheet, member, answer, **fields))
    return sheets


def make_study_of(project, corpus, *, count=6, say=lambda turn: f"autre chose {turn.utterance}", **design):
    """An open study of a corpus that the project has, with its ready-made rubric and one uploaded system."""
    sampling = Sampling("all", count, corpus=corpus)
    turns = [replace(turn, text=real_text(project, turn)) for turn in draw(project, sampling, 1)]
    scenarios = tuple(ScenarioEntry(turn.game, turn.utterance, {"zebra-net": say(turn)}) for turn in turns)
    systems = (System(HUMAN, "corpus"), System("zebra-net", "upload"))
    file = StudyFile(name="Pilot", evaluators=2, design=Design(sampling, systems, **design), scenarios=scenarios)
    study = create_study(project=project, file=file)
    open_study(study=study)
    return study
