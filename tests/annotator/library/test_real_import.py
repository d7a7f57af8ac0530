import json

from django.db.models import Count, Sum
from msgspec.structs import astuple

from annotator.accounts.access import url
from annotator.library.importing import import_files, store_material
from annotator.library.selectors import corpus_stats
from tests.corpora import corpus_path, mdc
from tests.corpus_files import trimmed
from tests.corpus_snapshots import contents
from tests.factories import client_for, make_project

BY_SPLIT = {
    "train": (281, 6559, 2680, 11712, 4718),
    "val": (101, 2254, 971, 4437, 1837),
    "test": (36, 827, 311, 1344, 535),
    "none": (28, 171, 129, 149, 64),
}


def test_the_real_corpora_give_their_published_counts_in_either_order_and_export_as_they_came(project, manager):
    """One test, since each import takes seconds."""
    msdc = [(corpus_path("msdc"), "msdc")]
    store_material(project=project, material=mdc())
    report = import_files(project=project, files=msdc)
    assert astuple(corpus_stats(project)) == (446, 157, 9811, 4091, 17642, 7154, 439, 23682, 28511)
    assert [gap.partition(":")[0] for gap in report.gaps] == ["C7-B12-A26, unit 6"]
    sums = [Sum(f"current__{name}") for name in ("architect_messages", "builder_messages", "places", "picks")]
    for split, counts in BY_SPLIT.items():
        assert tuple(project.games.of_split(split).aggregate(Count("pk"), *sums).values()) == counts

    for name in ("TRAIN_307_bert.json", "VAL_100_bert.json", "DEV_32_bert.json"):
        exported = client_for(manager).get(url("api-export-graphs", project), {"label": name, "to": "json-codes"})
        assert trimmed(json.loads(exported.getvalue())) == trimmed(json.loads(corpus_path(f"msdc/{name}").read_bytes()))
        assert exported["Blocktalk-Left-Out"] == "[]"

    reverse = make_project()
    import_files(project=reverse, files=msdc)
    assert store_material(project=reverse, material=mdc()).gaps == report.gaps
    assert contents(reverse) == contents(project)
