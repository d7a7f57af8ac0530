"""DISRPT's files as its editions write them."""

import json
import re

import pytest
from django.core.management import call_command

from annotator.sdrt.moves import read_moves, spell_moves
from tests.annotator.formats.samples import INPUTS, convert
from tests.corpora import corpus_path
from tests.corpus_files import dialogue, dialogues, save

MOVES = INPUTS / "1-split-minus/moves.rels"
TOKENS = MOVES.with_suffix(".tok").read_text()


def converted(tmp_path, source):
    said = convert(source, "-o", tmp_path / "out.json")
    return json.loads((tmp_path / "out.json").read_bytes()), said


def columns(path, *wanted):
    return [[line.split("\t")[n] for n in wanted] for line in path.read_text(encoding="utf-8").splitlines()[1:]]


def test_moves_whose_minus_stands_apart_are_those_of_the_gold(tmp_path, capsys):
    [found], said = converted(tmp_path, MOVES)
    assert found["edus"][1] == {"speaker": "Builder", "text": "place green -4 1 0, place green -4 1 -1"}
    assert "in 1 action unit, a minus that stands apart was joined to its number." in said
    assert "types were read from orig_label, and not from label." in said
    assert "speech to Unknown." in said
    call_command("score_graphs", INPUTS / "gold.json", tmp_path / "out.json", "--json")
    scores = json.loads(capsys.readouterr().out)
    assert (scores["link"]["f1"], scores["typed"]["f1"]) == (1, 1)


@pytest.mark.parametrize(
    "text",
    [
        "place red - 4 1 0 , pick blue 2 1 - 1 ,",
        "Place red − 4 1 0; pick blue 2 1 –1",
        "place red -4 1 0\npick blue 2 1 -1",
        "place red -4 , 1 , 0,pick blue 2, 1, -1",
        "1rc1p , 0bk1u",
    ],
)
def test_moves_are_read_however_they_are_tokenised(text):
    assert spell_moves(read_moves(text)) == "place red -4 1 0, pick blue 2 1 -1"


@pytest.mark.parametrize(
    "text", ["place red 1 - 2", "place red 1-2-3", "place red 1 2 3 4", "place red 1 2 3?", "1rc1px"]
)
def test_speech_is_not_taken_for_moves(text):
    assert read_moves(text) == []


def test_what_nearly_spells_moves_is_pointed_out(tmp_path):
    save(tmp_path, {"d.json": dialogues(dialogue("d", [("Builder", "place red ( 1 , 2 , 3 )")]))})
    assert (
        "unit 0: “place red ( 1 , 2 , 3 )” looks like the Builder’s moves"
        in converted(tmp_path, tmp_path / "d.json")[1]
    )


def test_tokens_count_by_position(tmp_path):
    [found], said = converted(tmp_path, INPUTS / "14-token-numbers/units.tok")
    assert [edu["text"] for edu in found["edus"]] == ["sure thing"]
    assert "line 2: token 1 has the number 3, so tokens were counted by their position." in said


@pytest.mark.parametrize("renumber", [lambda n: n - 1, lambda n: 2 * n, lambda n: n % 7 + 1])
def test_ranges_count_by_position_too(tmp_path, renumber):
    tokens = re.sub(r"(?m)^\d+", lambda number: str(renumber(int(number[0]))), TOKENS)
    save(tmp_path, {"x.tok": tokens.encode(), "x.rels": MOVES.read_bytes()})
    assert converted(tmp_path, tmp_path / "x.rels")[0] == converted(tmp_path, MOVES)[0]


def treebank():
    """A sentence for each unit, with comments, a multi-word token and an empty node."""
    lines, blank = ["# newdoc id = game-1"], "\t_" * 8
    for word, mark in (line.split("\t")[1::8] for line in TOKENS.splitlines()[1:] if line):
        if mark == "Seg=B-seg":
            lines += ["", "# sent_id = s", '# text = a, "b', f"1-2\tboth{blank}", f"0.1\tnone{blank}"]
            number = 0
        number += 1
        lines.append(f"{number}\t{word}\t{word}\tX\t_\t_\t0\troot\t_\tSpaceAfter=No|{mark}")
    return "\n".join(lines).encode()


@pytest.mark.parametrize("given", ["x.rels", "x.conllu", ""])
@pytest.mark.parametrize("with_tok", [False, True])
def test_a_conllu_file_stands_for_the_tok_file(tmp_path, given, with_tok):
    files = {"x.conllu": treebank(), "x.rels": MOVES.read_bytes()} | ({"x.tok": TOKENS.encode()} if with_tok else {})
    found, said = converted(tmp_path, save(tmp_path / "in", files) / given)
    assert found == converted(tmp_path, MOVES)[0]
    assert "by their position" not in said
    assert with_tok or "of 7 multi-word tokens, only the single words are kept." in said


def test_masked_text_gets_a_warning(tmp_path):
    masked = re.sub(r"(?m)^(\d+\t)([^\t]+)", lambda token: token[1] + "_" * len(token[2]), TOKENS)
    save(tmp_path, {"x.tok": (TOKENS + masked.replace("game-1", "game-2")).encode()})
    assert "the text of 1 document is masked by underscores" in converted(tmp_path, tmp_path / "x.tok")[1]
    assert "is masked" not in converted(tmp_path, MOVES)[1]


def test_the_shared_labels_of_2025(tmp_path):
    shared = {
        "query": "Acknowledgement Clarification_question Q-Elab Question-answer_pair Confirmation_question",
        "temporal": "Narration Sequence",
        "contrast": "Contrast Correction",
        "conjunction": "Continuation Parallel",
        "causal": "Result",
        "condition": "Conditional",
        "frame": "Background",
    } | {name.lower(): name for name in ("Alternation", "Comment", "Elaboration", "Explanation", "Aside")}
    labels = [[name, label] for label, names in shared.items() for name in names.split()]
    save(tmp_path, {"d.json": dialogues(dialogue("d", [("A", "a"), ("B", "b")], [(0, 1, name) for name, _ in labels]))})
    said = convert(tmp_path / "d.json", "--to", "disrpt-2025", "-o", tmp_path / "x.rels")
    assert columns(tmp_path / "x.rels", 13, 14) == labels
    assert re.findall("official shared label for (.*), which is written as (.*) ", said) == [
        ("Confirmation_question", "query"),
        ("Aside", "aside"),
    ]


def test_files_that_return_to_a_document_keep_their_order_one_after_the_other(tmp_path):
    header, *rows = MOVES.read_text().splitlines()
    for name in "ab":
        mixed = [row.replace("game-1", f"{name}{n}") for row in rows[::-1] for n in (2, 1)]
        tokens = "".join(TOKENS.replace("game-1", f"{name}{n}") for n in (1, 2))
        save(tmp_path / "in", {f"{name}.rels": "\n".join([header, *mixed]).encode(), f"{name}.tok": tokens.encode()})
    convert(tmp_path / "in", "--to", "disrpt-2025", "-o", tmp_path / "x.rels")
    given = [row for name in "ab" for row in columns(tmp_path / f"in/{name}.rels", 0, 13)]
    assert columns(tmp_path / "x.rels", 0, 13) == given


def test_stacs_dev_file_comes_back_row_by_row_from_an_import(project, tmp_path):
    rels = corpus_path("other-corpora/eng.sdrt.stac_dev.rels")
    call_command("import_corpus", rels)
    call_command("export", "graphs", "--to", "disrpt", "-o", tmp_path / "x.rels")
    kept = (0, 1, 2, 3, 4, 11, 12, 13, 14)
    assert columns(tmp_path / "x.rels", *kept) == columns(rels, *kept)


@pytest.mark.parametrize("blank", ["_", ""])
def test_a_row_with_no_label_of_its_own_takes_the_shared_one(tmp_path, blank):
    rels = MOVES.read_text().replace("\tResult\t", f"\t{blank}\t")
    [found], said = converted(tmp_path, save(tmp_path, {"m.rels": rels.encode()}) / "m.rels")
    assert [link["type"] for link in found["relations"][:2]] == ["causal", "Acknowledgement"]
    assert "in 2 rows, the type was read from label, since orig_label is blank." in said


def test_a_treebank_that_marks_no_units_is_pointed_out(tmp_path):
    plain = re.sub("Seg=.*", "_", TOKENS).encode()
    [found], said = converted(tmp_path, save(tmp_path, {"m.conllu": plain}) / "m.conllu")
    assert len(found["edus"]) == 1
    assert "no token has Seg=B-seg in 1 document, so each of those was read as one unit." in said
