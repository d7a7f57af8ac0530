"""A chat corpus and a corpus with another world, each from the campaign's form to its report."""

from playwright.sync_api import expect

from tests.browser.campaign_steps import create_campaign, open_first_assignment
from tests.browser.editor_steps import add_link
from tests.browser.steps import invite, join, page_scrolls, serious_violations
from tests.server import Server

IMPORT = """
from annotator.accounts.projects import first_project
from tests.factories import make_chat_games, make_cube_games
make_chat_games(first_project())
make_cube_games(first_project())
"""


def test_two_corpora_go_through_a_campaign(tmp_path, new_page):
    with Server(tmp_path) as server:
        manager = join(new_page(), server.first_link, "maya")
        server.python(IMPORT)
        invitations = zip(invite(manager, "annotator", 2), ("anna", "ben"), strict=True)
        team = [join(new_page(), link, name) for link, name in invitations]
        for corpus, roles in (("Visites", "Guide and Visiteur"), ("Cubes", "Instructor and Follower")):
            create_campaign(manager, "anna", "ben", split="none", name=f"Of {corpus}", rounds=0, corpus=corpus)
            expect(manager.get_by_text(f"Expect it to do worse on “{corpus}”")).to_have_count(2)
            for annotator, relation in zip(team, ("Conditional", "Alternation"), strict=True):
                open_first_assignment(annotator)
                expect(annotator.get_by_text("parser not trained on this corpus")).to_be_visible()
                add_link(annotator, 0, 4, relation)
                assert not page_scrolls(annotator)
                annotator.keyboard.press("Control+Enter")
                annotator.keyboard.press("Enter")
                expect(annotator.get_by_role("status").filter(has_text="You have submitted")).to_be_visible()
            manager.get_by_role("link", name="Report", exact=True).click()
            expect(manager.get_by_text(f"the corpus “{corpus}” (with the roles {roles})")).to_be_attached()
            expect(manager.get_by_text("2 annotators submitted 2 of the 2 planned graphs")).to_be_attached()
            assert serious_violations(manager) == []
