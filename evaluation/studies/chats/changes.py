"""What a manager does about a draft's chat systems."""

from annotator.accounts.models import User
from annotator.errors import UserError
from annotator.predictors import MODELS
from evaluation.protocol.design import System
from evaluation.studies import drafts
from evaluation.studies.chats.exchanges import Outcome, skipped_keys, skips
from evaluation.studies.models import Study
from evaluation.studies.tasks import queue_generators


def save_chat_system(*, study: Study, system: System, editing: str, by: User | None) -> None:
    """`editing` names the system that may be replaced. Raising its limits keeps its outputs."""
    assert system.chat
    MODELS.find("chat", "generator")
    systems = study.design.systems
    before = next(
        (each for each in systems if each.name.casefold() == system.name.casefold()), None
    )
    if before and before != system and not (before.chat and before.name == editing):
        fault = f"The study already has a system called “{system.name}”."
        raise UserError(f"{fault} Choose another name.")
    earlier = before.chat if before and before.name == system.name else None
    if earlier and system.chat.keeps_replies_to(earlier):
        changed = [system if each == before else each for each in systems]
        drafts.change_design(study=study, systems=changed)
    else:
        drafts.add_systems(study=study, systems=[system])
    queue_generators(study, by)


def _chat_system(study: Study, name: str) -> System:
    for system in study.design.systems:
        if system.name == name and system.chat:
            return system
    raise UserError(f"The study has no chat system called “{name}”.")


def ask_again(*, study: Study, name: str, by: User | None) -> int:
    """Ask once more for the scenarios that a system skipped. Returns how many."""
    with drafts.editing(study):
        count = skips(study, _chat_system(study, name)).update(outcome=Outcome.SPENT)
    if count:
        queue_generators(study, by)
    return count


def leave_out(*, study: Study, name: str) -> int:
    """Take the scenarios that a system skipped out of the study. Returns how many."""
    system = _chat_system(study, name)
    rows = list(skips(study, system).values_list("pk", flat=True))
    lost = skipped_keys(study, system)
    if len(lost) == study.scenarios.count():
        raise UserError(f"That would leave no scenario. Change the settings of {name} instead.")
    if lost:
        drafts.drop_scenarios(study=study, lost=lost)
        study.exchanges.filter(pk__in=rows).update(outcome=Outcome.LEFT_OUT)
    return len(lost)
