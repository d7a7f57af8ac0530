"""Random edits of labels through the page's own store, each then given to the server's checks."""

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from annotator.rubrics.label_faults import label_faults
from annotator.rubrics.rubric import Condition, Criterion, Option
from annotator.rubrics.scheme import Scheme
from annotator.sdrt.checks import check_graph
from annotator.sdrt.graph import Graph, Label
from annotator.sdrt.label_placing import moved_labels
from annotator.sdrt.merge import has_disputes, merge
from annotator.sdrt.patches import Patch, apply_patch, diff
from tests.annotator.sdrt.merge_cases import EVENTS, build

pytest_plugins = ["tests.browser.bare_page"]

OPTIONS = (Option("a"), Option("b"))
SCHEME = Scheme(
    criteria=(
        Criterion("act", "Act", "single", options=OPTIONS),
        Criterion("topics", "Topics", "multiple", options=OPTIONS, when=Condition("act", "a")),
        Criterion("why", "Why", "text", when=Condition("topics", "b")),
        Criterion("mention", "Mention", "spans", options=OPTIONS),
    )
)
EDITS = ["answer"] * 4 + ["mark", "split", "merge"] * 2 + ["accept", "delete", "bulk", "undo", "redo"]

OPEN = """
  const names = ["store", "scheme", "label-edits", "unit-edits", "dispute-edits", "remaking", "graph"];
  const [{ Store }, { Scheme }, labels, units, disputes, { remake }, { applyPatch, Refusal }] = await Promise.all(
    names.map((name) => import(`/js/editor/${name}.js`)),
  );
  const store = new Store(graph, [], messages, new Scheme(scheme));
"""
PLAY = """
  const { wordsOf } = await import("/js/judge/spans.js");
  const patches = [];
  store.onEdit = ({ patch }) => patches.push(patch);
  const pick = (things, number) => things[number % things.length];
  for (const [name, a, b, c] of given) {
    const { outline } = store;
    const unit = pick(outline.graph.units.filter(({ moves }) => !moves?.length), a);
    const question = pick(outline.questions(unit.id).slice(0, -1), b);
    const [label, value] = [pick(outline.labelsOf(unit.id), b), pick(["a", "b"], c)];
    const [from, to] = [b, c].map((n) => pick(wordsOf(unit.text), n)).sort((x, y) => x.start - y.start);
    const edits = {
      answer: () => labels.answer(outline, unit.id, question, value),
      mark: () => labels.markWords(outline, unit.id, scheme.criteria[3], [from.start, to.end], value),
      accept: label && (() => labels.acceptLabels(outline, [label])),
      delete: label && (() => labels.deleteLabels(outline, [label])),
      bulk: () => labels.acceptAllLabels(outline, 0),
      split: () => units.splitUnit(outline, unit, b % units.pieces(unit).length, messages),
      merge: () => units.mergeUp(outline, unit, messages),
    };
    if (name === "undo" || name === "redo") store[name]();
    else if (edits[name]) store.run(edits[name]);
  }
  const made = [...patches];
  while (store.done.length) if (!store.undo()) throw new Error(store.notice.text);
  return [made, store.graph];
"""
MERGE_UP = "store.run(() => units.mergeUp(store.outline, graph.units[1], messages)); return store.graph;"
SIDE_WITH = """
  for (let dispute; ([dispute] = disputes.findDisputes(store.outline)).length; ) {
    const edit = () => disputes.settle(store.outline, dispute, disputes.versionOf(dispute, given), "", messages);
    if (!store.run(edit)) throw new Error(store.notice?.text);
  }
  return store.graph;
"""
REMAKE = """
  try {
    return applyPatch(graph, remake(graph, given, false, store.scheme).patch);
  } catch (error) {
    if (error instanceof Refusal) return null;
    throw error;
  }
"""


def run(page, script, graph, argument=None, returns=Graph):
    arguments = [graph, SCHEME, [getattr(event, "text", "") for event in EVENTS], argument]
    code = f"async ([graph, scheme, messages, given]) => {{ {OPEN}{script} }}"
    whole = f"async (json) => JSON.stringify(await ({code})(JSON.parse(json)))"
    return msgspec.json.decode(page.evaluate(whole, msgspec.json.encode(arguments).decode()), type=returns)


def labelled(*labels, cuts=()):
    return replace(build(cuts), labels=labels)


def said(graph):
    return {(label.unit, label.criterion, label.value, label.words, label.origin) for label in graph.labels}


def marked_letters(graph):
    """Each marked character, by its place among all that is said without spaces, with the label on it."""
    letters = [(unit.id, at) for unit in graph.units for at, char in enumerate(unit.text) if char != " "]
    letters = [(unit, at) for unit, at in letters if not next(u for u in graph.units if u.id == unit).is_action]
    return {
        (place, label.value)
        for place, (unit, at) in enumerate(letters)
        for label in graph.labels
        if label.words and label.unit == unit and at in range(*label.words)
    }


numbers = st.integers(0, 30)
steps = st.lists(st.tuples(st.sampled_from(EDITS), numbers, numbers, numbers), min_size=15, max_size=40)


@settings(max_examples=40)
@given(steps)
def test_labels_stay_valid_and_with_their_words_and_undo_restores_them(bare_page, sequence):
    start = labelled(
        Label("u0", "act", "a", "suggested", model="tagger", confidence=0.5),
        Label("u0", "mention", "a", "drawn", words=(4, 14)),
    )
    patches, undone = run(bare_page, PLAY, start, sequence, tuple[list[Patch], Graph])
    assert diff(start, undone) == Patch()
    graph = start
    for patch in patches:
        before, graph = graph, apply_patch(graph, patch)
        check_graph(graph, EVENTS)
        assert label_faults(SCHEME, graph, {unit.id for unit in graph.units}, EVENTS, {}) == {}
        if len(graph.units) != len(before.units):
            assert marked_letters(graph) == marked_letters(before)


def test_a_split_places_labels_as_a_review_does(bare_page):
    start = labelled(
        Label("u0", "act", "a", "accepted", model="tagger", confidence=0.5),
        Label("u0", "topics", "b", "suggested", model="tagger", confidence=0.7),
        Label("u0", "mention", "a", "drawn", words=(4, 14)),
        Label("u0", "mention", "b", "drawn", words=(19, 24)),
    )
    (patch,), _ = run(bare_page, PLAY, start, [("split", 0, 10, 0)], tuple[list[Patch], Graph])
    split = apply_patch(start, patch)
    second = split.units[1].id
    assert set(split.labels) == {placed.shown for placed in moved_labels(start, split.units)}
    assert {(second, "act", "a", None, "suggested"), (second, "mention", "a", (0, 4), "drawn")} < said(split)
    assert diff(start, run(bare_page, MERGE_UP, split)) == Patch()


def test_a_merge_keeps_the_first_of_two_answers_as_a_suggestion(bare_page):
    graph = labelled(
        Label("u0", "act", "b", "drawn"),
        Label("u1", "act", "a", "drawn"),
        Label("u1", "topics", "a", "drawn"),
        cuts=[10],
    )
    assert said(run(bare_page, MERGE_UP, graph)) == {("u0", "act", "b", None, "suggested")}


def test_siding_with_one_annotator_gives_their_labels(bare_page):
    whole = labelled(
        Label("u0", "act", "a", "drawn"),
        Label("u0", "topics", "b", "drawn"),
        Label("u0", "why", "unsure", "drawn"),
        Label("u0", "mention", "a", "drawn", words=(4, 14)),
    )
    parts = labelled(
        Label("u0", "act", "b", "drawn"),
        Label("u1", "act", "a", "drawn"),
        Label("u1", "topics", "a", "drawn"),
        Label("u0", "mention", "b", "drawn", words=(0, 7)),
        cuts=[10],
    )
    theirs = {"anna": whole, "ben": parts}

    def meaning(graph):
        texts = {unit.id: unit.text for unit in graph.units}
        return {(texts[label.unit], label.criterion, label.value, label.words) for label in graph.labels}

    for name, graph in theirs.items():
        settled = run(bare_page, SIDE_WITH, merge(theirs, EVENTS), name)
        assert not has_disputes(settled)
        assert meaning(settled) == meaning(graph)


def test_a_label_is_made_again_over_a_suggestion_but_not_over_a_decision(bare_page):
    mine = Label("u0", "act", "a", "drawn")
    span = Label("u0", "mention", "a", "drawn", words=(19, 24))

    def remade(label, graph):
        graph = run(bare_page, REMAKE, graph, Patch(add=Graph(labels=(label,))), Graph | None)
        return graph and set(graph.labels)

    assert remade(mine, labelled(span)) == {mine, span}
    assert remade(mine, labelled(Label("u0", "act", "b", "suggested"))) == {mine}
    assert remade(mine, labelled(Label("u0", "act", "b", "drawn"))) is None
    assert remade(Label("u0", "topics", "a", "drawn"), labelled(Label("u0", "act", "b", "drawn"))) is None
    assert remade(span, labelled(cuts=[10])) is None


CAST = """async () => {
  const names = ["camera", "picking", "scene"];
  const [{ project, rayThrough }, { castRay, runOf }, { toWorld }] = await Promise.all(
    names.map((name) => import(`/js/viewer/${name}.js`)),
  );
  const world = toWorld([[0, 1, 0, "red"], [0, 1, 1, "blue"], [1, 2, 0, "red"], [2, 3, 1, "red"]]);
  const shot = { centre: [0, 1, 0], yaw: 15, pitch: 25, distance: 12 };
  const hit = (point) => castRay(rayThrough(project(point, shot, 1.5), shot, 1.5), world, arena);
  const arena = { low: [-5, 1, -5], high: [5, 9, 5] };
  const points = [[0.5, 1.5, 0], [0.3, 2, 1.8], [0.5, 1.2, 1], [-3.5, 1, -2.5], [9, 1, 0]];
  const hits = points.map(hit).map((each) => each && [each.block?.[3] ?? null, each.cell, each.face, each.beside]);
  return JSON.stringify([hits, runOf(world, [0, 1, 0, "red"])]);
}"""


def test_a_ray_finds_the_nearest_face_or_the_floor(bare_page):
    hits, run_of_red = msgspec.json.decode(bare_page.evaluate(CAST))
    front, top, hidden, floor, beyond = hits
    assert front == ["red", [0, 1, 0], [0, 0, -1], [0, 1, -1]]
    assert top == ["blue", [0, 1, 1], [0, 1, 0], [0, 2, 1]]
    assert hidden[0] == "red"
    assert floor == [None, [-4, 1, -3], [0, 1, 0], [-4, 1, -3]]
    assert beyond is None
    assert run_of_red == [[0, 1, 0, "red"], [1, 2, 0, "red"]]
