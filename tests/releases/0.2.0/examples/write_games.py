import json
from pathlib import Path

world = {"low": [0, 0, 0], "high": [15, 15, 15], "colours": ["white", "red"], "north": "-z"}
lines = [{"blocktalk": 1, "corpus": "Towers", "world": world, "roles": {"architect": "Guide", "builder": "Mason"}}]
for colour, split in [("white", "train"), ("red", "test")]:
    said = {"kind": "message", "speaker": "Guide", "text": f"Put a {colour} block in the middle."}
    moved = {"kind": "place", "colour": colour, "cell": [8, 0, 8], "time": 4.5}
    lines.append({"game": f"{colour}-tower", "split": split, "target": [[8, 0, 8, colour]], "events": [said, moved]})
Path("towers.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
