"""Each format gives back what it was given, or has said what it left out."""

from pathlib import PurePosixPath
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.formats.exporting import Selection
from annotator.formats.files import File
from annotator.formats.gathering import gather
from annotator.formats.registry import READABLE, WRITERS
from annotator.formats.writing import Options, flatten, one_line, units_of
from annotator.sdrt.cycles import find_cycle
from annotator.sdrt.graph import Dialogue, Graph, Group, Link, Unit
from annotator.sdrt.moves import read_moves, spell_moves
from annotator.sdrt.relations import default_relations
from annotator.world.arena import MDC_ARENA
from annotator.world.game import Pick, Place

TYPES = [relation.name for relation in default_relations()] + ["Background", "my <odd> type", "lower"]
_AWKWARD = st.sampled_from(
    ["👩‍🎨", "e\u0301", '"', "<&>", "\t", "\r\n", " ", "#", "3 : Ann : ", "<*>", "1rh1p", "word"]
)
TEXTS = st.lists(_AWKWARD | st.characters(codec="utf-8", exclude_characters="\0"), max_size=5).map("".join)
_CELLS = st.tuples(st.integers(-6, 6), st.integers(1, 10), st.integers(-8, 6))
_MOVES = st.one_of(st.builds(kind, st.sampled_from(MDC_ARENA.names), _CELLS) for kind in (Place, Pick))


@st.composite
def graphs(draw):
    units = []
    for index in range(draw(st.integers(1, 6))):
        if moves := draw(st.just([]) | st.lists(_MOVES, max_size=3)):
            units.append(Unit(f"n{index}", index, "Builder", spell_moves(moves), moves=(None,) * len(moves)))
        else:
            speaker = draw(st.sampled_from(["Architect", "Builder", "Zoë <3", "a : b", ""]))
            units.append(Unit(f"n{index}", index, speaker, draw(TEXTS)))
    names, groups, links = [unit.id for unit in units], [], {}
    for index in range(draw(st.integers(0, 2)) if len(units) > 1 else 0):
        groups.append(Group(f"c{index}", tuple(draw(st.lists(st.sampled_from(names), min_size=2, unique=True)))))
        names = [*names, f"c{index}"]
    ends = st.sampled_from(names)
    for link in draw(st.lists(st.builds(Link, ends, ends, st.sampled_from(TYPES), st.just("drawn")), max_size=8)):
        if not find_cycle([*links.values(), link], groups):
            links[link.key] = link
    return Graph(tuple(units), tuple(links.values()), tuple(groups))


NAMES = st.sampled_from(["C1-B2-A3", "pilot", "pilot#2", "../a b/é", ".hidden", "100%25", "_x"])
DIALOGUES = st.lists(st.builds(Dialogue, NAMES, graphs()), min_size=1, max_size=2, unique_by=lambda each: each.id)


def shape(graph):
    """The graph without its ids."""
    covered = {name: (name not in {unit.id for unit in graph.units}, *found) for name, found in units_of(graph).items()}
    units = [(unit.is_action, unit.speaker, unit.text) for unit in graph.units]
    links = sorted((covered[link.source], covered[link.target], link.type) for link in graph.links)
    return units, links, sorted(covered[group.id] for group in graph.groups)


def there_and_back(dialogues, to):
    export = Selection({"graphs": dialogues}, Options()).export(to)
    files = [File(PurePosixPath(name), lambda data=data: data, chosen=False) for name, data in export.files.items()]
    return {dialogue.id: dialogue.graph for _, dialogue in gather(files).dialogues}, export.left_out


@pytest.mark.parametrize("to", [to for each in READABLE for to in each.writers])
@settings(max_examples=100)
@given(DIALOGUES)
def test_each_format_round_trips(to, dialogues):
    back, left_out = there_and_back(dialogues, to)
    assert list(back) == [dialogue.id for dialogue in dialogues]
    for dialogue in dialogues:
        units, *structure = shape(back[dialogue.id])
        assert left_out or shape(back[dialogue.id]) == shape(dialogue.graph)
        assert (
            tuple(structure) == shape(dialogue.graph if "groups" in WRITERS[to].keeps else flatten(dialogue.graph))[1:]
        )
        for (is_action, speaker, text), unit in zip(units, dialogue.graph.units, strict=True):
            if unit.is_action or to == "glozz":
                assert (is_action, speaker, text) == (unit.is_action, unit.speaker, one_line(unit.text))
            elif is_action:
                assert read_moves(text) == read_moves(one_line(unit.text))
            elif to.startswith("disrpt"):
                assert text.split() == (one_line(unit.text).split() or ["_"])
            elif to.startswith("json"):
                assert (speaker, text) == (unit.speaker, unit.text)


@given(graphs())
def test_flattening_makes_no_cycle(graph):
    assert find_cycle(flatten(graph).links) == []


@settings(max_examples=50)
@given(graphs())
def test_a_figure_is_valid_xml_with_an_arrow_and_a_name_for_each_link(graph):
    [content] = Selection({"d": [Dialogue("<d>", graph)]}, Options()).export("svg").files.values()
    root = fromstring(content)
    texts = [element.text for element in root.iterfind("{*}text")]
    assert len(root.findall("{*}path")) == 2 * len(graph.links)
    assert all(link.type.replace("_", " ") in texts for link in graph.links)
