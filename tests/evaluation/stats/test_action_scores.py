"""A Builder's scores, against a second implementation that works on dense grids and uses scikit-learn."""

from random import Random

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.metrics import precision_recall_fscore_support

from annotator.world.acting import Act
from annotator.world.arena import MDC_ARENA
from annotator.world.game import Pick, Place
from evaluation.protocol.setting import MDC_SETTING
from evaluation.stats.actions.cases import TurnCase
from evaluation.stats.actions.comparing import compare_builders
from evaluation.stats.actions.measures import Acts

COLOURS = ("red", "blue", "green")
SIDE = 3  # of the corner of the region in which the random games are played


def case(real, world=None, target="t", **more):
    return TurnCase("g" + target, target, "test", world or {}, real, **more)


def red(*cells):
    return Act(tuple(Place("red", cell) for cell in cells))


def values(acts, cases):
    return {key: cell.value for key, cell in Acts(acts, cases).scores().items()}


def random_moves(random, most):
    cell = lambda: (random.randrange(SIDE), 1 + random.randrange(2), random.randrange(SIDE))  # noqa: E731
    kinds = random.choices((Place, Pick), (3, 1), k=random.randint(1, most))
    return tuple(kind(random.choice(COLOURS), cell()) for kind in kinds)


def on_a_grid(world, moves):
    """The net actions as booleans by (added or removed, colour, x, y, z), and how many moves were impossible."""
    before = np.zeros((len(COLOURS), SIDE, SIDE, SIDE), dtype=bool)
    for (x, y, z), colour in world.items():
        before[COLOURS.index(colour), x, y - 1, z] = True
    after = before.copy()
    impossible = 0
    for move in moves:
        x, y, z = np.subtract(move.cell, (0, 1, 0))
        colour = COLOURS.index(move.colour)
        if isinstance(move, Pick):
            impossible += not after[colour, x, y, z]
            after[:, x, y, z] = False
        elif after[:, x, y, z].any():
            impossible += 1
        else:
            distances = np.abs(np.argwhere(after.any(axis=0)) - (x, y, z)).sum(axis=1)
            impossible += y > 0 and 1 not in distances
            after[colour, x, y, z] = True
    return np.stack([after & ~before, before & ~after]), impossible


def best_fit(made, real):
    wide = np.pad(real, [(0, 0), (0, 0), (SIDE, SIDE), (0, 0), (SIDE, SIDE)])
    return max(
        (np.rot90(made, turn, (2, 4)) & wide[:, :, x : x + SIDE, :, z : z + SIDE]).sum()
        for turn in range(4)
        for x in range(2 * SIDE)
        for z in range(2 * SIDE)
    )


@pytest.mark.parametrize("seed", range(3))
def test_every_score_equals_an_independent_one(seed):
    random = Random(seed)
    cases, acts = [], []
    for number in range(80):
        world = {move.cell: move.colour for move in random_moves(random, 9)} if number % 3 else {}
        real = Act(random_moves(random, 8)) if number % 4 else Act(text=random.choice(("ok", "where?")))
        cases.append(case(real, world, f"t{number % 9}"))
        acts.append(Act(random_moves(random, 8), random.choice(("", "done", "like this?"))))
    runs = [(each, act) for each, act in zip(cases, acts, strict=True) if each.real.moves]
    made = np.array([on_a_grid(each.world, act.moves)[0] for each, act in runs])
    real = np.array([on_a_grid(each.world, each.real.moves)[0] for each, _ in runs])

    def scored(truth, found):
        return [
            100 * n for n in precision_recall_fscore_support(np.ravel(truth), np.ravel(found), average="binary")[:3]
        ]

    total = made.sum() + real.sum()
    fits = [(a & b).sum() if each.world else best_fit(a, b) for (each, _), a, b in zip(runs, made, real, strict=True)]
    impossible = sum(on_a_grid(each.world, act.moves)[1] for each, act in zip(cases, acts, strict=True))
    asked = [act.text.endswith("?") for act in acts]
    asking = scored([each.real.text.endswith("?") for each in cases], asked)
    expected = {
        **dict(zip(("net_precision", "net_recall", "net_f1"), scored(real, made), strict=True)),
        "aligned_f1": 200 * sum(fits) / total,
        "f1_ignoring_colour": scored(real.any(axis=2), made.any(axis=2))[2],
        "f1_ignoring_place": 200 * np.minimum(real.sum(axis=(3, 4, 5)), made.sum(axis=(3, 4, 5))).sum() / total,
        "impossible_moves": 100 * impossible / sum(len(act.moves) for act in acts),
        **dict(zip(("asking_precision", "asking_recall", "asking_f1"), asking, strict=True)),
        "asking_rate": 100 * np.mean(asked),
    }
    assert values(acts, cases) == pytest.approx(expected)
    assert 0 < expected["net_f1"] < expected["aligned_f1"]
    cells = Acts(acts, cases).scores()
    assert all(cell.low < cell.value < cell.high for cell in cells.values())
    assert (cells["net_f1"].n, cells["net_f1"].clusters, cells["asking_precision"].n) == (60, 9, sum(asked))


def test_aligning_turns_and_shifts_but_does_not_mirror_or_lift():
    corner = [(0, 1, 0), (1, 1, 0), (2, 1, 0), (2, 1, 1)]
    turned = red(*((3 - z, y, x - 5) for x, y, z in corner))
    mirrored = red(*((-x, y, z) for x, y, z in corner))
    lifted = red(*((x, y + 1, z) for x, y, z in corner))
    found = [values([act], [case(red(*corner))])["aligned_f1"] for act in (turned, mirrored, lifted)]
    assert found == [100, 75, 0]
    assert values([turned], [case(red(*corner), {(5, 1, 5): "blue"})])["aligned_f1"] == 0
    fixed = replace(MDC_SETTING, arena=replace(MDC_ARENA, movable=False))
    assert values([turned], [case(red(*corner), setting=fixed)])["aligned_f1"] == 0


def test_what_is_undefined_has_a_reason_and_no_number():
    runs = [case(red((0, 1, 0)), target=name) for name in "ab"]
    cells = Acts([Act(text="where?")] * 2, runs).scores()
    assert (cells["net_f1"].value, cells["net_recall"].value, cells["asking_rate"].value) == (0, 0, 100)
    assert {key: cell.reason for key, cell in cells.items() if cell.value is None} == {
        "net_precision": "no net actions",
        "impossible_moves": "no moves",
        **dict.fromkeys(("asking_precision", "asking_recall", "asking_f1"), "every turn is a run of moves"),
    }
    cells = Acts([red((0, 1, 0))], [case(Act(text="which one"))]).scores()
    assert (cells["net_f1"].reason, cells["asking_precision"].reason) == ("no turn is a run of moves", "it never asks")
    assert cells["asking_recall"].value == 0


@pytest.mark.parametrize(
    ("text", "asks"),
    [("here?", True), ("哪里？", True), ("Which one", True), ("do I go on", True), ("done", False), ("will do", False)],
)
def test_words_ask_by_their_form_unless_the_corpus_labels_its_instructions(text, asks):
    assert case(Act()).asks(Act(text=text)) == asks
    assert case(Act(), words_ask=True).asks(Act(text=text))
    assert case(Act(), words_ask=True).asks(Act(red((0, 1, 0)).moves, text)) == asks


def test_the_baselines_stack_a_block_and_always_ask():
    last = Place("blue", (2, 1, 2))
    cases = [
        case(Act((Place("blue", (2, 2, 2)),)), {last.cell: "blue"}, last_placed=last),
        case(red((4, 1, 4))),
        case(Act(text="where?")),
        case(Act(text="ok")),
    ]
    [comparison] = compare_builders({"idle": dict.fromkeys(cases, Act())}, {}, "human")
    idle, stacking, asking, real = comparison.systems
    assert (comparison.runs, comparison.messages, idle.scores["net_f1"].value) == (2, 2, 0)
    assert [stacking.scores[key].value for key in ("net_f1", "aligned_f1")] == [50, 100]
    assert [asking.scores[key].value for key in ("asking_precision", "asking_recall")] == [25, 100]
    assert [real.scores[key].value for key in ("net_f1", "asking_f1")] == [100, 100]
