from annotator.world.game import Message, Moment, Place, Pose
from parser_worker.ml.chat.prompt import fill_prompt


def test_the_world_in_words_is_as_the_builder_faces():
    events = [Message("Architect", "costs $5"), Place("red", (1, 1, 0)), Place("green", (1, 1, 2))]
    target = {(0, 1, 0): "red", (0, 2, 0): "blue", (0, 3, 0): "blue"}
    prompt = fill_prompt("$dialogue\n$difference", Moment(events, target, Pose(0.5, 1, -3.5, 0, 0)))
    # Facing +z, +x is on the left.
    assert prompt.splitlines() == [
        "Architect: costs $5",
        "[The Builder places red at (-1, 1, 0), places green at (-1, 1, 2)]",
        "To remove: 1 green at (-1, 1, 2).",
        "To place: 2 blue at (-1, 2, 0), (-1, 3, 0).",
        "Of those, on the ground or touching a block now: 1 blue at (-1, 2, 0).",
    ]
