from annotator.sdrt.casting import cast_of, in_roles
from annotator.sdrt.segmentation import units_from_events
from annotator.world.game import Message, Place
from parser_worker.ml.bilstm.roles import Kind, number_speakers, unit_kinds


def test_the_mdcs_speakers_are_left_alone():
    events = [Message("Builder", "hi"), Message("Architect", "hello"), Message("maya", "hey")]
    units = units_from_events(events)
    assert in_roles(units, cast_of(events)) == units


def test_roles_reach_the_parser_and_speakers_who_share_one_stay_apart():
    events = [
        Message("Zoé", "à gauche", "architect"),
        Message("Architect", "ici ?", "builder"),
        Message("Li", "ou là ?", "builder"),
        Place("white", (12, 0, 3)),
        Message("Builder", "je regarde", "other"),
    ]
    units = in_roles(units_from_events(events, "Visiteur"), cast_of(events))
    assert [unit.speaker for unit in units] == ["Architect", "Builder", "Builder #2", "Builder", "Speaker"]
    assert list(unit_kinds(units))[:4] == [Kind.ARCHITECT, Kind.BUILDER, Kind.BUILDER, Kind.ACTION]
    assert list(number_speakers(units)) == [0, 1, 2, 1, 3]
