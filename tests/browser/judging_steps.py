"""What evaluators do on the judging screen, by keyboard, with the default rubric."""

from playwright.sync_api import expect

ACT_KEYS = {"Instruct B": "1", "Describe Target": "2", "Other": "6"}
CORRECTNESS_KEYS = {"Full": "q", "Partial": "w", "None": "e", "N/A": "r"}


def wait_for_scenario(page, number):
    expect(page.locator("#position")).to_contain_text(f"Scenario {number} ")


def candidate_texts(page):
    return page.locator(".candidate-text span[dir]").all_inner_texts()


def answer(page, opinion=lambda text: ("Instruct B", "Full")):
    """Answer every candidate on screen and submit. Returns the texts."""
    texts = candidate_texts(page)
    for act, correctness in map(opinion, texts):
        page.keyboard.type(ACT_KEYS[act] + CORRECTNESS_KEYS[correctness])
    page.keyboard.press("Enter")
    return texts


def expect_prefetch(page):
    """Around whatever brings up the first scenario: the reply that holds the second."""
    return page.expect_response(lambda response: response.request.post_data == '{"on_screen":1}')
