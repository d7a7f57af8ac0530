"""Asking a chat model for a draft's outputs, or for one of them as a trial."""

from collections.abc import Callable
from itertools import chain

import msgspec
from django.db import transaction

from annotator.accounts.models import Project
from annotator.assignments.models import Pool
from annotator.errors import UserError
from annotator.predictors import MODELS, Run
from annotator.progress import Progress, silent
from annotator.wording import counted
from annotator.world.game import Moment
from annotator.world.turns import Player
from evaluation.protocol.chat import CHAT_MODELS, Answer, Chat, ChatGenerator, Settings, Tick
from evaluation.protocol.design import System
from evaluation.studies.changes import as_draft
from evaluation.studies.chats.exchanges import Outcome, record, skipped_keys, tokens_by_system
from evaluation.studies.drafts import store_generated
from evaluation.studies.generating import count_in_words, generating_system
from evaluation.studies.models import Candidate, Study
from evaluation.studies.scenarios import in_chunks
from evaluation.studies.sweeping import lock
from evaluation.studies.tallies import Tallies

Key = tuple[int, int]  # a game's id and an utterance

PAUSED = "Waiting, because the endpoint limits its rate"
FINISHING = "Finishing"  # a job at this stage takes up no further change


class _ChangedError(Exception):
    """The system has other settings now, or the study has other scenarios."""


def chat_generator(project: Project, chat: Settings, role: Player = "architect") -> ChatGenerator:
    generator: ChatGenerator = MODELS.in_use(project.pk, CHAT_MODELS[role]).load(Run(chat))
    return generator


def _save(study: Study, system: System, key: Key | None, answer: Answer) -> None:
    """The tokens are recorded even if the system has been changed or removed meanwhile."""
    assert system.chat
    game, utterance = key or (None, None)
    place = {"game_id": game, "utterance": utterance}
    outcome = Outcome.ANSWERED if answer.text else Outcome.SKIPPED
    with as_draft(study):
        now = {each.name: each.chat for each in study.design.systems}.get(system.name)
        record(study, system.name, system.chat, answer, outcome if key else Outcome.SPENT, **place)
        if key and answer.text and now and now.keeps_replies_to(system.chat):
            made = Candidate(study=study, system=system.name, text=answer.text, **place)
            made.provenance = answer.provenance
            store_generated(study, system.name, [made])


def _has_changed(study: Study, system: System, published: str) -> bool:
    study.refresh_from_db(fields=["design_data", "published"])
    return study.published != published or system not in study.design.systems


def _ask(study: Study, system: System, wanted: set[Key], progress: Progress) -> None:
    """It stops early if the system's settings or the scenarios change."""
    assert system.chat
    published = study.published
    done = skipped = 0

    def report(is_paused: bool) -> None:
        stage = PAUSED if is_paused else f"Asking {system.name}"
        progress(
            f"{stage} ({skipped:,} skipped)" if skipped else stage, done, len(wanted) - skipped
        )
        if _has_changed(study, system, published):
            raise _ChangedError

    def keep(key: Key | None, answer: Answer) -> None:
        nonlocal done, skipped
        _save(study, system, key, answer)
        if key:
            done += bool(answer.text)
            skipped += not answer.text

    rows = Tallies(study).unanswered(system.name).order_by("item__position")
    scenarios = (each for each in chain.from_iterable(in_chunks(rows)) if each.key in wanted)
    moments = ((each.key, each.moment()) for each in scenarios)
    proven = study.outputs_of(system.name).exists()
    generator = chat_generator(study.project, system.chat, study.design.role)
    try:
        generator.answer_all(moments, keep, report, proven=proven)
        report(False)
    except _ChangedError:
        pass
    except UserError:  # for which a change may have been the cure
        if not _has_changed(study, system, published):
            raise


def _wanted(study: Study, name: str) -> set[Key]:
    if Study.objects.get(pk=study.pk).state != Pool.State.DRAFT:
        return set()
    study.refresh_from_db()
    system = generating_system(study, name)
    lacking = Tallies(study).unanswered(name).values_list("item__game", "utterance")
    return set(lacking) - skipped_keys(study, system) if system.chat else set()


@transaction.atomic
def _last_look(study: Study, name: str, progress: Progress) -> set[Key]:
    """Under the lock, a change is either seen here, or finds this job finishing and queues one."""
    lock(study)
    if not (wanted := _wanted(study, name)):
        progress(FINISHING, study.outputs_of(name).count())
    return wanted


def ask_for_study(*, study: Study, name: str, progress: Progress = silent) -> None:
    """Ask for what a system lacks, apart from what it has skipped.

    It follows changes to the draft, since a second job on another worker would pay twice.
    """
    while wanted := _wanted(study, name) or _last_look(study, name, progress):
        _ask(study, generating_system(study, name), wanted, progress)


def outcome_of(study: Study, name: str) -> str:
    said = [count_in_words(study, name)]
    if skipped := len(skipped_keys(study, generating_system(study, name))):
        said.append(f"It skipped {counted(skipped, 'scenario')}, which the Systems step lists.")
    if tokens := tokens_by_system(study).get(name):
        said.append(f"Tokens used: {tokens}.")
    return " ".join(said)


def try_moment(
    project: Project,
    chat: Chat,
    moment: Moment,
    tick: Tick,
    keep: Callable[[bool, Answer], None] | None = None,
    role: Player = "architect",
) -> Answer:
    """One answer. `keep` gets whatever was paid for, even if the trial is cancelled."""
    answers = []

    def take(key: int | None, answer: Answer) -> None:
        answers.append(answer)
        if keep:
            keep(key is not None, answer)

    chat_generator(project, chat, role).answer_all([(0, moment)], take, tick, trial=True)
    return answers[-1]


def try_scenario(
    *, study: Study, name: str, chat: Chat, number: int, key: str, progress: Progress = silent
) -> Answer:
    """Ask for the scenario with this number, from 1. The answer is kept under `key`."""
    if kept := trial_answer(study, key):
        return kept
    scenario = study.scenarios.order_by("item__position")[number - 1 : number].first()
    if scenario is None:
        raise UserError(f"The study has no scenario {number:,}.")

    def keep(is_answer: bool, answer: Answer) -> None:
        record_trial(study, name, chat, answer, key if is_answer else None)

    def report(is_paused: bool) -> None:
        progress(PAUSED if is_paused else f"Asking {chat.model}")

    return try_moment(study.project, chat, scenario.moment(), report, keep, study.design.role)


def record_trial(study: Study, name: str, chat: Settings, answer: Answer, key: str | None) -> None:
    """With no key, only its tokens matter."""
    trial = {"key": key, "answer": msgspec.to_builtins(answer)} if key else None
    record(study, name, chat, answer, Outcome.TRIAL, trial=trial)


def trial_answer(study: Study, key: str) -> Answer | None:
    found = study.exchanges.filter(outcome=Outcome.TRIAL, trial__key=key).first()
    return msgspec.convert(found.trial["answer"], Answer) if found and found.trial else None
