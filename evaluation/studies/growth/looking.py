"""Remembering that results have been seen, since growing a study after that can bias its tests."""

from django.db.models import Exists, OuterRef

from evaluation.studies.models import Judgment, Study


def note_look(study: Study, *, of_models: bool = False) -> None:
    """For whatever shows or exports how the systems fared. It writes once in a study's life.

    With `of_models`, a model judge's results are shown, which foretell people's.
    """
    if study.looked:
        return
    judged = Exists(Judgment.objects.filter(sheet__participant__study=OuterRef("pk"), skipped=""))
    unmarked = Study.objects.filter(pk=study.pk, looked=False)
    unmarked = unmarked if of_models else unmarked.filter(judged)
    if unmarked.exists():
        study.looked = True
        unmarked.update(looked=True)
