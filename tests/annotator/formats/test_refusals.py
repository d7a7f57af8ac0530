"""One bad document does not block a corpus, but a damaged file does."""

import json
import re

import pytest
from django.core.management import CommandError

from annotator.errors import InputError
from annotator.formats.dialogue_json import read_dialogues
from annotator.formats.exporting import Selection
from annotator.formats.files import walk
from annotator.formats.gathering import gather
from annotator.formats.material import Material
from annotator.formats.writing import Options
from tests.annotator.formats.samples import INPUTS, convert
from tests.corpus_files import MDC, TRANSCRIPT, archive, dialogue, dialogues, log, save, state

EDUS = [("ann", "any wood"), ("bo", "not yet")]
SOUND = [dialogue(name, EDUS, [(0, 1, "Question-answer_pair")]) for name in ("a", "b", "c")]
CYCLE = dialogue("b", EDUS, [(0, 1, "Comment"), (1, 0, "Comment")])


def written(to):
    return dict(Selection({"x": read_dialogues(dialogues(*SOUND), "x")}, Options()).export(to).files)


def changed(files, name, old, new):
    assert old in files[name]
    return files | {name: files[name].replace(old, new)}


def read(tmp_path, files, **options):
    return gather(walk(save(tmp_path / "in", files), "in"), into=Material(**options))


def names(material):
    return [each.id for _, each in material.dialogues]


def with_second(entry):
    return {"d.json": dialogues(SOUND[0], entry, SOUND[2])}


GLOZZ, DISRPT = written("glozz"), written("disrpt")
FAULTS = {
    "cycle": (with_second(CYCLE), "in/d.json, dialogue b: the links form a cycle through units 1 → 0 → 1."),
    "no unit": (with_second(dialogue("b", EDUS, [(0, 2, "R")])), "dialogue b, relation 0: there is no unit 2."),
    "no text": (with_second({"id": "b", "edus": [{"speaker": "A"}]}), "dialogue b, at $[1].edus[0]: Object missing"),
    "stale hash": (changed(GLOZZ, "b.ac", b"wood", b"clay"), "in/b.aa, dialogue b: its corpusHashcode does not fit"),
    "no .ac": ({name: data for name, data in GLOZZ.items() if name != "b.ac"}, "its text, b.ac, is missing."),
    "no term": (changed(GLOZZ, "b.aa", b'term id="blocktalk_2', b'term id="gone'), "there is no annotation gone."),
    "range": (changed(DISRPT, "x.rels", b"b\t1-2", b"b\t2-2"), "dialogue b, line 3: tokens 2-2 are not whole units"),
    "no range": (changed(DISRPT, "x.rels", b"b\t1-2", b"b\tall"), "dialogue b, line 3: unit1_toks must be a range"),
}


@pytest.mark.parametrize(("files", "message"), FAULTS.values(), ids=FAULTS)
def test_the_sound_documents_are_taken_unless_it_is_all_or_nothing(tmp_path, files, message):
    material = read(tmp_path, files)
    [refusal] = material.refused
    assert (names(material), refusal.document) == (["a", "c"], "dialogue b")
    assert message in str(refusal)
    with pytest.raises(InputError, match=re.escape(message)):
        read(tmp_path, files, strict=True)


def test_convert_lists_the_cycle_and_strict_writes_nothing(tmp_path):
    source, out = INPUTS / "9-one-cycle/corpus.json", tmp_path / "out.json"
    cause = "dialogue loop-2: the links form a cycle through units 1 → 2 → 1."
    for options in (["--strict"], ["--dialogue", "loop-2"]):
        with pytest.raises(CommandError, match=cause):
            convert(source, *options, "-o", out)
    assert not out.exists()
    assert f"Refused 1 document, and took the rest:\n  {source}, {cause}" in convert(source, "-o", out)
    assert json.loads(out.read_bytes()) == json.loads((INPUTS / "gold.json").read_bytes())


def test_a_refused_repeat_of_an_id_keeps_its_number(tmp_path):
    material = read(tmp_path, {"d.json": dialogues(SOUND[1], CYCLE, SOUND[1])})
    assert (names(material), material.refused[0].document) == (["b", "b#3"], "dialogue b#2")


def test_a_bad_log_target_or_game_of_a_transcript_is_refused_alone(tmp_path):
    files = {
        "bad.json": log(state([], [("pink", 0, 1, 0)])),
        "C8.xml": b'<DrawBlock type="cwc_red_rn" x="1" y="1" z="100"/>',
        "more-dialogue-with-actions.txt": b"game-1\n<A> a\nwrapped\n<A> b\ngame-2\n<A> c\n",
    }
    material = read(tmp_path, MDC | files)
    assert [each.where for each in material.refused] == [
        "target C8, block 1",
        "game bad, state 0",
        "game game-1, line 3",
    ]
    assert (len(material.logs), list(material.targets), list(material.transcripts)) == (1, ["C7"], ["game-2"])


def test_a_log_that_is_whole_but_lacks_a_field_is_refused_alone(tmp_path):
    bad = json.dumps({"WorldStates": [{"ChatHistory": []}]}).encode()
    material = read(tmp_path, MDC | {"bad.json": bad})
    assert ([each.where for each in material.refused], len(material.logs)) == (["game bad, at $.WorldStates[0]"], 1)
    with pytest.raises(InputError, match="the JSON is cut off"):
        read(tmp_path, MDC | {"bad.json": bad[:-2]})


def test_an_archive_that_ends_within_a_file_is_called_cut_off(tmp_path):
    long = dialogues(*(dialogue(str(number**3), EDUS, []) for number in range(3000)))
    packed = archive({"d.json": long}, ".tar.gz")
    with pytest.raises(InputError, match=r"d\.json: it cannot be read, since its archive is cut off\."):
        read(tmp_path, {"c.tar.gz": packed[: len(packed) * 3 // 4]})


@pytest.mark.parametrize("labelled", [1, 2])
def test_the_units_layer_of_stacs_layout_is_refused_as_another_layer(tmp_path, labelled):
    bare = re.sub(rb"(?s)<relation .*</relation>", b"", GLOZZ["a.aa"])
    files = {
        "game/unannotated/a.ac": GLOZZ["a.ac"],
        "game/discourse/GOLD/a.aa": GLOZZ["a.aa"],
        "game/units/GOLD/a.aa": bare.replace(b">Segment<", b">Offer<", labelled),
    }
    material = read(tmp_path, files)
    [refusal] = material.refused
    assert (refusal.file, refusal.cause[:38]) == ("in/game/units/GOLD/a.aa", "it is another layer than the discourse")
    assert [len(each.graph.links) for _, each in material.dialogues] == [1]
    assert gather(walk(tmp_path / "in/game/discourse")).dialogues == material.dialogues


def test_annodis_calls_its_segments_ude(tmp_path):
    [(_, found)] = read(tmp_path, {"a.ac": GLOZZ["a.ac"], "a.aa": GLOZZ["a.aa"].replace(b"Segment", b"UDE")}).dialogues
    assert ([unit.text for unit in found.graph.units], len(found.graph.links)) == (["any wood", "not yet"], 1)


def test_a_folder_with_a_file_for_each_dialogue_is_a_corpus_too(tmp_path):
    files = {"a.json": dialogues(SOUND[0]), "b.json": dialogues(CYCLE)}
    assert names(read(tmp_path, files)) == ["a"]
    with pytest.raises(InputError, match="form a cycle"):
        gather(file for name in files for file in walk(tmp_path / "in" / name))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (GLOZZ | {"b.aa": GLOZZ["b.aa"][:-30]}, "the XML is damaged or cut off"),
        ({"d.json": dialogues(*SOUND)[:-9]}, "the JSON is cut off"),
        (DISRPT | {"x.rels": DISRPT["x.rels"][:-50]}, "line 4: it lacks"),
        (DISRPT | {"x.tok": DISRPT["x.tok"].partition(b"# newdoc_id = c")[0]}, "x.tok has no document c"),
        (DISRPT | {"x.tok": DISRPT["x.tok"].strip().rpartition(b"\n")[0]}, "it is cut off"),
        ({"dialogue-with-actions.txt": TRANSCRIPT + b"game-2\n[Builder puts do"}, "line 8: '[Builder puts do'"),
        (GLOZZ | {"d.json": dialogues(CYCLE, CYCLE)}, "There are faults in 1 other document too."),
        ({"z.json": log(state([], [("pink", 0, 1, 0)]))}, "z.json, game z, state 0: unknown block type"),
        ({"z.json": log(state(["<A> a"]), state(["<A> b"]))}, "state 1: its ChatHistory does not continue"),
        (MDC | {"d.json": dialogues(CYCLE)}, "form a cycle"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_or_one_with_nothing_sound_is_an_error(tmp_path, files, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(tmp_path, files)
