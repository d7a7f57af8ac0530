"""The shipped nginx file, with HTTPS and a sub-path, in front of a team's installation."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import browser, new_page  # noqa: F401
from tests.browser.judging_steps import answer, wait_for_scenario
from tests.browser.steps import join, wait_until_saved
from tests.corpus_files import msdc_file
from tests.faults.installations import team
from tests.server import ROOT
from tests.services import free_port, program, wait_for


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


def test_people_join_upload_and_judge_and_one_web_process_can_go(site, new_page):  # noqa: F811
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
