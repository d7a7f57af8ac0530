"""Promotion warns of weights that score worse, whichever release stored their comparison."""

import msgspec
import pytest
from django.core.files.base import ContentFile

from annotator.accounts.access import url
from evaluation.reports.discourse.keyed import read_comparison
from parser_worker.models import Comparison, TrainedWeights
from tests.factories import client_for
from tests.releases.surface import RELEASES, recorded


def stored_in_0_1_0(old, new):
    report = recorded(RELEASES[0], "stored")["comparison"]["report"]
    for row, typed_f1 in zip(report["tables"][0]["rows"], (old, new), strict=False):
        row["typed_f1"] = typed_f1
    return msgspec.json.encode(report).decode()


def stored_typed(old, new):
    return msgspec.json.encode(read_comparison(stored_in_0_1_0(old, new))).decode()


@pytest.mark.parametrize("stored", [stored_in_0_1_0, stored_typed])
@pytest.mark.parametrize(("new", "worse"), [(0.25, True), (0.5, False), (0.75, False)])
def test_worse_weights_are_promoted_only_after_a_question(manager, stored, new, worse):
    project, browser = manager.project, client_for(manager)
    comparison = Comparison.objects.create(project=project, title="t", data=stored(0.5, new))
    weights = TrainedWeights.objects.create(
        project=project,
        model="bilstm",
        card={},
        file=ContentFile(b"x", "w.onnx"),
        comparison=comparison,
    )
    page = browser.get(url("comparison", project, comparison.pk)).text
    assert ("scores worse than the old weights" in page) == worse
    assert f"{new:.3f} (" in browser.get(url("models", project)).text
    browser.post(url("weights", project, weights.pk), {"promote": ""})
    assert TrainedWeights.objects.get().in_use
