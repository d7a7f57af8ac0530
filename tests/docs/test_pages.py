"""The manual's links, and its list of commands."""

import re

import pytest
from django.core.management import get_commands, load_command_class

from tests.docs.test_commands import PAGES
from tests.server import ROOT


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_every_command_is_listed_with_flags_that_it_has():
    usages = re.findall(r"`([a-z_]+)((?: [^`]*)?)`", (ROOT / "docs/reference/commands.md").read_text(encoding="utf-8"))
    ours = {name: app for name, app in get_commands().items() if not app.startswith(("django", "axes", "rest_"))}
    assert ours.keys() <= {name for name, _ in usages}
    for name, usage in usages:
        if name in ours and name != "export":
            known = load_command_class(ours[name], name).create_parser("blocktalk", name).format_help()
            assert set(re.findall(r"--[a-z-]+", usage)) <= set(re.findall(r"--[a-z-]+", known)), name
