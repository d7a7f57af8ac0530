import json
from urllib.parse import urljoin

from msgspec.structs import replace
from playwright.sync_api import expect

from annotator.sdrt.graph import Graph, Link
from benchmarks.corrections import live, steps
from benchmarks.inputs import weights_of
from parser_worker.ml.bilstm.parser import BilstmParser
from tests.browser.editor_site import press
from tests.browser.editor_steps import links_into, select_unit, unit_row
from tests.browser.steps import wait_until_saved

pytest_plugins = ["tests.browser.editor_site"]

UNTIL_SUGGESTED = """async (wanted) => {
  const { store } = await import(document.querySelector("script[src*='editor/editor']").src);
  const shown = () => store.graph.links.filter((link) => link.origin === "suggested")
    .map((link) => [link.source, link.target, link.type].join(" ")).sort().join();
  await new Promise((done, fail) => {
    setTimeout(() => fail(new Error(`The editor suggests ${shown()}, not ${wanted}`)), 30000);
    store.subscribe(() => shown() === wanted && done());
  });
}"""


def saved(editor, page):
    wait_until_saved(page)
    return editor.stored(page)


def ask(page, name):
    data = json.loads(page.locator("#editor-data").text_content())
    return page.request.get(urljoin(page.url, data["urls"].get(name) or data[name])).json()


def simulate(page, gold):
    """Press the simulated annotator's keys. The editor must suggest what the simulation saw, at every step."""
    parser = live(BilstmParser(weights_of("bilstm")), gold.units)

    def suggest(confirmed, rejected):
        links = parser(confirmed, rejected)
        page.evaluate(UNTIL_SUGGESTED, ",".join(sorted(" ".join(link.key) for link in links)))
        return links

    select_unit(page, 0)
    for step in steps(gold, suggest):
        press(page, " ".join(step.moving + step.keys))
        yield step.kind


def test_the_simulated_annotators_keys_make_the_gold_graph_with_one_revision_a_decision(editor, new_page):
    page = editor.edit(new_page(), "parsed")
    graph = editor.stored(page)
    ids = [unit.id for unit in graph.units]
    links = [link for link in graph.links if link.target not in (ids[4], ids[7])]
    links[0] = replace(links[0], type="Sequence")
    links += [Link(ids[0], ids[target], "Explanation", "drawn") for target in (4, 9)]
    kinds = list(simulate(page, Graph(graph.units, tuple(links))))

    assert set(kinds) == {"accepted", "relabelled", "replaced", "rejected", "added"}
    assert {link.key for link in saved(editor, page).links} == {link.key for link in links}
    pk = page.url.split("/graphs/")[1].split("/")[0]
    counting = f"""
from annotator.discourse.models import Revision
from evaluation.reports.discourse.records import _edits
print(_edits(Revision.objects.filter(graph={pk}), "graph")[{pk}][0])"""
    assert int(editor.python(counting).splitlines()[-1]) == len(kinds)


def test_a_drawn_link_replaces_a_suggestion_unless_that_is_accepted_first(editor, new_page):
    page = editor.edit(new_page(), "parsed")
    page.route("**/suggestions/", lambda route: route.abort())  # so that only these edits change the graph
    start = editor.stored(page)
    ids = [unit.id for unit in start.units]
    sole = [link for link in start.links if sum(other.target == link.target for other in start.links) == 1]
    wrong, right, *_ = (link for link in sole if ids.index(link.source) > 2)
    number, status = ids.index(wrong.target), page.locator("#status")

    select_unit(page, number)
    expect(status).to_contain_text("A distance, then a letter, replaces it.")
    unit_row(page, 1).locator(".unit-speaker").drag_to(unit_row(page, number).locator(".unit-speaker"))
    expect(status).to_contain_text("It replaces")
    page.locator("#types").get_by_role("button", name="Comment").click()
    replaced = saved(editor, page)
    assert set(replaced.links) ^ set(start.links) == {wrong, Link(ids[1], wrong.target, "Comment", "drawn")}
    offered = ask(page, "suggestionsUrl")["alternatives"]
    assert wrong.key[:2] not in {(link["source"], link["target"]) for link in offered}
    press(page, "Control+z")
    assert set(saved(editor, page).links) == set(start.links)

    select_unit(page, beside := ids.index(right.target))
    expect(status).to_contain_text("Enter accepts this suggestion")
    page.keyboard.type(str(beside))
    press(page, "Enter")
    expect(status).not_to_contain_text("It replaces")
    press(page, "m")
    assert links_into(page, beside) == [(right.type, "accepted"), ("Comment", "drawn")]

    # In the Review tab, digits take alternatives until Replace frees them.
    select_unit(page, number)
    press(page, "Shift+R")
    select_unit(page, number)
    press(page, "Shift+J")
    page.keyboard.type(f"{number}m")
    assert links_into(page, number) == [("Comment", "drawn")]
    expect(page.locator(".unit.selected .unit-number")).not_to_have_text(str(number))
    expect(page.get_by_role("button", name="Replace")).to_be_visible()
