"""A review that starts again after its only annotator has gone against it."""

from playwright.sync_api import expect

from tests.browser.editor_site import numbered_links
from tests.browser.steps import serious_violations, wait_until_saved

pytest_plugins = ["tests.browser.editor_site"]

# The reviewer accepts a link and draws another. Anna then deletes the first, and merges the second's units.
SCENE = """
from msgspec.structs import replace
from annotator.accounts.models import Membership
from annotator.discourse.campaigns.reviewing import send_back, start_review, submit
from tests.annotator.discourse.campaigns.scenes import *
maya = Membership.objects.get(user__username="maya")
[anna] = team = make_team(maya.project, "returning-anna")
campaign = make_campaign(maya, team, dialogues=["shed"])
[hers], item = graphs_of(campaign), campaign.items.get()
annotate(anna, hers, (0, 1, "Result"))
review = start_review(member=maya, item=item)
accepted = replace(review.graph.links[0], origin="accepted")
save(maya, review, replace(review.graph, links=(accepted, *links((4, 5, "Contrast")))))
hand_over(send_back, maya, hers, "Look again.")
units = hers.graph.units
whole = replace(units[4], text=f"{units[4].text} {units[5].text}", spans=units[4].spans + units[5].spans)
save(anna, hers, replace(hers.graph, units=(*units[:4], whole, *units[6:]), links=()))
hand_over(submit, anna, hers)
print(start_review(member=maya, item=item).pk)
"""


def test_the_earlier_review_is_a_side_in_what_came_back_against_it(editor, new_page):
    editor.graphs["returned"] = editor.python(SCENE).splitlines()[-1]
    page = editor.open(new_page(), "returned")
    expect(page.get_by_role("button", name="Disputes")).to_have_text("Disputes2")
    expect(page.locator(".version > b")).to_have_text(["returning-anna", "earlier review"])
    assert serious_violations(page) == []
    page.keyboard.press("1")
    expect(page.get_by_text("One unit or two?")).to_be_visible()
    page.keyboard.press("2")
    expect(page.get_by_text("No dispute is left.")).to_be_visible()
    wait_until_saved(page)
    graph = editor.stored(page)
    assert (len(graph.units), numbered_links(graph)) == (9, {(4, 5, "Contrast")})
