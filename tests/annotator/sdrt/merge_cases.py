"""One small dialogue, split and linked in any way."""

from itertools import pairwise

from hypothesis import strategies as st

from annotator.sdrt.cycles import find_cycle
from annotator.sdrt.graph import Graph, Group, Link, Span, Unit
from annotator.sdrt.moves import spell_moves
from annotator.world.game import Message, Place

SPEECH = "one red 🧱 then two cafés"
EVENTS = [Message("Architect", SPEECH), *(Place("red", (x, 1, 0)) for x in range(3)), Message("Architect", "good")]
WORDS = [index + 1 for index, char in enumerate(SPEECH) if char == " "]


def build(cuts=(), move_cuts=(), links=(), groups=()):
    """The dialogue split at these offsets. Ids and positions clash between graphs, as people's can."""
    parts = [
        {"text": SPEECH[a:b].rstrip(), "spans": (Span(0, a, a + len(SPEECH[a:b].rstrip())),)}
        for a, b in pairwise([0, *sorted(cuts), len(SPEECH)])
    ]
    parts += [
        {"speaker": "Builder", "text": spell_moves(EVENTS[a:b]), "moves": tuple(range(a, b))}
        for a, b in pairwise([1, *sorted(move_cuts), 4])
    ]
    parts.append({"text": "good", "spans": (Span(4, 0, 4),)})
    units = tuple(Unit(**{"id": f"u{n}", "position": n, "speaker": "Architect"} | part) for n, part in enumerate(parts))
    return Graph(units, tuple(Link(*link, "drawn") for link in links), tuple(groups))


@st.composite
def graphs(draw):
    graph = build(draw(st.sets(st.sampled_from(WORDS))), draw(st.sets(st.sampled_from([2, 3]))))
    ids, groups, links = [unit.id for unit in graph.units], [], {}
    for number in range(draw(st.integers(0, 3))):
        groups.append(Group(f"g{number}", tuple(draw(st.lists(st.sampled_from(ids), min_size=2, unique=True)))))
        ids.append(f"g{number}")
    origins = st.sampled_from(["drawn", "suggested", "imported"])
    ends, types = st.sampled_from(ids), st.sampled_from(["Result", "Comment"])
    for link in draw(st.lists(st.builds(Link, ends, ends, types, origins), max_size=12)):
        if link.source != link.target and not find_cycle([*links.values(), link], groups):
            links[link.key] = link
    return Graph(graph.units, tuple(links.values()), tuple(draw(st.permutations(groups))))
