"""A real Chromium. Import both fixtures: `from tests.support.browser import browser, page`."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")


def launch(playwright):
    """Names under `.test` lead to this machine, and no other name resolves."""
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    rules = "MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.*"
    arguments = [f"--host-resolver-rules={rules}", "--no-proxy-server"]
    return playwright.chromium.launch(executable_path=program, args=arguments)


@pytest.fixture(scope="module")
def browser():
    """One a module, since Playwright holds this thread's event loop while it runs."""
    with sync_playwright() as playwright:
        chromium = launch(playwright)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A tab with no cookies. `page.problems` lists its script errors, dialogs and policy violations."""
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        tab = context.new_page()
        tab.problems = []
        tab.on("pageerror", lambda error: tab.problems.append(str(error)))
        tab.on("dialog", lambda dialog: (tab.problems.append(dialog.message), dialog.dismiss()))
        tab.on("console", lambda line: "Content Security" in line.text and tab.problems.append(line.text))
        yield tab
