"""Writes towers.jsonl: a corpus of two invented games in Blocktalk's own game format."""

import json

world = {"low": [0, 0, 0], "high": [15, 15, 15], "colours": ["white", "red"], "north": "-z"}
roles = {"architect": "Instructor", "builder": "Follower"}
with open("towers.jsonl", "w", encoding="utf-8") as file:
    print(json.dumps({"blocktalk": 1, "corpus": "Towers", "world": world, "roles": roles}), file=file)
    for colour, split in [("white", "train"), ("red", "test")]:
        said = {"kind": "message", "speaker": "Instructor", "text": f"Put down a {colour} block."}
        moved = {"kind": "place", "colour": colour, "cell": [8, 0, 8], "time": 4.5}
        game = {"game": f"{colour}-tower", "split": split, "target": [[8, 0, 8, colour]]}
        print(json.dumps(game | {"events": [said, moved]}), file=file)
