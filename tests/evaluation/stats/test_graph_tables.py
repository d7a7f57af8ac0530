from statistics import fmean

from annotator.sdrt.graph import Graph, Group, Link, Unit
from evaluation.stats.graph_tables import band, take_census
from tests.corpora import msdc


def test_the_training_files_give_the_paper_s_train_and_val_column():
    census = take_census(dialogue.graph for part in ("TRAIN_307", "VAL_100") for dialogue in msdc(part))
    assert len(census.units) == 407
    assert (min(census.turns), max(census.turns), round(fmean(census.turns), 1)) == (6, 105, 31.6)
    assert (min(census.units), max(census.units), round(fmean(census.units), 1)) == (8, 186, 53.6)
    assert census.speech_units + census.action_units == 17_135 + 4_687
    # The released files differ a little from the paper: see docs/reference/campaigns.md.
    assert (census.action_units, census.moves, census.links, census.multi_parent_units) == (
        4_686,
        20_874,
        26_279,
        4_789,
    )
    assert max(census.forward["Narration"]) == 63
    assert set(census.backward) == {"Comment", "Conditional"}


def test_groups_backward_links_and_double_links_are_counted():
    speech = [Unit(f"u{n}", n, "Architect", "words") for n in range(2)]
    action = Unit("u2", 2, "Builder", "place red 0 1 0, pick red 0 1 0", moves=(2, 3))
    links = [("g", "u2", "Result"), ("g", "u2", "Sequence"), ("u1", "u0", "Comment")]
    graph = Graph((*speech, action), tuple(Link(*link, "drawn") for link in links), (Group("g", ("u1", "u0")),))
    census = take_census([graph])
    assert (census.turns, census.moves, census.groups, census.multi_parent_units) == ([2], 2, 1, 1)
    assert (census.forward, census.backward) == ({"Result": [2], "Sequence": [2]}, {"Comment": [1]})
    assert census.kinds["Result"] == {"speech-action": 1}
    assert +census.into_multi_parent == {"Result": 1, "Sequence": 1}
    assert [band(distance) for distance in (0, -1, 10, 11, 63)] == ["1", "1", "10", ">10", ">10"]
