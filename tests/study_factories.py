"""Making studies and judgments for tests, through the functions that the pages call."""

from uuid import uuid4

from msgspec.structs import replace

from evaluation.protocol.design import HUMAN, Design, Sampling, ScenarioEntry, StudyFile, System
from evaluation.studies.contents import create_study
from evaluation.studies.drawing import draw, real_text
from evaluation.studies.judging import Submission, submit
from evaluation.studies.models import Sheet, Shown
from evaluation.studies.opening import open_study
from evaluation.studies.participants import participant_of
from evaluation.studies.serving import next_sheet
from tests.factories import make_games

GOOD = {"acts": ["Instruct B"], "correctness": "Full"}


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
