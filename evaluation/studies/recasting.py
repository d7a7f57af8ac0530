"""What becomes of a draft's design when its scenarios go from one role to the other."""

from msgspec.structs import replace

from annotator.errors import UserError
from annotator.notes import note
from annotator.wording import series
from evaluation.protocol.design import Design, Sampling
from evaluation.protocol.setting import Setting
from evaluation.protocol.stock import has_ready_practice, ready_practice, stock_rubrics


def recast(design: Design, sampling: Sampling, setting: Setting) -> Design:
    """With this sampling. It refuses to lose outputs that cannot be had again for nothing."""
    old, new = design.role, sampling.role
    if old == new:
        return replace(design, sampling=sampling)
    was = getattr(setting.roles, old)
    if own := [each.name for each in design.systems if each.source in ("upload", "chat")]:
        raise UserError(
            f"The outputs of {series(own)} stand in for the {was}, and would be lost. "
            "Remove them in the Systems step first, or start a new study."
        )
    if models := [each.name for each in design.systems if each.source == "generator"]:
        note(f"The models that play the {was} have been removed: {series(models)}.")
    kinds = {rubric: kind for kind, rubric in stock_rubrics(setting, old).items()}
    rubric = design.rubric
    if rubric in kinds:
        rubric = stock_rubrics(setting, new)[kinds[rubric]]
    written = {"rubric": design.rubric not in kinds, "instructions": bool(design.instructions)}
    for part in (part for part, is_own in written.items() if is_own):
        note(f"You wrote the {part} for a study of the {was}. Check that nothing needs to change.")
    if design.practice and not has_ready_practice(design, setting):
        note(f"Your practice round was about the {was}, so the ready-made one has taken its place.")
    systems = tuple(each for each in design.systems if each.source == "corpus")
    design = replace(design, sampling=sampling, systems=systems, rubric=rubric)
    return replace(design, practice=ready_practice(design, setting) if design.practice else ())
