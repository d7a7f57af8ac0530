import csv
import io
import json
from base64 import b64decode

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from msgspec.structs import replace

from annotator.sdrt.moves import spell_moves
from annotator.world.acting import Act
from annotator.world.game import Place
from annotator.world.outline import UNSAID, outline_of
from annotator.world.turns import builder_turns, real_act
from evaluation.protocol.judges import JudgeRecord
from evaluation.protocol.turn_fields import turn_fields
from evaluation.reports.metrics.action_scoring import score_study
from evaluation.reports.metrics.figures import UtteranceMetrics
from evaluation.reports.metrics.stored import METRICS
from evaluation.reports.metrics.tables import tracking_tables
from evaluation.reports.review import load_inputs
from evaluation.stats.coded import Coded
from evaluation.stats.metric_tracking import correlate, generated_items
from evaluation.studies.participants import exclude
from parser_worker.site.demo import load_demo
from tests.factories import client_for, make_chat_games, make_cube_games, make_games, make_member
from tests.study_factories import GOOD_ACT, judge_all, make_builder_study, make_study, one_block_too_many

PAGE, API = "/p/main/studies/metrics/", "/api/v1/projects/main/metrics/"


def rows_of(games, kinds=("run",), act=lambda real: real, system="ours"):
    rows = []
    for game in games:
        events = game.version.events
        for turn, index in builder_turns(events).items():
            if turn.kind in kinds and outline_of(events)[index] != UNSAID:
                made = act(real_act(events, index))
                output = {"moves": spell_moves(made.moves), "text": made.text}
                rows.append({"game": game.name, turn.kind: turn.number, "system": system, **output})
    return rows


def lines(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()


def scores_of(found):
    return {key: cell["value"] for key, cell in found["comparisons"][0]["systems"][0]["scores"].items()}


@pytest.fixture
def games(project):
    return make_games(project, 3, "val")


@pytest.fixture
def score(tmp_path, capsys):
    def run(rows, command="score_actions", as_json=True):
        (tmp_path / "out.jsonl").write_bytes(lines(rows))
        call_command(command, tmp_path / "out.jsonl", json=as_json)
        printed = capsys.readouterr().out
        return json.loads(printed) if as_json else printed

    return run


def test_the_real_builder_gets_full_marks_and_asking_needs_its_messages(games, score):
    both = score(rows_of(games, ("run", "message")))
    assert {scores_of(both)[key] for key in ("net_f1", "aligned_f1", "asking_precision", "asking_recall")} == {100}
    kinds = [each["kind"] for each in both["comparisons"][0]["systems"]]
    assert (both["role"], kinds) == ("builder", ["system", "baseline", "baseline", "real"])

    rows = rows_of(games)
    runs = score(rows[1:])
    assert (scores_of(runs)["net_f1"], scores_of(runs)["asking_recall"]) == (100, None)
    assert "generate --messages" in runs["notes"][0]
    assert f"ours is scored on {len(rows) - 1} of the {len(rows)} runs of moves in val." in runs["notes"]
    printed = score(rows, as_json=False)
    assert f"{len(rows)} runs from 3 games of 3 targets" in printed
    assert printed.count("one more on top (baseline)") == 3
    assert "every turn is a run of moves" in printed


def test_doing_nothing_is_scored_and_impossible_moves_are_named(games, score):
    assert scores_of(score(rows_of(games, act=lambda real: Act())))["net_f1"] == 0
    rows = rows_of(games, act=lambda real: Act((Place("red", (9, 1, 9)), Place("red", (5, 9, 5)))))
    found = score(rows)
    assert scores_of(found)["impossible_moves"] == 100
    n = len(rows)
    assert f"ours has {2 * n} impossible moves: {n} outside the region and {n} in the air." in found["notes"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"run": 999}, "Line 2: .* has no run of moves 999"),
        ({"moves": "place red 1 2"}, "Line 2: .*place red 1 2"),
        ({"moves": "place red 5 1 5"}, "Line 2 repeats line 1.* The outputs differ"),
    ],
)
def test_a_row_that_cannot_be_scored_refuses_the_file(games, score, change, cause):
    first = rows_of(games)[0]
    with pytest.raises(CommandError, match=cause):
        score([first, first | change])


def test_the_page_its_downloads_and_the_api_give_the_commands_figures(manager, games, score):
    rows = rows_of(games, ("run", "message"), lambda real: Act(real.moves[:1], real.text), "<b>ours</b>")
    expected = score(rows)
    api, page = (
        client_for(manager).post(address, {"file": SimpleUploadedFile("out.jsonl", lines(rows)), "role": "builder"})
        for address in (API, PAGE)
    )
    files = {ending: b64decode(link.partition(",")[2]) for ending, _, link in page.context["downloads"]}
    assert api.json() == json.loads(files["json"]) == expected
    f1 = scores_of(expected)["net_f1"]
    figures = csv.DictReader(io.StringIO(files["csv"].decode("utf-8-sig")))
    assert 0 < next(float(row["value"]) for row in figures if row["metric"] == "net_f1") == f1 < 100
    assert f">{f1:.1f}<" in page.text
    assert "&lt;b&gt;ours&lt;/b&gt;</th>" in page.text


def test_a_file_of_the_other_role_is_refused_with_advice(manager, games, score):
    moves = rows_of(games)
    as_text = [{"game": row["game"], "utterance": row["run"], "text": row["moves"]} for row in moves]
    words = [{"game": games[0].name, "utterance": 0, "text": "put a red block down"}]
    client = client_for(manager)
    for rows, given, right in ((moves, "", "builder"), (as_text, "", "builder"), (words, "builder", "architect")):
        wrong, other = ("score_actions", "score_utterances")[:: 1 if given else -1]
        with pytest.raises(CommandError, match=f"score it with {other}"):
            score(rows, wrong)
        api, page = (
            client.post(address, {"file": SimpleUploadedFile("out.jsonl", lines(rows)), "role": given})
            for address in (API, PAGE)
        )
        assert (api.status_code, page.status_code) == (400, 400)
        assert f"`role` set to `{right}`" in api.text
        assert f'<option value="{right}" selected>' in page.text
    unknown = client.post(API, {"file": SimpleUploadedFile("out.jsonl", lines(moves)), "role": "judge"})
    assert (unknown.status_code, "must be `architect` or `builder`" in unknown.text) == (400, True)


def test_the_demo_is_scored_as_such_and_an_empty_project_says_what_to_do(project, score):
    with pytest.raises(CommandError, match="Import a corpus first"):
        score([{"game": "B9-A9-C9-1", "run": 0, "moves": "place red 0 1 0"}])
    load_demo(project=project)
    found = score(rows_of(project.games.all()[:1]))
    assert (found["demo"], found["comparisons"][0]["systems"][-1]["system"]) == (True, "demo-script")


def test_other_corpora_follow_their_own_world_or_have_only_asking(project, score):
    cubes = score(rows_of(make_cube_games(project)))
    assert (scores_of(cubes)["net_f1"], scores_of(cubes)["impossible_moves"]) == (100, 0)
    assert any(note.startswith("Aligned F1 equals net-action F1") for note in cubes["notes"])
    rows = rows_of(make_chat_games(project), ("message",), lambda real: Act(text="Pardon ?"))
    chat = scores_of(score(rows))
    assert (chat["net_f1"], chat["asking_precision"], chat["asking_recall"]) == (None, pytest.approx(200 / 3), 100)
    assert "Net actions" not in score(rows, as_json=False)


def test_a_study_says_how_often_people_accept_what_f1_rejects(project, manager):
    outputs = {
        "copy": lambda turn, real: real,
        "extra": one_block_too_many,
        "corner": lambda turn, real: Act((Place("blue", (-5, 1, 5)),)),
        "asker": lambda turn, real: Act(text="where?"),
    }
    study = make_builder_study(project, count=8, evaluators=2, outputs=outputs)
    address = f"/p/main/studies/{study.pk}/metrics/"
    assert "This appears once a system's candidates" in client_for(manager).get(address).text

    def accepting(*systems):
        return lambda shown: GOOD_ACT | ({} if shown.candidates.filter(system__in=systems) else {"follows": "Not"})

    judge_all(study, make_member(project, "evaluator"), accepting("copy", "extra"))
    judge_all(study, make_member(project, "evaluator"), accepting("copy"))
    found = client_for(manager).get(f"/api/v1/projects/main/studies/{study.pk}/metrics/").json()
    study.refresh_from_db()
    assert study.looked
    follows = found["acceptance"][0]
    assert follows["outcome"] == "Follows the instruction: % Fully"
    assert {key: (cell["value"], cell["n"]) for key, cell in follows["shares"].items()} == {
        "rejected": (25, 16),
        "nothing_shared": (0, 8),
        "partly_shared": (50, 8),
        "matched": (100, 8),
        "idle": (0, 8),
    }
    assert found["tracking"][0]["correlations"]["net_f1"]["value"] > 0.8

    stamp = METRICS.stamp(project, study=study.pk)
    record = load_inputs(study).record
    liking = {"copy": 3, "extra": 2, "corner": 1, "asker": 1}
    rows = [
        {"game": each.game, **turn_fields("builder", each.utterance), "system": system, "Reward": reward}
        for each in record.scenarios
        for system, reward in liking.items()
    ]
    upload = {"file": SimpleUploadedFile("reward.jsonl", lines(rows))}
    client_for(manager).post(f"/api/v1/projects/main/studies/{study.pk}/judges/file/", upload)
    assert METRICS.stamp(project, study=study.pk) != stamp
    *built_in, uploaded = score_study(study).tracking[0].correlations.items()
    assert (uploaded[0].startswith("uploaded:"), uploaded[1].value, uploaded[1].n) == (True, pytest.approx(1), 32)
    assert len(built_in) == 7

    exclude(participant=study.participants.get(number=2), reason="A pilot")
    metrics = score_study(study)
    both = (metrics.acceptance, metrics.acceptance_with_excluded)
    assert [each[0].shares["rejected"].value for each in both] == [50, 25]
    assert "People&#x27;s answers by F1, with the excluded evaluators" in client_for(manager).get(address).text


@pytest.mark.parametrize("scale", [1, 1e-9, 1e200])
def test_an_uploaded_metric_is_tracked_beside_the_built_in_ones_whatever_its_scale(project, scale):
    study = make_study(project, count=9, evaluators=1)
    judge_all(study, make_member(project, "evaluator"))
    inputs = load_inputs(study)
    items = [item for item in inputs.record.items if "zebra-net" in item.originals]
    full = [number % 2 for number in range(len(items))]
    accepted = {item.id for item, is_full in zip(items, full, strict=True) if is_full}
    sheets = [
        replace(sheet, answers=[{"correctness": "Full" if item in accepted else "None"} for item in sheet.order])
        for sheet in inputs.record.judgments
    ]
    scores = {item.id: number**2 * scale for number, item in enumerate(items) if number}
    judges = [JudgeRecord("comet", "metric", scores=scores), JudgeRecord("a chat model", "chat")]
    coded = Coded(replace(inputs, record=replace(inputs.record, judgments=sheets), judges=judges))
    trackings = correlate(coded, list(generated_items(coded)), {})
    [table] = tracking_tables(UtteranceMetrics(False, [], [], trackings))
    [row] = table.rows
    expected = np.corrcoef(np.arange(1, 9) ** 2, full[1:])[0, 1]
    assert (row.labels, row.cells[0].value, row.cells[0].n) == (["comet (uploaded)"], pytest.approx(expected), 8)
