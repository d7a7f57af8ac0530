"""Random edits through the page's own store, each then given to the server's patch and check code."""

from functools import partial

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from annotator.sdrt.anchoring import squeeze
from annotator.sdrt.checks import check_graph
from annotator.sdrt.cycles import find_cycle
from annotator.sdrt.graph import Graph, Group, Link
from annotator.sdrt.patches import Patch, apply_patch, diff
from annotator.sdrt.segmentation import units_from_events
from annotator.world.game import Message, Pick, Place

pytest_plugins = ["tests.browser.bare_page"]

TYPES = ["Result", "Narration", "Comment"]
EDITS = ["relabel", "reverse", "delete", "accept", "bulk", "merge", "ungroup", "undo", "redo"]
EDITS += ["add", "split", "group"] * 2  # more often, so that the others have something to work on

PLAY = """async ([graph, messages, types, steps]) => {
  const [{ Store }, links, units] = await Promise.all(
    ["store", "link-edits", "unit-edits"].map((name) => import(`/js/editor/${name}.js`)),
  );
  const store = new Store(graph, [], messages);
  const patches = [];
  store.onEdit = ({ patch }) => patches.push(patch);
  for (const [name, a, b, c] of steps) {
    const { outline, graph } = store;
    const pick = (things, number) => things[number % things.length];
    const row = (number) => pick(outline.rows, number).id;
    const [link, unit, group] = [graph.links, graph.units, graph.groups].map((things) => pick(things, a));
    const type = pick(types, c);
    const edits = {
      add: () => links.addLink(outline, row(a), row(b), type),
      relabel: link && (() => links.relabelLink(outline, link, type)),
      reverse: link && (() => links.reverseLink(outline, link)),
      delete: link && (() => links.deleteLink(outline, link)),
      accept: link && (() => links.acceptLink(outline, link)),
      bulk: () => links.acceptAll(outline, a / 40),
      split: () => units.splitUnit(outline, unit, b % units.pieces(unit).length, messages),
      merge: () => units.mergeUp(outline, unit, messages),
      group: () => units.groupUnits(outline, [row(a), row(b), row(c)]),
      ungroup: group && (() => units.ungroup(outline, group.id)),
    };
    if (name === "undo" || name === "redo") store[name]();
    else if (edits[name]) store.run(edits[name]);
  }
  const [edited, made] = [store.graph, patches.length];
  while (store.done.length) if (!store.undo()) throw new Error(store.notice.text);
  return JSON.stringify({ edited, undone: store.graph, made: patches.slice(0, made), undoing: patches.slice(made) });
}"""
HAS_CYCLE = "async (graph) => Boolean((await import('/js/editor/cycles.js')).findCycle(graph))"

SPLIT_AFTER_LOADING = """async ([graph, messages]) => {
  const { Store } = await import("/js/editor/store.js");
  const { splitUnit } = await import("/js/editor/unit-edits.js");
  const store = new Store(graph, [], messages);
  const unit = graph.units[2];
  store.load(structuredClone(graph));
  store.run(() => splitUnit(store.outline, unit, 3, messages));
  return store.graph.units.map(({ text }) => text);
}"""


class Played(msgspec.Struct):
    edited: Graph
    undone: Graph
    made: list[Patch]
    undoing: list[Patch]


words = st.lists(st.sampled_from(["red", " ", "  ", "👩‍👩‍👧", "e\u0301", "🇳🇿", "𝒳", "?"]), min_size=1, max_size=6).map(
    "".join
)
messages = st.builds(Message, st.sampled_from(["Architect", "Builder"]), words.filter(str.strip))
moves = st.sampled_from([Place("red", (0, 1, 0)), Pick("red", (0, 1, 0)), Place("blue", (-1, 1, 2))])
numbers = st.integers(0, 40)
steps = st.lists(st.tuples(st.sampled_from(EDITS), numbers, numbers, numbers), min_size=8, max_size=40)


@st.composite
def games(draw):
    """Events and a graph of them, whose text is spaced otherwise than the game's, as the MSDC's is."""
    events = draw(st.lists(messages | moves, min_size=4, max_size=12))
    units = tuple(replace(unit, text=unit.text.replace("?", " ?")) for unit in units_from_events(events))
    ends = st.tuples(*[st.integers(0, len(units) - 1)] * 2, st.sampled_from(TYPES))
    keys = sorted(key for key in draw(st.sets(ends, max_size=12)) if key[0] < key[1])
    links = (Link(f"u{x}", f"u{y}", kind, "suggested", "model", x / 12) for x, y, kind in keys)
    return events, Graph(units, tuple(links))


def as_json(value):
    return msgspec.json.decode(msgspec.json.encode(value))


def play(page, events, graph, sequence):
    texts = [event.text if isinstance(event, Message) else "" for event in events]
    return msgspec.json.decode(page.evaluate(PLAY, as_json([graph, texts, TYPES, sequence])), type=Played)


def reaches_itself(graph):
    """An independent statement of the rule: read each link as running between all the units at its ends."""
    members = {group.id: group.members for group in graph.groups}

    def units_of(name):
        return [unit for member in members[name] for unit in units_of(member)] if name in members else [name]

    pairs = {(x, y) for link in graph.links for x in units_of(link.source) for y in units_of(link.target)}
    while longer := {(x, z) for x, y in pairs for middle, z in pairs if middle == y} - pairs:
        pairs |= longer
    return any(x == y for x, y in pairs)


@given(games(), steps)
def test_any_sequence_of_edits_undone_restores_the_graph(bare_page, game, sequence):
    events, graph = game
    played = play(bare_page, events, graph, sequence)
    assert diff(graph, played.undone) == Patch()
    stored = graph
    for patch in played.made + played.undoing:
        stored = apply_patch(stored, patch)
        check_graph(stored, events)
    assert stored.units == graph.units
    assert diff(graph, stored) == Patch()


@given(games(), steps)
def test_no_sequence_of_edits_makes_a_cycle(bare_page, game, sequence):
    events, graph = game
    played = play(bare_page, events, graph, sequence)
    for patch in played.made:
        graph = apply_patch(graph, patch)
        assert not reaches_itself(graph)
    assert diff(graph, played.edited) == Patch()


@given(games(), steps)
def test_every_unit_still_spells_what_it_is_anchored_to(bare_page, game, sequence):
    events, graph = game
    units = play(bare_page, events, graph, sequence).edited.units
    for unit in units:
        if not unit.is_action:
            assert squeeze("".join(events[s.event].text[s.start : s.end] for s in unit.spans)) == squeeze(unit.text)
            assert not unit.text.startswith(("\u0301", "\u200d", "🇿"))
    assert [move for unit in units for move in unit.moves] == [move for unit in graph.units for move in unit.moves]


def test_a_split_stays_in_its_place_if_the_graph_was_fetched_again_while_its_dialog_was_open(bare_page):
    texts = ["hello", "ready", "one two", "done"]
    graph = Graph(units_from_events([Message("A", text) for text in texts]))
    assert bare_page.evaluate(SPLIT_AFTER_LOADING, as_json([graph, texts])) == ["hello", "ready", "one", "two", "done"]


ids = st.sampled_from(["u0", "u1", "u2", "u3", "u4", "inner", "outer"])


@settings(max_examples=150)
@given(st.lists(st.builds(partial(Link, type="Result", origin="drawn"), ids, ids), max_size=4))
def test_page_and_server_refuse_exactly_the_graphs_with_a_cycle(bare_page, links):
    units = units_from_events([Message("A", str(number)) for number in range(5)])
    graph = Graph(units, tuple(links), (Group("inner", ("u0", "u1")), Group("outer", ("inner", "u2"))))
    expected = reaches_itself(graph)
    assert bare_page.evaluate(HAS_CYCLE, as_json(graph)) == expected
    assert bool(find_cycle(graph.links, graph.groups)) == expected
