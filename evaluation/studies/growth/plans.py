"""What a manager asks to add, and the waves that a study has had."""

from typing import Annotated

import msgspec
from django.db import transaction
from django.utils import timezone
from msgspec import Meta, Struct
from msgspec.structs import replace

from annotator.assignments.models import Pool
from annotator.assignments.slots import lock_pool
from annotator.errors import ConflictError, UserError
from evaluation.protocol.design import MAX_EVALUATORS, MAX_SCENARIOS, System
from evaluation.protocol.waves import Wave
from evaluation.studies.models import Study


class Plan(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Either so many `scenarios`, or a system that is to be judged `beside` an old one."""

    scenarios: Annotated[int, Meta(ge=0, le=MAX_SCENARIOS)] = 0
    later_only: bool = False  # in games that are in use, draw only after their last scenario
    beside: str = ""
    system: System | None = None  # it can also be chosen, or uploaded, afterwards

    def __post_init__(self) -> None:
        if bool(self.scenarios) == bool(self.beside) or (self.system and not self.beside):
            raise ValueError("Give either `scenarios`, or `beside` and perhaps `system`")


def plan_of(addition: Study) -> Plan:
    return msgspec.convert(addition.wave_data, Plan)


def pending_addition(study: Study) -> Study | None:
    """The draft in which its next wave is being gathered."""
    return Study.objects.filter(extends=study).first()


def require_opened(study: Study) -> None:
    if study.state == Pool.State.DRAFT:
        raise ConflictError("This study is still a draft. Change it in its set-up.")


def first_systems(study: Study) -> list[str]:
    """Those that it opened with, one of which a new system is judged beside."""
    added = {wave.system for wave in study.design.waves}
    return [system.name for system in study.design.systems if system.name not in added]


def hold(study: Study) -> None:
    """Within a transaction: lock it, and reread all that a wave rests on."""
    lock_pool(study)
    study.refresh_from_db(fields=["design_data", "looked"])
    require_opened(study)


def record_wave(study: Study, wave: Wave, *systems: System) -> None:
    """After `hold`."""
    design = study.design
    waves = (*design.waves, replace(wave, looked=study.looked))
    study.design = replace(design, waves=waves, systems=(*design.systems, *systems))
    study.save(update_fields=["design_data", "overlap"])


@transaction.atomic
def set_evaluators(*, study: Study, evaluators: int) -> int:
    """Returns how many it adds. It takes the new total, so that asking twice adds them once."""
    hold(study)
    added = evaluators - study.overlap
    if added < 0:
        raise UserError(f"Each scenario has {study.overlap} evaluators, and a study can only grow.")
    if evaluators > MAX_EVALUATORS:
        raise UserError(f"A scenario can have at most {MAX_EVALUATORS} evaluators.")
    if added:
        study.overlap = evaluators
        study.items.filter(offered=True, full=True).update(full=False)
        record_wave(study, Wave(timezone.now(), evaluators=added))
    return added
