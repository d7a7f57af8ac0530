import re
from collections import Counter
from functools import cache
from itertools import pairwise

from annotator.formats.dialogue_json import read_dialogues
from annotator.formats.files import walk
from annotator.formats.game_names import dialogue_id_of
from annotator.sdrt.anchoring import anchor
from annotator.sdrt.gaps import find_gaps, unannotated_moves
from annotator.sdrt.graph import Span
from annotator.sdrt.moves import read_moves
from annotator.world.game import Message, Pick, Place, replay
from tests.corpora import corpus_path, mdc, msdc
from tests.corpus_files import dialogue, dialogues

A, B = "Architect", "Builder"
PLACE, PICK, BLUE = Place("red", (0, 1, 0)), Pick("red", (0, 1, 0)), Place("blue", (1, 1, 0))


def anchored(events, *edus):
    return anchor(read_dialogues(dialogues(dialogue("d", edus)), "f")[0].graph, events)


def test_spacing_is_ignored_and_offsets_are_code_points():
    graph = anchored([Message(A, "👍 don't,  stop")], (A, "👍 do n't ,"), (A, "stop "))
    assert [unit.spans for unit in graph.units] == [(Span(0, 0, 8),), (Span(0, 10, 14),)]


def test_a_unit_can_cross_into_the_next_message():
    graph = anchored([Message(A, "one on"), Message(A, "top")], (A, "one on top"))
    assert graph.units[0].spans == (Span(0, 0, 6), Span(1, 0, 3))


def test_a_repeated_word_goes_to_its_own_occurrence_whoever_is_said_to_say_it():
    events = [Message(A, "ok"), Message(B, "ok"), Message(A, "ok")]
    graph = anchored(events, (A, "ok"), (A, "ok"), (B, "ok"))
    assert [unit.events for unit in graph.units] == [[0], [1], [2]]
    assert [(gap.unit, gap.kind) for gap in find_gaps(graph, events)] == [(1, "speaker"), (2, "speaker")]


def test_a_unit_that_lost_a_sign_is_found_however_short():
    events = [Message(A, "r&b"), Message(A, "up/down")]
    graph = anchored(events, (A, "r b"), (A, "up down"))
    assert [unit.spans for unit in graph.units] == [(Span(0, 0, 3),), (Span(1, 0, 7),)]
    assert {gap.kind for gap in find_gaps(graph, events)} == {"spelling"}


def test_a_message_that_the_graph_lacks_is_passed_over():
    graph = anchored([Message(A, "go"), Message(B, "hm"), Message(A, "go")], (A, "go"), (A, "go"))
    assert [unit.events for unit in graph.units] == [[0], [2]]


def test_units_need_not_be_in_the_order_of_the_log():
    graph = anchored([Message(A, "left"), PLACE, Message(B, "like so")], (B, "like so"), (A, "left"), (B, "1rh1p"))
    assert [unit.events for unit in graph.units] == [[2], [0], [1]]


def test_a_run_of_moves_can_skip_chat_and_moves_that_the_graph_lacks():
    events = [PLACE, Message(A, "yes"), Place("green", (2, 1, 0)), BLUE]
    graph = anchored(events, (B, "1rh1p 1bj1p"), (A, "yes"))
    assert (graph.units[0].moves, unannotated_moves(graph, events)) == ((0, 3), 1)


def test_a_repeated_move_goes_to_the_one_between_the_neighbouring_speech():
    events = [PLACE, PICK, Message(A, "again"), PLACE, Message(A, "no"), PICK, PLACE]
    assert anchored(events, (A, "again"), (B, "1rh1p"), (A, "no")).units[1].moves == (3,)


def test_text_and_moves_that_the_log_lacks_are_kept_and_listed():
    events = [Message(A, "start"), PLACE]
    graph = anchored(events, (A, "start"), (A, "never typed"), (B, "1rh1p 1bj1p"))
    assert graph.units[2].moves == (1, None)
    assert [gap.description for gap in find_gaps(graph, events)] == [
        "The game lacks the text “never typed”.",
        "The game lacks the moves “place blue 1 1 0”.",
    ]


@cache
def real():
    logs = {dialogue_id_of(name): events for name, events in mdc().logs.items()}
    found = [each for part in ("TRAIN_307", "VAL_100", "DEV_32") for each in msdc(part)]
    return {each.id: (anchor(each.graph, logs[each.id]), logs[each.id]) for each in found}


def letters(text):
    return re.sub(r"[\s/&]", "", text)


def test_all_real_speech_is_anchored_to_the_right_occurrence():
    """Spans that are in order, read as their units do, and leave almost no chat over can lie nowhere else."""
    for name, (graph, events) in real().items():
        spans = [span for unit in graph.units for span in unit.spans]
        edges = [edge for span in spans for edge in ((span.event, span.start), (span.event, span.end))]
        assert edges == sorted(edges), name
        speech = [unit for unit in graph.units if not unit.is_action]
        for unit in speech:
            assert unit.spans, (name, unit.id)
            assert letters("".join(events[s.event].text[s.start : s.end] for s in unit.spans)) == letters(unit.text)
        chat = letters("".join(event.text for event in events if isinstance(event, Message)))
        assert len(chat) - sum(len(letters(unit.text)) for unit in speech) <= 4, name


def test_all_real_moves_are_anchored_in_order_but_the_three_that_the_log_lacks():
    missing = Counter()
    for name, (graph, events) in real().items():
        pairs = [pair for u in graph.units if u.is_action for pair in zip(read_moves(u.text), u.moves, strict=True)]
        found = [(move, index) for move, index in pairs if index is not None]
        missing[name] = len(pairs) - len(found)
        assert [index for _, index in found] == sorted({index for _, index in found}), name
        assert all((type(m), m.colour, m.cell) == (type(e := events[i]), e.colour, e.cell) for m, i in found), name
    assert +missing == {"C7-B12-A26": 3}


def test_real_moves_lie_where_the_glozz_texts_put_them():
    """Those texts keep each move among the chat, so they say which of several equal moves is meant."""
    texts = {f.path.stem: f.read().decode() for f in walk(corpus_path("msdc-glozz.tar.gz")) if f.path.suffix == ".ac"}
    assert len(texts) == 32
    for name, text in texts.items():
        graph, events = real()[name]
        wanted, said = [], 0
        turns = re.split(r" \d+ : (\w+) : ", text)
        for speaker, words in zip(turns[1::2], turns[2::2], strict=True):
            if speaker == "System":
                wanted.append(said)
            else:
                said += len(letters(words))
        chat = [len(letters(event.text)) if isinstance(event, Message) else 0 for event in events]
        assert [sum(chat[:move]) for unit in graph.units for move in unit.moves] == wanted, name


def test_the_quirks_of_the_real_graphs_are_kept():
    """The corpus's notes count most of these over 540 dialogues, of which 439 are here."""
    found = Counter()
    for graph, events in real().values():
        units, links = graph.units, graph.links
        runs = [unit.events for unit in units if unit.is_action and unit.events]
        starts = [unit.events[0] for unit in units if unit.events]
        found.update(gap.kind for gap in find_gaps(graph, events))
        found["moves in no unit"] += unannotated_moves(graph, events)
        found["wrong world"] += replay(m for u in units if u.is_action for m in read_moves(u.text)) != replay(events)
        found["out of order"] += starts != sorted(starts)
        found["across messages"] += sum(len(unit.spans) > 1 for unit in units)
        found["chat within a run"] += sum(any(isinstance(e, Message) for e in events[r[0] : r[-1]]) for r in runs)
        found["two types on a pair"] += len({link.key[:2] for link in links}) < len(links)
        found["second root"] += len({unit.id for unit in units} - {link.target for link in links}) > 1
        found["two runs in a row"] += any(a.is_action and b.is_action for a, b in pairwise(units))
        found["backwards"] += sum(int(link.source[1:]) > int(link.target[1:]) for link in links)
    assert found == {
        "speaker": 167,
        "spelling": 5,
        "moves": 1,
        "moves in no unit": 1994,
        "wrong world": 68,
        "out of order": 184,
        "across messages": 66,  # the notes' 55 are those in dialogues whose text equals the chat
        "chat within a run": 402,
        "two types on a pair": 35,
        "second root": 12,
        "two runs in a row": 5,
        "backwards": 202,
    }
