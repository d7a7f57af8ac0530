"""Whatever is done to a good file, its reader takes it or refuses it with a message.

BLOCKTALK_FUZZ=100 makes a hundred times as many cases, at random.
"""

import io
import json
import os
import re
from contextlib import suppress
from pathlib import PurePosixPath

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.errors import UserError
from annotator.formats.dialogue_json import read_dialogues
from annotator.formats.exporting import Selection
from annotator.formats.files import File, walk
from annotator.formats.gathering import gather
from annotator.formats.registry import READABLE, WRITERS
from annotator.formats.writing import Options
from annotator.sdrt.relations import default_relations
from evaluation.protocol.outputs import Turns, match_rows
from evaluation.protocol.sampling import Turn
from evaluation.protocol.study_file import read_study_file
from evaluation.stats.rater_table import measure_table
from tests.annotator.formats.samples import STUDY
from tests.chat_files import CHATS, own_file, own_game
from tests.corpus_files import MDC, MSDC, archive
from tests.iglu_files import IGLU

TIMES = int(os.environ.get("BLOCKTALK_FUZZ", "0"))
ODD = [b"", b"-1", b"0", b"9" * 30, b"1e999", b"NaN", b"null", b"[]", b"{}", b'""', b"true", b"\\ud800", b"\xff", b"\0"]
ODD += [b"\n", b"\t", b",", b'"', b"<", b"&", b" ", "²٣🙂".encode(), b"9" * 5000]
OUTPUTS = [["game", "utterance", "system", "text"], ["g", 0, "ours", "a, b"], ["g", 1, "ours", "c"]]


def exported(to):
    dialogues = read_dialogues(MSDC["DEV_bert.json"], "seed")
    files = Selection({"seed": dialogues}, Options(relations=default_relations())).export(to).files
    return {name: b"".join(files.pieces(name)) for name in files}


def workbook():
    book = openpyxl.Workbook()
    for row in OUTPUTS:
        book.active.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def read_material(files, folder):
    """What is read must also be fit to write."""
    material = gather(File(PurePosixPath(name), lambda data=data: data, True) for name, data in files.items())
    for to in WRITERS:
        Selection({"out": [each for _, each in material.dialogues]}, Options(relations=default_relations())).export(to)


def read_archive(files, folder):
    [(name, data)] = files.items()
    (folder / name).write_bytes(data)
    gather(walk(folder / name))


def read_outputs(files, folder):
    match_rows(
        *files.values(), "file", Turns([Turn("g", n, n, "C1", "early", "moves", "") for n in (0, 1)], {"g": "g"})
    )


SEEDS = {
    **{PurePosixPath(name).name: (read_material, {name: data}) for name, data in (MDC | MSDC).items()},
    "iglu": (read_material, IGLU),
    **{name: (read_material, {name: data}) for name, data in CHATS.items()},
    "own games": (read_material, {"own.jsonl": own_file(own_game("g1"), own_game(2, target=[[1, 0, 1, "oak"]]))}),
    "synonyms": (read_material, {"synonym_substitutions.json": b'{"one": ["1"], "left": ["port"]}'}),
    **{to: (read_material, exported(to)) for each in READABLE for to in list(each.writers)[:1]},
    **{ending: (read_archive, {f"a{ending}": archive(MDC, ending)}) for ending in (".zip", ".tar.gz")},
    "csv": (read_outputs, {"a": b'game,utterance,system,text\ng,0,ours,"a, b"\ng,1.0,ours,c\n'}),
    "jsonl": (
        read_outputs,
        {"a": "\n".join(json.dumps(dict(zip(OUTPUTS[0], r, strict=True))) for r in OUTPUTS[1:]).encode()},
    ),
    "xlsx": (read_outputs, {"a": workbook()}),
    "ratings": (
        lambda files, _: measure_table(files["a"], "file").criteria,
        {"a": b"item;rater;criterion;value\n1;a;c;None\n1;b;c;3\n2;a;c;x|y\n2;b;c;3.0\n"},
    ),
    "study": (lambda files, _: read_study_file(files["a"], "file"), {"a": json.dumps(STUDY).encode()}),
}


@st.composite
def damaged(draw, data):
    """Tokens replaced by odd ones or by each other, and stretches cut out or repeated."""
    tokens = re.findall(rb'"[^"\n]{0,40}"|[\w.-]+|.', data, re.DOTALL)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, max(len(tokens) - 1, 0)))
        end = start + draw(st.sampled_from([0, 1, 1, 1, 1, 4, 30, len(tokens)]))
        new = draw(st.sampled_from(ODD) | st.sampled_from(tokens or ODD) | st.just(b"".join(tokens[start:end]) * 2))
        tokens[start:end] = [b'"' + new + b'"' if draw(st.integers(0, 3)) == 0 else new]
    return b"".join(tokens)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_damaged_file_is_read_or_refused(seed, tmp_path):
    read, files = SEEDS[seed]
    read(files, tmp_path)

    @settings(max_examples=50 * (TIMES or 1), derandomize=not TIMES, database=None)
    @given(st.sampled_from(sorted(files)).flatmap(lambda name: st.tuples(st.just(name), damaged(files[name]))))
    def try_reading(change):
        with suppress(UserError):
            read(files | dict([change]), tmp_path)

    try_reading()
