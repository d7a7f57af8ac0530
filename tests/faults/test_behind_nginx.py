"""The shipped nginx file, with HTTPS and a sub-path, in front of a team's installation."""

import json
import re
import subprocess

import pytest
from playwright.sync_api import expect

from benchmarks.building.aiming import press
from tests.browser.conftest import browser, new_page  # noqa: F401
from tests.browser.judging_steps import answer, wait_for_scenario
from tests.browser.steps import join, wait_until_saved
from tests.corpus_files import msdc_file
from tests.faults.installations import team
from tests.server import ROOT
from tests.services import free_port, program, wait_for

GAME = """
import json
from annotator.accounts.projects import first_project
from tests.factories import client_for, make_member
from tests.play_factories import make_match, make_room
project = first_project()
people = [make_member(project, "evaluator") for _ in range(2)]
match = make_match(make_room(project, project.corpora.get(key=":demo"), split="demo", absence_seconds=3600), *people)
print(json.dumps([match.pk, [{k: v.value for k, v in client_for(each).cookies.items()} for each in people]]))
"""


def start_nginx(folder, port, webs):
    files = ["-keyout", folder / "key.pem", "-out", folder / "certificate.pem"]
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1", *files]
    subprocess.run([program("openssl"), *request], check=True, capture_output=True)
    site = (ROOT / "deploy" / "nginx.conf").read_text().replace("/etc/blocktalk", str(folder))
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}")
    site = re.sub(r":800(\d);", lambda found: f":{webs[int(found[1]) - 1].port};", site)
    paths = "".join(f"{name}_temp_path {folder};" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {paths} {site} }}"
    (folder / "nginx.conf").write_text(main)
    process = subprocess.Popen([program("nginx"), "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"])
    wait_for(lambda: (folder / "pid").exists() or process.poll() is not None)
    return process


@pytest.fixture
def site(tmp_path):
    address = f"https://127.0.0.1:{(port := free_port())}/blocktalk"
    with team(tmp_path, prefix="/blocktalk", BLOCKTALK_URL=address, BLOCKTALK_PROXIES="1") as installation:
        nginx = start_nginx(tmp_path, port, installation.webs)
        yield address, installation
        nginx.terminate()
        nginx.wait(30)


def open_game(address, web, new_page):  # noqa: F811
    """A page whose stream fails asks for the game instead. That is barred here, so news can only come by stream."""
    match, cookies = json.loads(web.python(GAME))
    pages = [new_page(ignore_https_errors=True) for _ in cookies]
    for page, own in zip(pages, cookies, strict=True):
        web.give_cookies(page, own)
        page.route(f"**/matches/{match}/", lambda route: route.abort())
        with page.expect_response(f"{address}/api/v1/projects/main/matches/{match}/stream/*") as stream:
            page.goto(f"{address}/p/main/play/games/{match}/")
        assert stream.value.headers["content-type"] == "text/event-stream"
    return pages


def test_people_join_upload_play_and_judge_and_one_web_process_can_go(site, new_page):  # noqa: F811
    address, installation = site
    page = new_page(ignore_https_errors=True)
    # Each process prints a link, and each of them works until one has been used.
    join(page, installation.webs[0].first_link, "maya")
    assert page.request.get(installation.webs[1].first_link).status == 404
    assert all(cookie["secure"] and cookie["path"] == "/blocktalk" for cookie in page.context.cookies())
    wait_for(lambda: page.request.get(f"{address}/healthz?all").json()["workers"] == 2)
    assert "max-age" in page.request.get(f"{address}/healthz?all").headers["strict-transport-security"]

    page.get_by_role("link", name="Import a corpus").click()
    page.get_by_label("Corpus files").set_input_files({"name": "a.json", "mimeType": "", "buffer": msdc_file()})
    page.get_by_role("button", name="Upload and import").click()
    expect(page.locator(".job-message")).to_contain_text("1 graph")

    architect, builder = open_game(address, installation.webs[0], new_page)
    architect.get_by_label("Your message").fill("one red block")
    press(architect, "Enter")
    expect(builder.locator("#messages p")).to_have_text("one red block")
    press(builder, "s Space")
    expect(architect.locator("#moves")).to_contain_text("The Builder placed red")
    for player in (architect, builder):
        player.close()

    installation.webs[0].process.kill()
    page.goto(f"{address}/")
    page.locator(".row", has_text="Demo study").get_by_role("link", name="Start judging").click()
    wait_for_scenario(page, 1)
    answer(page)
    wait_for_scenario(page, 2)
    wait_until_saved(page)
    assert (
        installation.webs[1].python("from evaluation.studies.models import *; print(Judgment.objects.count())") == "1"
    )
