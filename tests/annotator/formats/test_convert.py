"""The `convert` command, on the real corpora and on small files. None of this has a database."""

import json
import subprocess
import sys
import zipfile
from collections import Counter

import pytest
from django.core.management import CommandError

from annotator.formats.files import walk
from annotator.formats.glozz.text import hashcode
from tests.annotator.formats.samples import convert
from tests.corpora import corpus_path
from tests.corpus_files import DIALOGUE, MSDC, TRANSCRIPT, dialogue, dialogues, save, trimmed
from tests.server import ROOT


@pytest.fixture
def as_json(tmp_path):
    def run(*paths, to="json"):
        convert(*paths, "--to", to, "-o", tmp_path / "result.json")
        return json.loads((tmp_path / "result.json").read_bytes())

    return run


@pytest.fixture
def small(tmp_path):
    return save(tmp_path / "in", MSDC) / "DEV_bert.json"


def real_json(name):
    return json.loads(corpus_path(name).read_bytes())


def links_by_kind(entry):
    """Links between the n-th speech or action unit and the m-th."""
    seen, names = Counter(), []
    for edu in entry["edus"]:
        is_action = edu["text"].split()[0] in ("place", "pick") and edu["text"].split()[-1].lstrip("-").isdigit()
        is_action = is_action and edu["speaker"] == "Builder"
        seen[is_action] += 1
        names.append((is_action, seen[is_action]))
    return seen, sorted((names[link["x"]], names[link["y"]], link["type"]) for link in entry["relations"])


def test_the_glozz_games_give_exactly_the_links_of_dev_32(as_json):
    converted = {entry["id"]: links_by_kind(entry) for entry in as_json(corpus_path("msdc-glozz.tar.gz"))}
    assert converted == {e["id"]: links_by_kind(e) for e in real_json("msdc/reformat/DEV_32_bert_reformat.json")}
    assert sum(len(links) for _, links in converted.values()) == 2232


def test_our_hashcode_is_that_of_the_real_files():
    files = {file.path.name: file.read() for file in walk(corpus_path("msdc-glozz.tar.gz"))}
    texts = {name: data for name, data in files.items() if name.endswith(".ac")}
    assert sum(f'"{hashcode(data)}"'.encode() in files[f"{name[:-1]}a"] for name, data in texts.items()) == 32


def test_the_two_move_spellings_convert_into_each_other(as_json):
    codes, words = "msdc/DEV_32_bert.json", "msdc/reformat/DEV_32_bert_reformat.json"
    assert as_json(corpus_path(codes)) == real_json(words)
    assert trimmed(as_json(corpus_path(words), to="json-codes")) == trimmed(real_json(codes))


def test_stac_keeps_its_repeated_ids_and_molweni_gets_the_full_name_of_qap(as_json):
    assert as_json(corpus_path("other-corpora/stac-test.json")) == real_json("other-corpora/stac-test.json")
    molweni = as_json(corpus_path("other-corpora/molweni-dev.json"))
    types = Counter(link["type"] for entry in molweni for link in entry["relations"])
    assert (len(molweni), types.total(), types["Question-answer_pair"], types["QAP"]) == (500, 3880, 786, 0)


def test_the_real_disrpt_files_come_back_row_by_row_with_their_ranges_directions_and_labels(tmp_path):
    def columns(path, *wanted):
        rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
        return [[row[index] for index in wanted] for row in rows if len(row) == 15 or row[0].isdigit()]

    rels = corpus_path("other-corpora/eng.sdrt.stac_dev.rels")
    convert(rels, "--to", "disrpt", "-o", tmp_path / "out.rels")
    assert columns(tmp_path / "out.rels", 0, 1, 2, 3, 4, 11, 12, 13, 14) == columns(rels, 0, 1, 2, 3, 4, 11, 12, 13, 14)
    assert columns(tmp_path / "out.tok", 0, 1, 9) == columns(rels.with_suffix(".tok"), 0, 1, 9)


def test_stac_in_glozz_has_speakers_and_complex_units_which_json_says_it_flattens(tmp_path):
    said = convert(corpus_path("other-corpora/s1-league2-game1_02.aa"), "-o", tmp_path / "out.json")
    [entry] = json.loads((tmp_path / "out.json").read_bytes())
    assert (len(entry["edus"]), len(entry["relations"]), len({edu["speaker"] for edu in entry["edus"]})) == (26, 24, 3)
    assert {"x": 18, "y": 20, "type": "Question-answer_pair"} in entry["relations"]
    assert "Left out: complex units, whose links go to their head unit (2)." in said
    assert "relations that repeat another (1)" in said


def test_a_glozz_text_is_found_in_a_sibling_folder_and_after_being_saved_again(tmp_path, small, as_json):
    convert(small, "--to", "glozz", "-o", tmp_path / "aa")
    text = tmp_path / "aa" / f"{DIALOGUE}.ac"
    save(tmp_path, {f"ac/{text.name}": (text.read_text() + "\r\n").encode("utf-16"), f"ab/{text.name}": b"another"})
    text.unlink()
    assert as_json(tmp_path / "aa") == as_json(text.with_suffix(".aa")) == as_json(small)


def test_glozz_counts_an_emoji_as_two_positions(tmp_path):
    save(tmp_path, {"d.json": dialogues(dialogue("d", [("A", "👍")]))})
    convert(tmp_path / "d.json", "--to", "glozz", "-o", tmp_path / "out.aa")
    assert (tmp_path / "out.ac").read_text(encoding="utf-8") == " 0 : A : 👍 "
    assert '"9"/></start><end><singlePosition index="11"/>' in (tmp_path / "out.aa").read_text()


@pytest.mark.parametrize(
    ("to", "ending", "old", "new", "message"),
    [
        ("glozz", ".ac", "two", "three", r"x\.aa, dialogue x: its corpusHashcode does not fit .*x\.ac"),
        ("glozz", ".ac", None, None, r"x\.aa, dialogue x: its text, x\.ac, is missing"),
        ("glozz", ".aa", "</annotations>", "", r"x\.aa, line \d+: the XML is damaged or cut off"),
        ("glozz", ".aa", '<term id="blocktalk_4"', '<term id="gone"', r"relation blocktalk_14: .* no annotation gone"),
        ("glozz", ".aa", 'index="22"', 'index="9999"', r"unit blocktalk_2: 15 to 9999 is not within the text"),
        ("glozz", ".aa", '<term id="blocktalk_4"', '<term id="blocktalk_13"', "form a cycle through units"),
        ("glozz", ".aa", 'unit id="blocktalk_8"/', 'schema id="blocktalk_11"/', "blocktalk_11: it contains itself"),
        ("disrpt", ".rels", "1>2", "1=2", r"x\.rels, dialogue .*, line 2: dir must be 1>2 or 1<2"),
        ("disrpt", ".rels", "\t3-5\t", "\t3-4\t", r"x\.rels, dialogue .*, line 2: tokens 3-4 are not whole units"),
        ("disrpt", ".rels", "\tnone", "", r"x\.rels, line 2: it lacks 1 of the header's columns"),
        ("disrpt", ".tok", "\n2\t", "\ntwo\t", r"x\.tok, line 3: a token starts with its number"),
        ("disrpt", ".tok", DIALOGUE, "other", rf"x\.rels, line 2: x\.tok has no document {DIALOGUE}"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, small, to, ending, old, new, message):
    main = tmp_path / "bad" / ("x.aa" if to == "glozz" else "x.rels")
    convert(small, "--to", to, "-o", main)
    damaged = main.with_suffix(ending)
    if old:
        damaged.write_text(damaged.read_text().replace(old, new, 1))
    else:
        damaged.unlink()
    with pytest.raises(CommandError, match=message):
        convert(main, "-o", tmp_path / "out.json")
    assert not (tmp_path / "out.json").exists()


def test_rels_alone_gives_the_linked_units_and_says_so_and_tok_alone_gives_units(tmp_path, small, as_json):
    convert(small, "--to", "disrpt", "-o", tmp_path / "x.rels")
    tok = (tmp_path / "x.tok").rename(tmp_path / "y.tok")
    said = convert(tmp_path / "x.rels", "-o", tmp_path / "out.json")
    assert "Left out: x.rels: stretches of text with no link, which only x.tok holds (1)." in said
    sizes = [(len(entry["edus"]), len(entry["relations"])) for entry in as_json(tmp_path / "x.rels") + as_json(tok)]
    assert sizes == [(4, 3), (5, 0)]


def test_rels_can_be_quoted_and_link_several_units_at_once(tmp_path, small):
    rels = tmp_path / "x.rels"
    convert(small, "--to", "disrpt", "-o", rels)
    rows = [line.split("\t") for line in rels.read_text().splitlines()]
    rows[2][1] = "3-5,6-8"
    rels.write_text("\r\n".join("\t".join(f'"{cell}"' for cell in row) for row in rows))
    assert "complex units, whose links go to their head unit (1)" in convert(rels, "-o", tmp_path / "out.json")


def test_a_transcript_converts_to_one_unit_a_message(tmp_path, as_json):
    [entry] = as_json(save(tmp_path, {"chat.txt": TRANSCRIPT}) / "chat.txt")
    assert (entry["id"], entry["relations"]) == (DIALOGUE, [])
    assert [edu["text"] for edu in entry["edus"]][1:3] == ["two reds, side by side", "place red 0 1 0, place red 1 1 0"]


def test_a_zip_says_what_was_left_out(tmp_path, small):
    convert(small, "--to", "disrpt", "-o", tmp_path / "out.zip")
    with zipfile.ZipFile(tmp_path / "out.zip") as zipped:
        assert zipped.read("LEFT-OUT.txt") == b"Left out: the speakers of units (4).\n"


def test_an_excerpt_keeps_its_numbers_and_says_which_links_it_cuts(tmp_path, small):
    said = convert(small, "--to", "svg", "--units", 2, 3, "-o", tmp_path / "figure.svg")
    figure = (tmp_path / "figure.svg").read_text(encoding="utf-8")
    assert [text in figure for text in (">2<", ">Result<", "side by side", "splendid")] == [True, True, True, False]
    assert "links with one end outside the excerpt (2)" in said
    with pytest.raises(CommandError, match="whose units are 0 to 4"):
        convert(small, "--units", 2, 9, "-o", tmp_path / "out.json")


def test_several_dialogues_do_not_overwrite_one_file(tmp_path):
    save(tmp_path, {"d.json": dialogues(*(dialogue(name, [("A", name)]) for name in ("x", "X", "x")))})
    with pytest.raises(CommandError, match="Name a folder or a "):
        convert(tmp_path / "d.json", "--to", "glozz", "-o", tmp_path / "out.aa")
    convert(tmp_path / "d.json", "--to", "glozz", "-o", tmp_path / "out")
    assert len({path.name.lower() for path in (tmp_path / "out").glob("*.aa")}) == 3


@pytest.mark.parametrize("trim", [bytes.strip, bytes.lstrip, bytes.rstrip, lambda text: text.strip() + b"\n"])
def test_a_glozz_text_that_was_trimmed_gives_the_same_units(tmp_path, small, as_json, trim):
    convert(small, "--to", "GLOZZ", "-o", tmp_path / "glozz")
    (text := tmp_path / "glozz" / f"{DIALOGUE}.ac").write_bytes(trim(text.read_bytes()))
    assert as_json(tmp_path / "glozz") == as_json(small)


def test_the_real_glozz_texts_survive_trimming(tmp_path, as_json):
    files = {file.path.name: file.read() for file in walk(corpus_path("msdc-glozz.tar.gz"))}
    trimmed_files = {name: data.strip() if name.endswith(".ac") else data for name, data in files.items()}
    assert trimmed_files != files
    assert as_json(save(tmp_path / "trimmed", trimmed_files)) == as_json(save(tmp_path / "whole", files))


def test_the_manuals_format_needs_one_registration(tmp_path, small, as_json):
    """In a process of its own, since the readers are listed at import."""
    script = """if True:
        import sys
        from pathlib import Path
        from annotator.formats import registry
        from docs.examples.units_format import FORMAT
        registry.READABLE.append(FORMAT)
        registry.WRITERS.update(FORMAT.writers)
        from annotator.formats.converting import convert
        source, units, back = map(Path, sys.argv[1:])
        units.write_bytes(b"".join(convert([source], "units")[0].packed()[0]))
        back.write_bytes(b"".join(convert([units], "json")[0].packed()[0]))
    """
    subprocess.run([sys.executable, "-c", script, small, tmp_path / "x.units", tmp_path / "back"], check=True, cwd=ROOT)
    assert json.loads((tmp_path / "back").read_bytes()) == [as_json(small)[0] | {"relations": []}]
