"""Small invented files of chat, and of Blocktalk's own games."""

import json

TOURS = """dialogue,speaker,text,time,split
1,Visiteur,"Bonjour, où est le musée ?",2024-05-01 10:00:00,dev
2,Visiteur,أين السوق؟,2024-05-01 11:00:00,train
1,Guide,Prenez la première rue à gauche.,2024-05-01 10:00:07,dev
2,Guide,بعد الجسر.,2024-05-01 11:01:00,train
1,Passante,Il est fermé le lundi.,2024-05-01 10:00:09,dev
1,Guide,C’est vrai.,2024-05-01 10:00:30,dev
""".encode()


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values).encode()


def said(*pairs):
    return [{"role": role, "content": content} for role, content in pairs]


HELP = lines(
    {"id": 7, "messages": said(("system", "Be brief."), ("user", "Which way?"), ("assistant", "Left."))},
    {"messages": said(("user", [{"type": "text", "text": "And this?"}, {"type": "image_url"}]), ("assistant", "Up."))},
)
CHATS = {"tours.csv": TOURS, "help.jsonl": HELP}

WORLD = {"low": [0, 0, 0], "high": [15, 15, 15], "colours": ["white", {"name": "oak", "stock": 4}], "north": "+x"}
HEADER = {"blocktalk": 1, "corpus": "Sheds", "world": WORLD, "roles": {"architect": "Guide", "builder": "Mason"}}
SHED = {"target": "shed", "split": "val", "blocks": [[3, 0, 3, "oak"], [3, 1, 3, "white"]]}
ASKED = {"kind": "message", "speaker": "Guide", "text": "white on top"}
PLACED = {"kind": "place", "colour": "white", "cell": [3, 1, 3], "time": 2}
PLACED["pose"] = {"x": 1, "y": 0, "z": 1.5, "yaw": 270, "pitch": 10}


def own_game(name, *events, **more):
    return {"game": name, "target": "shed", "start": [[3, 0, 3, "oak"]], "events": [ASKED, PLACED, *events], **more}


def own_file(*games, **header):
    return lines(HEADER | header, SHED, *games)
