import pytest

from tests.factories import make_member
from tests.study_factories import judge_all, make_study


@pytest.fixture
def judged(project):
    """Four scenarios. All call the real utterance Full, and each of three evaluators calls the other something else."""
    study = make_study(project, count=4, games=4, name="Größe 模型")
    for name, label in (("zoë", "Full"), ("bob", "Partial"), ("cyd", "None")):

        def answer(shown, label=label):
            real = shown.candidates.filter(system="human").exists()
            return {"acts": ["Instruct B"], "correctness": "Full" if real else label}

        judge_all(study, make_member(project, "evaluator", name), answer)
    return study
