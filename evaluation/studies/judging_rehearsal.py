"""Sheets whose answers are not stored: the practice round's, and those of a manager's preview."""

import random
import sys
from collections.abc import Sequence

from msgspec.structs import asdict

from annotator.world.scene import Scene
from evaluation.protocol.design import Design
from evaluation.protocol.practice import practice_scene, practice_texts
from evaluation.studies.judging_sheets import acts_of, earlier_than
from evaluation.studies.models import Study
from evaluation.studies.scenarios import in_chunks
from evaluation.studies.showing import texts_of

PREVIEWED = 5  # scenarios


def _sheet(
    texts: Sequence[str], scene: Scene, whole: Scene | None, design: Design
) -> dict[str, object]:
    """As the API's `SheetView` shows it. There is no sheet to ask for, so `whole` comes along."""
    earlier = earlier_than(scene, whole.events) if whole else None
    return {
        "scene": scene,
        "candidates": texts,
        "acts": acts_of(texts, scene, design),
        "earlier": asdict(earlier) | {"scene": whole} if earlier else None,
    }


def practice_sheets(study: Study) -> list[dict[str, object]]:
    design = study.design
    setting = study.setting
    sheets = []
    for each in design.practice:
        scene = practice_scene(each, design.context, setting, show_target=design.show_target)
        whole = None
        if design.earlier_context:
            whole = practice_scene(each, sys.maxsize, setting, show_target=design.show_target)
        texts = practice_texts(each, design, setting)
        # A candidate's text as it was written may hold slips that are not shown.
        expected = [{"answers": c.answers, "feedback": c.feedback} for c in each.candidates]
        sheets.append(_sheet(texts, scene, whole, design) | {"expected": expected})
    return sheets


def previewed_sheets(study: Study) -> list[dict[str, object]]:
    design = study.design
    scenarios = next(in_chunks(study.scenarios.order_by("item__position")[:PREVIEWED]), [])
    rng = random.Random(study.seed)
    sheets = []
    for scenario, texts in zip(scenarios, texts_of(study, scenarios), strict=True):
        if not (shown := list(texts.sources)):
            continue
        dealt = rng.sample(shown, len(shown))
        whole = scenario.scene(design, whole=True) if design.earlier_context else None
        sheets.append(_sheet(dealt, scenario.scene(design), whole, design))
    return sheets
