"""What a person last saw on screen is what counts, or the screen says that it does not."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.editor_steps import add_link, delete_link, links_into
from tests.browser.judging_steps import answer, expect_prefetch, wait_for_scenario
from tests.browser.steps import serious_violations, wait_until_saved
from tests.server import PASSWORD, Server

SCENE = """
import json
from annotator.accounts.projects import first_project
from evaluation.protocol.crowd import Crowd
from tests.annotator.discourse.campaigns.scenes import *
from tests.factories import *
from tests.server import PASSWORD
from tests.study_factories import make_study
project = first_project()
make_games(project, 24)
manager, people = make_member(project, "manager"), []
for number in range(22):
    member = make_member(project, "annotator", f"person-{number}")
    if number < 3:
        member.user.set_password(PASSWORD)
        member.user.save()
    study = make_study(project, count=2, games=0, evaluators=1, crowd=Crowd("C0DE", "%s/healthz"))
    assert len({item.game_id for item in study.items.all()}) == 2  # or one scenario would lock the other
    study.people.add(member.user, manager.user)
    people.append({"name": member.user.username, "study": study.pk, "link": study.crowd_secret})
    if number < 3:
        people[-1]["graph"] = graphs_of(make_campaign(manager, [member], split="test", number=1))[0].pk
    if number == 3:
        campaign = make_campaign(manager, [member], split="test", number=1, start="parser", parser="bilstm")
        people[-1]["parsed"] = graphs_of(campaign)[0].pk
    people[-1]["session"] = client_for(member).cookies["blocktalk_session"].value
print(json.dumps([client_for(manager).cookies["blocktalk_session"].value, people]))
"""


class Site(Server):
    def sign_in(self, page, session):
        self.give_cookies(page, {"blocktalk_session": session})
        return page

    def ask(self, page, path, method="GET", **data):
        """As the manager."""
        token = "t" * 32
        headers = {"Cookie": f"blocktalk_session={self.manager}; blocktalk_csrf={token}", "X-CSRFToken": token}
        response = page.request.fetch(f"{self.api_url}/{path}", method=method, headers=headers, data=data or None)
        assert response.ok, response.text()
        return response.json()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("home"), "--no-worker") as started:
        started.manager, started.people = json.loads(started.python(SCENE % started.url))
        yield started


@pytest.fixture
def page(site, new_page):
    """An evaluator at the first of their own study's two scenarios."""
    person = site.people.pop()
    page = site.sign_in(new_page(), person["session"])
    page.person = person
    with expect_prefetch(page):  # which would otherwise meet whatever the test does next
        page.goto(f"{site.project_url}/judge/{person['study']}/")
    wait_for_scenario(page, 1)
    return page


@pytest.fixture
def editor_page(site, new_page):
    person = site.people.pop(0)
    page = site.sign_in(new_page(), person["session"])
    page.person = person
    page.goto(f"{site.project_url}/graphs/{person['graph']}/")
    wait_until_saved(page)
    return page


def counted(site, page):
    """The correctness of the top candidate, in each scenario of the export."""
    rows = site.ask(page, f"studies/{page.person['study']}/judgments/")["results"]
    tops = [row for row in rows if (row["criterion"], row["position"]) == ("correctness", 1)]
    return sorted(row["stored"] for row in tops)


def judge_and_go_back(page):
    answer(page)
    wait_for_scenario(page, 2)
    page.keyboard.press("[")
    wait_for_scenario(page, 1)


def second_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    return tab


def test_a_changed_answer_counts_once_it_says_saved(site, page):
    judge_and_go_back(page)
    page.keyboard.press("e")
    wait_until_saved(page)
    assert counted(site, page) == ["None"]
    page.keyboard.press("]")
    wait_for_scenario(page, 2)
    answer_keys = "1w1w["  # going back from a new scenario submits it, if it is fully answered
    page.keyboard.type(answer_keys)
    wait_for_scenario(page, 1)
    assert counted(site, page) == ["None", "Partial"]


def test_an_unfinished_change_is_named_and_holds_back_the_redirect(site, new_page):
    page, person = new_page(), site.people.pop()
    page.person = person
    page.clock.install()
    page.goto(f"{site.url}/crowd/{person['link']}/?PROLIFIC_PID=w1")
    page.get_by_role("button", name="Start").click()
    for number in (1, 2):
        wait_for_scenario(page, number)
        answer(page)
    expect(page.get_by_text("You will be sent on in a few seconds.")).to_be_visible()
    page.keyboard.press("[")
    wait_for_scenario(page, 2)
    page.clock.fast_forward("00:20")
    page.keyboard.press("1")
    expect(page.locator("#problem")).to_contain_text("These answers are not counted. Your change is unfinished")
    expect(page.locator("#save-state")).to_have_text("1 scenario not counted")

    page.reload()
    expect(page.locator(".completion-code")).to_have_text("C0DE")
    expect(page.locator("#uncounted")).to_contain_text("Scenario 2: your last answers are not counted.")
    assert serious_violations(page) == []
    page.clock.fast_forward("00:20")
    page.get_by_role("button", name="Discard the change").click()
    wait_until_saved(page)
    assert counted(site, page) == ["Full", "Full"]
    page.clock.fast_forward("00:08")
    page.wait_for_url("**/healthz")


def test_a_comment_with_half_an_emoji_is_saved(site, page):
    judge_and_go_back(page)
    page.locator("#comment").evaluate("box => { box.value = 'a\\ud83d\\0'; box.dispatchEvent(new Event('input')); }")
    wait_until_saved(page)
    rows = site.ask(page, f"studies/{page.person['study']}/judgments/")["results"]
    assert {row["comment"] for row in rows} == {"a\ufffd"}


def test_nothing_can_be_answered_while_the_screen_loads(site, page):
    judge_and_go_back(page)
    page.context.set_offline(True)
    page.keyboard.press("]")
    expect(page.locator("#position")).to_have_text("Loading…")
    expect(page.locator("#save-state")).to_contain_text("The server cannot be reached")
    page.keyboard.press("e")
    expect(page.locator(".candidate .options button:enabled")).to_have_count(0)
    assert "None" not in page.locator(".candidate [aria-pressed=true] span").all_text_contents()
    page.context.set_offline(False)
    wait_for_scenario(page, 2)


def test_a_second_tab_shows_the_latest_answers_and_builds_on_them(site, page):
    other = second_tab(page)
    wait_for_scenario(other, 1)
    answer(page)
    expect(other.locator("#submit span")).to_have_text("Go on")
    other.keyboard.press("e")
    wait_until_saved(other)
    assert counted(site, page) == ["None"]


def test_answers_that_another_browser_overtook_are_named_and_can_be_submitted(site, page, new_page):
    other = site.sign_in(new_page(), page.person["session"])
    other.goto(page.url)
    wait_for_scenario(other, 1)
    answer(other)
    wait_until_saved(other)
    page.context.set_offline(True)
    answer(page, lambda text: ("Other", "None"))
    page.context.set_offline(False)
    expect(page.locator("#save-state")).to_have_text("1 scenario not counted")
    page.reload()
    wait_for_scenario(page, 2)
    expect(page.locator("#uncounted")).to_contain_text("answered in another tab or browser")
    page.get_by_role("button", name="Open it").click()
    wait_for_scenario(page, 1)
    page.get_by_role("button", name="Submit").click()
    wait_until_saved(page)
    assert counted(site, page) == ["None"]


def test_an_answer_refused_during_a_pause_is_there_to_submit_afterwards(site, page):
    site.ask(page, f"studies/{page.person['study']}/", "PATCH", state="paused")
    answer(page, lambda text: ("Other", "Partial"))
    expect(page.locator("#uncounted")).to_contain_text("This study is paused.")
    site.ask(page, f"studies/{page.person['study']}/", "PATCH", state="open")
    page.reload()
    wait_for_scenario(page, 1)
    advice = "refused at the time: “This study is paused.” Submit them to try again."
    expect(page.locator("#problem")).to_contain_text(advice)
    page.set_viewport_size({"width": 768, "height": 768})
    assert page.locator("#save-state").bounding_box()["height"] < 30  # one line
    page.keyboard.press("Enter")
    wait_for_scenario(page, 2)
    wait_until_saved(page)
    assert counted(site, page) == ["Partial"]


def test_someone_who_is_taken_off_the_study_is_told(site, page):
    study = f"Study.objects.get(pk={page.person['study']})"
    site.python(f"from evaluation.studies.models import Study; {study}.people.clear()")
    answer(page)
    expect(page.get_by_role("heading", name="You can no longer open this study")).to_be_visible()
    expect(page.locator("#uncounted")).to_contain_text("are not counted. You can no longer open this study.")
    expect(page.get_by_role("button", name="Open it")).to_have_count(0)
    page.goto(f"{site.project_url}/")
    expect(page.locator("#unsent")).to_contain_text("was not saved. You can no longer open it.")
    expect(page.locator("#unsent a")).to_have_count(0)


def test_first_answers_that_can_no_longer_be_submitted_are_named(site, page):
    page.keyboard.type("1q1q")
    expect(page.locator("#save-state")).to_have_text("Draft kept, not submitted yet")
    site.ask(page, f"studies/{page.person['study']}/", "PATCH", state="closed")
    page.reload()
    expect(page.locator("#uncounted")).to_contain_text("You had not submitted them. This study is closed.")
    page.get_by_role("button", name="Open it").click()
    expect(page.locator("#problem")).to_contain_text("These answers are not counted. You had not submitted them.")
    expect(page.locator("#save-state")).to_have_text("1 scenario not counted")
    page.get_by_role("button", name="Discard the change").click()
    expect(page.locator("#problem")).to_have_text("This study is closed.")
    wait_until_saved(page)


def test_a_double_click_discards_one_scenario(site, page):
    answer(page)
    wait_for_scenario(page, 2)
    answer(page)
    expect(page.locator("#ending")).to_be_visible()
    for number in (2, 1):
        page.keyboard.press("[")
        wait_for_scenario(page, number)
        page.keyboard.press("1")
    expect(page.locator("#save-state")).to_have_text("2 scenarios not counted")
    page.reload()
    expect(page.locator("#ending")).to_be_visible()
    page.get_by_role("button", name="Discard the change").first.dblclick()
    expect(page.locator("#save-state")).to_have_text("1 scenario not counted")


def test_work_is_not_saved_as_that_of_whoever_signs_in_next(site, page):
    successor = site.people.pop()
    site.sign_in(page, successor["session"])
    answer(page)
    expect(page.locator("#save-state")).to_contain_text("Not saved yet. You have been signed out.")
    assert counted(site, page) == []
    site.sign_in(page, page.person["session"])
    wait_until_saved(page)
    assert counted(site, page) == ["Full"]


def test_the_count_grows_when_more_comes_free_than_was_expected(site, page, new_page):
    answer(page)
    wait_for_scenario(page, 2)
    wait_until_saved(page)
    other = site.sign_in(new_page(), site.manager)
    other.route("**/next/", lambda route: route.abort())
    other.goto(page.url)
    page.get_by_role("button", name="Leave").click()
    page.get_by_role("button", name="Leave the study").click()
    expect(page.locator("#ending")).to_be_visible()
    other.unroute("**/next/")
    expect(other.locator("#position")).to_have_text("Scenario 1 · 0 of 1 judged")


def test_leaving_frees_the_claims_at_once(site, page, new_page):
    page.get_by_role("button", name="Leave").click()
    page.get_by_role("button", name="Leave the study").click()
    expect(page.get_by_role("heading", name="You have left the study")).to_be_visible()
    other = site.sign_in(new_page(), site.manager)
    other.goto(page.url)
    for number in (1, 2):
        wait_for_scenario(other, number)
        answer(other)
    wait_until_saved(other)
    expect(page.locator("#earlier")).to_be_disabled()  # going back would claim a scenario again
    page.get_by_role("button", name="Go on judging").click()
    expect(page.locator("#earlier")).to_be_enabled()
    page.keyboard.press("[")
    expect(page.locator("#problem")).to_contain_text("no longer reserved for you, and other evaluators have taken it")
    expect(page.locator(".candidate .options button:enabled")).to_have_count(0)


def test_no_button_looks_ready_before_its_script_is(site, new_page):
    person = site.people[-1]
    page = site.sign_in(new_page(java_script_enabled=False), person["session"])
    page.goto(f"{site.project_url}/judge/{person['study']}/")
    expect(page.locator("main button:enabled")).to_have_text(["Keys ?"])  # which the site's own script serves


def test_a_judgment_that_the_first_release_left_in_the_browser_is_saved(site, page):
    data = json.loads(page.locator("#judge-data").text_content())
    work = {"answers": [{"acts": ["Other"], "correctness": "N/A"}] * 2, "comment": "", "seconds": 3, "revision": 0}
    body = work | {"key": "old", "skip": None, "next": {"on_screen": 2}}
    left = [{"url": data["next_url"].replace("next/", "sheets/1/judgments/"), "body": body}]
    page.evaluate("([key, value]) => localStorage[key] = value", [f"outbox:{data['outbox']}", json.dumps(left)])
    page.reload()
    wait_for_scenario(page, 2)
    assert counted(site, page) == ["N/A"]


def test_a_judgment_that_the_second_release_left_in_the_browser_is_saved(site, page):
    data = json.loads(page.locator("#judge-data").text_content())
    owner, sheet = page.locator("body").get_attribute("data-person"), data["next_url"].replace("next/", "sheets/1/")
    work = {"answers": [{"acts": ["Other"], "correctness": "N/A"}] * 2, "comment": "", "seconds": 3, "revision": 0}
    write = {"id": "old", "order": 1, "topic": data["outbox"], "page": {"title": "Pilot", "url": "/"}, "chain": sheet}
    write |= {"url": f"{sheet}judgments/", "body": work | {"key": "old", "skip": None}}
    page.evaluate("([key, value]) => localStorage[key] = value", [f"write:{owner}:old", json.dumps(write)])
    page.reload()
    wait_for_scenario(page, 2)
    assert counted(site, page) == ["N/A"]


def test_a_parsers_refused_update_is_not_called_the_persons_work(site, page):
    owner = page.locator("body").get_attribute("data-person")
    for topic, by_parser in (("own", False), ("parser", True)):
        place, body = {"title": topic, "url": "/"}, {"patch": {}, "by_parser": by_parser}
        write = {"id": topic, "order": 1, "topic": topic, "page": place, "body": body, "refusal": "No."}
        page.evaluate("([key, value]) => localStorage[key] = value", [f"write:{owner}:{topic}", json.dumps(write)])
    page.goto(f"{site.project_url}/")
    expect(page.locator("#unsent a")).to_have_text(["own"])


def submit_graph(page):
    page.locator("#hand-in").click()
    page.locator("#hand-in-now").click()


def exported_links(site, page):
    [dialogue] = site.ask(page, f"graphs/{page.person['graph']}/export/?to=json")
    return {(link["x"], link["y"], link["type"]) for link in dialogue["relations"]}


def test_submit_includes_what_a_closed_tab_decided_offline(site, editor_page):
    page, other = editor_page, second_tab(editor_page)
    wait_until_saved(other)
    page.context.set_offline(True)
    add_link(other, 0, 2, "Comment")
    other.close()
    page.context.set_offline(False)
    submit_graph(page)
    expect(page.locator(".notice.success")).to_contain_text("You have submitted")
    assert exported_links(site, page) == {(0, 2, "Comment")}


def test_submit_shows_what_another_browser_changed_before_it_goes_on(site, editor_page, new_page):
    page, other = editor_page, site.sign_in(new_page(), editor_page.person["session"])
    other.goto(page.url)
    add_link(other, 0, 2, "Comment")
    wait_until_saved(other)
    submit_graph(page)
    expect(page.locator("#status")).to_contain_text("The graph had been changed elsewhere")
    assert links_into(page, 2) == [("Comment", "drawn")]
    submit_graph(page)
    expect(page.locator(".notice.success")).to_contain_text("You have submitted")


def test_submit_works_after_signing_in_again_in_another_tab(site, editor_page):
    page, other = editor_page, second_tab(editor_page)
    other.get_by_role("button", name="Sign out").click()
    other.get_by_label("Username").fill(page.person["name"])
    add_link(page, 0, 2, "Comment")
    other.get_by_label("Password").fill(PASSWORD)
    other.get_by_role("button", name="Sign in").click()
    expect(other.get_by_role("button", name="Sign out")).to_be_visible()
    submit_graph(page)
    expect(page.locator(".notice.success")).to_contain_text("You have submitted")
    assert exported_links(site, page) == {(0, 2, "Comment")}


def test_a_late_answer_of_the_parser_does_not_undo_a_submission(site, new_page):
    [person] = [each for each in site.people if "parsed" in each]
    page, held = site.sign_in(new_page(), person["session"]), {}
    with page.expect_response("**/suggestions/"):
        page.goto(f"{site.project_url}/graphs/{person['parsed']}/")
    page.route("**/suggestions/", lambda route: held.setdefault("suggestions", route))
    page.route("**/submit/", lambda route: held.setdefault("submit", route))
    with page.expect_request("**/suggestions/"):
        delete_link(page, 3)
    page.locator("#hand-in").click()
    with page.expect_request("**/submit/"):
        page.locator("#hand-in-now").click(no_wait_after=True)
    answer = held["suggestions"].fetch()
    assert answer.json()["patch"]["add"]
    held["suggestions"].fulfill(response=answer)
    page.wait_for_timeout(1000)  # time enough to save the update, if the page took it
    held["submit"].continue_()
    expect(page.locator(".notice.success")).to_contain_text("You have submitted")
