"""Merges made by the server, settled by the page's own code."""

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.sdrt.checks import check_graph
from annotator.sdrt.graph import Graph, Group
from annotator.sdrt.matching import extents
from annotator.sdrt.merge import has_disputes, merge
from tests.annotator.sdrt.merge_cases import EVENTS, build, graphs

pytest_plugins = ["tests.browser.bare_page"]

SIDE_WITH = """async ([graph, messages, name]) => {
  const { Store } = await import("/js/editor/store.js");
  const { findDisputes, settle, versionOf } = await import("/js/editor/dispute-edits.js");
  const store = new Store(JSON.parse(graph), [], messages);
  for (let dispute; ([dispute] = findDisputes(store.outline)).length; ) {
    const edit = () => settle(store.outline, dispute, versionOf(dispute, name), "", messages);
    if (!store.run(edit)) throw new Error(store.notice?.text);
  }
  return JSON.stringify(store.graph);
}"""


def meaning(graph):
    """Its units, and its links by the units that their ends cover."""
    units, groups = extents(graph), {group.id: group.members for group in graph.groups}

    def covered(name):
        return frozenset().union(*map(covered, groups[name])) if name in groups else frozenset([units[name]])

    return list(units.values()), {(covered(link.source), covered(link.target), link.type) for link in graph.links}


@settings(max_examples=60)
@given(st.lists(graphs(), min_size=2, max_size=3), st.sampled_from("ab"))
def test_siding_with_one_annotator_throughout_gives_their_graph(bare_page, theirs, name):
    named = dict(zip("abc", theirs, strict=False))
    merged = msgspec.json.encode(merge(named, EVENTS)).decode()
    messages = [getattr(event, "text", "") for event in EVENTS]
    settled = msgspec.json.decode(bare_page.evaluate(SIDE_WITH, [merged, messages, name]), type=Graph)
    check_graph(settled, EVENTS)
    assert not has_disputes(settled)
    assert meaning(settled) == meaning(named[name])


@pytest.mark.parametrize(("name", "groups"), [("a", 0), ("b", 1)])
def test_a_group_that_one_annotator_drew_is_a_dispute(bare_page, name, groups):
    plain = build()
    grouped = build(groups=[Group("g", tuple(unit.id for unit in plain.units[:2]))])
    merged = merge({"a": plain, "b": grouped}, EVENTS)
    assert has_disputes(merged)
    settled = bare_page.evaluate(SIDE_WITH, [msgspec.json.encode(merged).decode(), [], name])
    assert msgspec.json.decode(settled, type=Graph).groups == grouped.groups[:groups]
