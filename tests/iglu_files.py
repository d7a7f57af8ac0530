"""Small model-written files in the layout of IGLU's single-turn set."""

import json
import math

TABLE = "singleturn/clarifying_questions_train.csv"
START = "singleturn/initial_world_states/builder-data/1-c1/step-2"
AUTHORS = "singleturn/target_world_states/builder-data/actionHit/game-1/game-1-step-action"
SECOND = "singleturn/target_world_states/builder-data/cq-game-1/step-1-c1"
_HEADER = "GameId,ClarifyingQuestion,InitializedWorldPath,InputInstruction,IsInstructionClear,Partition,qrel,qbank"


def world(*blocks, look=(0, 0)):
    avatar = {"pos": [0.5, 63, 4], "look": look}
    return json.dumps({"avatarInfo": avatar, "worldEndingState": {"blocks": blocks}, "tape": "1 wait\n"}).encode()


def row(number, instruction="Swap the top one for red.", question="", clear="Yes", start="1-c1/step-2", split="train"):
    return f"CQ-game-{number},{question},initial_world_states/builder-data/{start},{instruction},{clear},{split},,"


def table(*rows):
    return "\n".join([_HEADER, *rows, ""]).encode()


IGLU = {
    TABLE: table(row(1), row(2, "Add a few.", "How many is a few?", "No")),
    START: world([0, 63, 0, 57], [0, 64, 0, 57]),
    AUTHORS: world([0, 63, 0, 57], [0, 64, 0, 91]),
    SECOND: world([0, 63, 0, 86], [0, 64, 0, 60], look=(-math.pi / 4, math.pi / 2)),
}
