"""What people do with campaigns in the browser."""

from playwright.sync_api import expect


def create_campaign(manager, *annotators, split, name="Parser corrections", number=1, rounds=1, corpus=""):
    """Make a campaign in which every annotator corrects the parser on every dialogue, and wait until it is open."""
    manager.get_by_role("link", name="Campaigns", exact=True).click()
    manager.get_by_role("link", name="New campaign").click()
    if corpus:
        chosen = manager.get_by_role("navigation", name="Corpus").get_by_role("link", name=corpus)
        chosen.click()
        expect(chosen).to_have_attribute("aria-current", "page")
    manager.get_by_label("Name", exact=True).fill(name)
    manager.get_by_label("Split").select_option(split)
    manager.get_by_label("How many").fill(str(number))
    for annotator in annotators:
        manager.get_by_label(annotator, exact=True).check()
    manager.get_by_label("Annotators a dialogue").fill(str(len(annotators)))
    manager.get_by_label("Review rounds").fill(str(rounds))
    manager.get_by_label("A parser's suggestions").check()
    manager.get_by_role("button", name="Create campaign").click()
    expect(manager.locator("h1 ~ .badge.open")).to_be_visible(timeout=90_000)


def open_first_assignment(annotator):
    """From any page to the editor, through the home page and the person's list."""
    annotator.get_by_role("link", name="Home", exact=True).click()
    annotator.get_by_role("link", name="Annotate", exact=True).first.click()
    annotator.locator(".assignments a").first.click()
    annotator.wait_for_url("**/graphs/*/")
