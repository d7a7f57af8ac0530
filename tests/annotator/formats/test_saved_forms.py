"""Every reader, on every form in which people save its files, gives what the clean file gives."""

import csv
import io
import json
import re
from dataclasses import dataclass, field

import msgspec
import pytest

from annotator.errors import InputError
from annotator.formats.dialogue_json import has_coded_moves, read_dialogues
from annotator.formats.exporting import Selection
from annotator.formats.files import walk
from annotator.formats.gathering import gather
from annotator.formats.material import Material
from annotator.formats.writing import Options
from annotator.sdrt.relations import RelationNames
from annotator.world.game import Message
from evaluation.protocol.design import StudyFile
from evaluation.protocol.outputs import Turns, match_rows
from evaluation.protocol.sampling import Turn
from evaluation.protocol.study_file import read_study_file
from evaluation.stats.rater_table import measure_table
from tests.annotator.formats.samples import OUTPUTS, RATINGS, STUDY
from tests.corpus_files import CHAT, DIALOGUE, GAME, MDC, TRANSCRIPT, dialogue, dialogues, log, save, state

TURNS = Turns([Turn(GAME, n, n, "C7", "early", "move", "") for n in range(4)], {GAME: DIALOGUE})
EDUS = [("Architect", 'a " café " there'), ("Builder", "place red 0 1 0"), ("Architect", "yes")]
LINKS = [(0, 1, "Result"), (1, 2, "Question-answer_pair")]
GRAPHS = dialogues(dialogue(DIALOGUE, EDUS, LINKS))


def as_json(value):
    return json.dumps(json.loads(value) if isinstance(value, bytes) else value, indent=1, ensure_ascii=False)


def separated(rows, separator=","):
    csv.writer(out := io.StringIO(), delimiter=separator, lineterminator="\n").writerows(rows)
    return out.getvalue()


def written(to):
    files = Selection({"x": read_dialogues(GRAPHS, "x")}, Options()).export(to).files
    return {name: data.decode() for name, data in files.items() if not name.endswith(".aam")}


def one_file(read):
    return lambda path: read(path.read_bytes(), path.name)


def imported(part):
    return lambda path: part(gather(walk(path)))


def outputs(data, name):
    matched = match_rows(data, name, TURNS)
    return {system.lower(): {t.utterance: x for t, x in texts.items()} for system, texts in matched.outputs.items()}


def agreement(data, name):
    found = measure_table(data, name).criteria
    return {criterion.lower(): (each.alpha, each.items, len(each.labels)) for criterion, each in found.items()}


def graph(found):
    [each] = found
    links = [(int(link.source[1:]), int(link.target[1:]), link.type) for link in each.graph.links]
    return each.id, [(unit.speaker, unit.text) for unit in each.graph.units], links


def imported_graph(material):
    return graph(each for _, each in material.dialogues)


def events(games):
    return {name: [(e.speaker, e.text) if isinstance(e, Message) else e.cell for e in es] for name, es in games.items()}


@dataclass
class Sample:
    files: dict[str, str]  # a reader of one file is given the first
    read: object
    expected: object
    respelt: dict[str, str]  # as someone else might type them
    rows: dict[str, list] = field(default_factory=dict)  # of the files that a spreadsheet opens
    takes_title: bool = True


def table(rows, *more):
    return Sample({"t.csv": separated(rows)}, *more, rows={"t.csv": rows})


GAME_EVENTS = [("Builder", "all set"), ("Architect", "two reds, side by side"), (0, 1, 0), (1, 1, 0)]
ROLES = {"Architect": "architect ", "Builder": "BUILDER"}
KEYS = {'"edus"': '" EDUs"', '"relations"': '"Relations"', '"text"': '"Text "', '"x"': '"X"', DIALOGUE: "c7-b1-a2"}
TYPES = {"Result": " RESULT", "Question-answer_pair": "question answer pair"}
DISRPT = written("disrpt")
SAMPLES = {
    "outputs": table(
        OUTPUTS,
        one_file(outputs),
        {"zoë 2": {0: 'a "red" one, café; there', 3: "None"}},
        {"game": " Game ID", "text": "TEXT ", GAME: f" {GAME.lower()}", "3,Zoë 2": "3,ZOE\u0308  2"},
    ),
    "scenario list": table(
        [row[:2] for row in OUTPUTS],
        one_file(lambda data, name: {turn.utterance for turn in match_rows(data, name, TURNS).turns}),
        {0, 3},
        {"utterance": "Utterance_Index", GAME: DIALOGUE.lower()},
    ),
    "judgments": table(
        RATINGS,
        one_file(agreement),
        {"correctness": (1, 2, 2), "natural": (1, 2, 2)},
        {
            "rater": "Rater ",
            "bob,correctness,None": "bob,CORRECTNESS, none",
            "bob,correctness,N/A": "bob,correctness,n / a",
        },
    ),
    "study file": Sample(
        {"s.json": as_json(STUDY)},
        one_file(lambda data, name: read_study_file(data, name, ["planner"])),
        msgspec.convert(STUDY, StudyFile),
        {
            '"claim_minutes"': '"Claim Minutes"',
            '"design"': '" DESIGN"',
            '"outside_order"': '"outsideOrder"',
            '"val"': '"Val "',
            '"scale"': '"Scale"',
            '"human"': '"Human"',
            '"planner"': '" Planner"',
            '"option": "Fully right"': '"Option": "fully  RIGHT"',
            '"criterion": "c': '"criterion": "C',
            '"correctness": "Fully right"': '"Correctness": "fully_right"',
            '"how_natural": 3': '"How natural": 3',
            '"Our model": ': '"our-model": ',
            '"label": "2"': '"label": 2',
            '"label": "3"': '"label": " 3.0"',
            '"label": "N/A"': '"label": " N/A "',
            '  "None"': '  "none"',
        },
        takes_title=False,
    ),
    "dialogue JSON to score or parse": Sample(
        {"d.json": as_json(GRAPHS)},
        one_file(lambda data, name: (graph(read_dialogues(data, name)), has_coded_moves(data, name))),
        ((DIALOGUE, EDUS, LINKS), False),
        KEYS | ROLES | TYPES,
        takes_title=False,
    ),
    "dialogue JSON": Sample(
        {"d.json": as_json(GRAPHS)},
        imported(imported_graph),
        (DIALOGUE, EDUS, LINKS),
        {'"relations"': '"Relations"'},  # alone, since a file may have no links, and so would read without them
        takes_title=False,
    ),
    "log": Sample(
        {f"{GAME}.json": as_json(log(state(CHAT[:2]), state(CHAT[:2], [("red", 0, 1, 0), ("red", 1, 1, 0)])))},
        imported(lambda material: events(material.logs)),
        {GAME: GAME_EVENTS},
        {"WorldStates": "world_states", "ChatHistory": "chat history", '"X"': '"x"', "_red_": "_RED_", "<A": " <a"},
        takes_title=False,
    ),
    "transcript": Sample(
        {"chat.txt": TRANSCRIPT.decode().replace("splendid", "café")},
        imported(lambda material: events(material.transcripts)),
        {GAME: [*GAME_EVENTS, ("Architect", "café")]},
        ROLES | {GAME: GAME.lower(), "all set": "all set \t", "X:": "x : ", " red block": "  Red block"},
    ),
    "target": Sample(
        {"c7.xml": MDC["data/gold-configurations/C7.xml"].decode()},
        imported(lambda material: material.targets),
        {"C7": {(0, 1, 0): "red", (1, 1, 0): "red"}},
        {'<DrawBlock type="cwcmod:cwc_red': '<drawblock TYPE=" CWC_Red', ' x="': ' X = " '},
    ),
    "splits": Sample(
        {"splits.json": as_json(MDC["data/logs/splits.json"])},
        imported(lambda material: material.splits),
        {"C7": "val"},
        {"val": "VAL ", "C7": " c7"},
        takes_title=False,
    ),
    "keywords": Sample(
        {"colors.txt": "red 12\ncafé 3\n"},
        imported(lambda material: material.lexicons),
        {"colours": ["red", "café"]},
        {"red": "Colours\nword count\n Red "},
        rows={"colors.txt": [["red", 12], ["café", 3]]},
    ),
    "GLOZZ": Sample(
        written("glozz"),
        imported(imported_graph),
        (DIALOGUE, EDUS, LINKS),
        TYPES | {">Segment<": "> segment <", '"Speaker">A': '"speaker">a', ">System<": ">SYSTEM<", "<term ": "<Term "},
    ),
    "DISRPT": Sample(
        DISRPT,
        imported(imported_graph),
        (DIALOGUE, [("Unknown", EDUS[0][1]), EDUS[1], ("Unknown", "yes")], LINKS),
        {
            "unit1_toks": "Unit1 Toks",
            "1>2": " 1 > 2",
            "result": "Result ",
            "Seg=B-seg": "seg=B-Seg",
            "newdoc": "NewDoc",
        },
        rows={
            "x.rels": [line.split("\t") for line in DISRPT["x.rels"].splitlines()],
            "x.tok": [(line.split("\t") + [""] * 9)[:10] for line in DISRPT["x.tok"].splitlines()],
        },
    ),
}


def each_file(change):
    """GLOZZ's offsets count into its text, so that file keeps its characters."""
    return lambda sample: {name: text if name.endswith(".ac") else change(text) for name, text in sample.files.items()}


def encoded(encoding, line_end="\n"):
    return lambda sample: {name: text.replace("\n", line_end).encode(encoding) for name, text in sample.files.items()}


def saved_with(separator, change=list):
    return lambda sample: (
        sample.rows and {name: separated(change(rows), separator) for name, rows in sample.rows.items()}
    )


def respelt(sample):
    assert all(old in "".join(sample.files.values()) for old in sample.respelt)
    pattern = "|".join(map(re.escape, sample.respelt))
    return each_file(lambda text: re.sub(pattern, lambda found: sample.respelt[found[0]], text))(sample)


def reordered(sample):
    if tables := {name: rows for name, rows in sample.rows.items() if name.endswith((".csv", ".rels"))}:
        return sample.files | {n: separated([row[::-1] for row in rows], "\t") for n, rows in tables.items()}
    if not sample.takes_title:
        return each_file(lambda text: as_json(json.loads(text, object_pairs_hook=lambda kv: dict(kv[::-1]))))(sample)
    return None


_WHOLE = re.compile(
    r'(?m)(?:^|(?<=,)|(?<=\t)(?![0-9]+\t_)|(?<=": )|(?<=[XYZ]:)|(?<=[xyz]="))[0-9]+(?=[,\t\n"\]]| [YZ]:)'
)
FORMS = {
    "clean": lambda sample: sample.files,
    "byte-order mark": encoded("utf-8-sig"),
    "UTF-16": encoded("utf-16", "\r\n"),
    "Windows-1252": encoded("cp1252", "\r\n"),
    "semicolons": saved_with(";"),
    "tabs": saved_with("\t"),
    "commas": saved_with(","),
    "title": lambda sample: sample.takes_title and each_file(lambda text: f'The "pilot, of May\n\n{text}')(sample),
    "empty lines": each_file(lambda text: "\n" * 40 + text.replace("\n", "\n \n")),
    "empty rows": saved_with(";", lambda rows: [each for row in rows for each in ([""] * len(row), row)]),
    "stripped": lambda sample: {name: text.rstrip() for name, text in sample.files.items()},
    "padded": lambda sample: {name: f"{text} \n\n" for name, text in sample.files.items()},
    "case and spacing": respelt,
    "order": reordered,
    "3.0": each_file(lambda text: _WHOLE.sub(r"\g<0>.0", text)),
}
CASES = {
    f"{kind}: {form}": (sample, files)
    for kind, sample in SAMPLES.items()
    for form, change in FORMS.items()
    if (files := change(sample)) and (form == "clean" or files != sample.files)
}


def as_bytes(files):
    return {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}


@pytest.mark.parametrize(("sample", "files"), CASES.values(), ids=CASES)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, sample, files):
    assert sample.read(save(tmp_path, as_bytes(files)) / next(iter(files))) == sample.expected


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz"])
@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_a_file_reads_the_same_from_an_archive_with_a_top_folder_and_clutter(tmp_path, sample, name):
    files = {f"top/{file}": data for file, data in as_bytes(sample.files).items()}
    clutter = {f"__MACOSX/top/._{file}": b"\0\5" for file in sample.files} | {"top/Thumbs.db": b"", ".DS_Store": b""}
    assert sample.read(save(tmp_path / name, clutter | files)) == sample.expected


@pytest.mark.parametrize(
    ("kind", "files", "message"),
    [
        ("outputs", {"a.csv": "", "b.csv": ""}, "a.zip: it holds several files, such as a.csv and b.csv."),
        ("outputs", {"t.csv": f"game,utterance\n\n{GAME},1.000"}, "line 3: utterance '1.000' could be 1 or 1000."),
        ("study file", {"s": '{"Name": "a", "NAME": "b"}'}, "at $: two keys, such as 'NAME', both mean 'name'."),
        ("study file", {"s": '{"name": "a", "Seed": 3.5}'}, "at $.seed: Expected `int`, got `float`."),
        ("study file", {"s": '{"name": "a", "Sede": 3}'}, "unknown field `Sede`."),
        ("study file", {"s": '{"name": "a", "scenarios": [{"outputs": {"a": "", " a": ""}}]}'}, "both mean 'a'."),
        ("transcript", {"t.txt": "Architect: hi\n<Builder> hi\n"}, "line 1: 'Architect: hi' is not a game's name"),
        ("keywords", {"colors.txt": "red 1\nlight blue 2\n"}, "line 2: 'light blue 2' is not one word"),
    ],
)
def test_what_is_ambiguous_is_named_with_its_place(tmp_path, kind, files, message):
    with pytest.raises(InputError, match=re.escape(message)):
        SAMPLES[kind].read(save(tmp_path / "a.zip", as_bytes(files)))


def test_a_relation_type_takes_the_projects_spelling_or_else_its_first(tmp_path):
    types = ["self repair", "Question answer pair", "Side-Note", "side note", "a-b", "ab"]
    entry = dialogue("d", [("A", "a")] * 7, [(n, n + 1, kind) for n, kind in enumerate(types)])
    into = Material(relation_names=RelationNames(["Self_repair", "QAP", "ab", "a-b"]))
    *_, links = imported_graph(gather(walk(save(tmp_path, {"d.json": dialogues(entry)})), into=into))
    assert [kind for *_, kind in links] == ["Self_repair", "QAP", "Side-Note", "Side-Note", "a-b", "ab"]
