"""The manual names what the product has, and links to what exists."""

import re

import pytest

from podsync.settings import Settings
from tests.support.system import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_every_setting_is_documented():
    documented = set(re.findall(r"`([A-Z_]+)`", (ROOT / "docs/settings.md").read_text()))
    assert {name.upper() for name in Settings.model_fields} <= documented


def test_every_command_is_documented():
    commands = {path.stem for path in (ROOT / "podsync/management/commands").glob("[a-z]*.py")} - {"help"}
    assert commands <= set(re.findall(r"`(\w+)", (ROOT / "docs/commands.md").read_text()))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
