"""What a manager does about a draft's chat systems."""

from annotator.accounts.models import User
from annotator.errors import UserError
from annotator.predictors import MODELS
from annotator.spelling import caseless
from evaluation.protocol.design import System
from evaluation.studies import drafts
from evaluation.studies.changes import as_draft
from evaluation.studies.chats.exchanges import Outcome, chat_system, skips
from evaluation.studies.generator_jobs import queue_generators
from evaluation.studies.models import Study
from evaluation.studies.ordering import tidy


def save_chat_system(*, study: Study, system: System, editing: str, by: User | None) -> None:
    """`editing` names the system that may be replaced. Raising its limits keeps its outputs."""
    assert system.chat
    MODELS.find("chat", "generator")
    system.chat.require_role(study.design.role)
    systems = study.design.systems
    before = next((each for each in systems if caseless(each.name) == caseless(system.name)), None)
    if before and before != system and not (before.chat and before.name == editing):
        fault = f"The study already has a system called “{system.name}”."
        raise UserError(f"{fault} Choose another name.")
    earlier = before.chat if before and before.name == system.name else None
    if earlier and system.chat.keeps_replies_to(earlier):
        changed = [system if each == before else each for each in systems]
        drafts.change_design(study=study, systems=changed)
    else:
        drafts.add_systems(study=study, systems=[system])
        tidy(study, by)
    queue_generators(study, by, asked_for=system.name)


def ask_again(*, study: Study, name: str, by: User | None) -> int:
    """Ask once more for the scenarios that a system skipped. Returns how many."""
    with as_draft(study):
        count = skips(study, chat_system(study, name)).update(outcome=Outcome.SPENT)
    if count:
        queue_generators(study, by, asked_for=name)
    return count
