"""The manual's links, and its lists of pages, commands, settings and public names."""

import re
from importlib import import_module

import pytest
from django.core.management import get_commands, load_command_class

from tests.docs.test_commands import PAGES
from tests.server import ROOT

DOCS = ROOT / "docs"


def read(page):
    return (DOCS / page).read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", read(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    text = re.sub(r"`[^`\n]+`", "code", read(page))  # Markdown that is quoted as code links nowhere
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_every_command_is_listed_with_flags_that_it_has():
    usages = re.findall(r"`([a-z_]+)((?: [^`]*)?)`", read("reference/commands.md"))
    ours = {name: app for name, app in get_commands().items() if not app.startswith(("django", "axes", "rest_"))}
    assert ours.keys() <= {name for name, _ in usages}
    for name, usage in usages:
        if name in ours and name != "export":
            known = load_command_class(ours[name], name).create_parser("blocktalk", name).format_help()
            assert set(re.findall(r"--[a-z-]+", usage)) <= set(re.findall(r"--[a-z-]+", known)), name


def test_the_index_lists_every_task_and_reference_page():
    pages = [*DOCS.glob("how-to/*.md"), *DOCS.glob("reference/*.md")]
    listed = re.findall(r"\]\(((?:how-to|reference)/[^)#]*)", read("README.md"))
    assert {DOCS / name for name in listed} == set(pages)


def test_every_setting_is_listed():
    source = (ROOT / "annotator/site/settings.py").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `(\w+)`", read("reference/settings.md"), re.MULTILINE)
    assert set(listed) == set(re.findall(r'env\.\w+\("(\w+)"', source))


def test_the_promised_names_can_be_imported():
    rows = re.findall(r"^\| `([a-z_.]+)` \| (.*) \|$", read("api.md"), re.MULTILINE)
    assert rows
    for module, names in rows:
        assert set(re.findall(r"\w+", names)) <= set(dir(import_module(module))), module
