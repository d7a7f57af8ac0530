"""Small model-written files in the layouts of the MDC and the MSDC."""

import io
import json
import tarfile
import zipfile

from annotator.sdrt.moves import read_moves

GAME, DIALOGUE = "B1-A2-C7-1000", "C7-B1-A2"
LOG_PATH = f"data/logs/day/logs/{GAME}/postprocessed-observations.json"
POSITION = {"X": 0.5, "Y": 1.0, "Z": -2.0, "Yaw": 10.0, "Pitch": 5.0}
CHAT = ["<Builder> all set", "<Architect> two reds, side by side", "<Architect> splendid"]


def state(chat=(), blocks=(), position=POSITION):
    grid = [
        {"Type": f"cwc_minecraft_{colour}_rn", "AbsoluteCoordinates": {"X": x, "Y": y, "Z": z}}
        for colour, x, y, z in blocks
    ]
    return {"ChatHistory": list(chat), "BlocksInGrid": grid, "BuilderPosition": position}


def log(*states):
    return json.dumps({"WorldStates": states}).encode()


def dialogue(name, edus, relations=()):
    return {
        "id": name,
        "edus": [{"speaker": speaker, "text": text} for speaker, text in edus],
        "relations": [{"x": x, "y": y, "type": kind} for x, y, kind in relations],
    }


def dialogues(*entries):
    return json.dumps(entries).encode()


def trimmed(entries):
    """Dialogue JSON without the space that ends a run of coded moves, which a few of the MSDC's units lack."""
    for edu in (edu for entry in entries for edu in entry["edus"] if read_moves(edu["text"])):
        edu["text"] = edu["text"].rstrip()
    return entries


def msdc_file(moves="1rh1p 1rj1p "):
    edus = [
        ("Builder", "all set"),
        ("Architect", "two reds ,"),
        ("Architect", "side by side"),
        ("Builder", moves),
        ("Architect", "splendid"),
    ]
    return dialogues(dialogue(DIALOGUE, edus, [(1, 2, "Elaboration"), (2, 3, "Result"), (3, 4, "Acknowledgement")]))


TRANSCRIPT = "\n".join(
    [GAME, *CHAT[:2], *(f"[Builder puts down a red block at X:{x} Y:1 Z:0]" for x in (0, 1)), CHAT[2], ""]
).encode()
_REDS = [("red", 0, 1, 0), ("red", 1, 1, 0)]
MDC = {
    LOG_PATH: log(state(CHAT[:2]), state(CHAT[:2], _REDS[:1]), state(CHAT, _REDS)),
    "data/logs/day/dialogue-with-actions.txt": TRANSCRIPT,
    "data/logs/splits.json": b'{"train": [], "val": ["C7"], "test": []}',
    "data/gold-configurations/C7.xml": (
        b'<DrawBlock type="cwcmod:cwc_red_rn" x="100" y="1" z="100"/>\n'
        b'<DrawBlock type="cwcmod:cwc_minecraft_red_rn" x="101" y="1" z="100"/>\n'
    ),
    "data/lexicons/colors.txt": b"red 12\nblue 3\n",
}
MSDC = {"DEV_bert.json": msdc_file()}


def archive(files, ending):
    buffer = io.BytesIO()
    if ending == ".zip":
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as zipped:
            for name, content in files.items():
                zipped.writestr(name, content)
    else:
        with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
            for name, content in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def save(path, files):
    """Write the files as the folder, zip or tar.gz that the path names."""
    if path.name.endswith((".zip", ".tar.gz")):
        path.write_bytes(archive(files, path.suffix))
        return path
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path
