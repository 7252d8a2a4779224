"""The operator's pages, in Chromium."""

import re
from xml.sax.saxutils import escape

import pytest
from playwright.sync_api import expect

from tests.support.browser import browser, page  # noqa: F401
from tests.support.feeds import item, items, rss
from tests.support.hosts import Reply
from tests.support.system import wait_for
from tests.web.samples import fill_samples
from tests.web.serving import ADMIN_TOKEN, API_TOKEN, TOKENS

# ruff: noqa: F811
MARKUP = """"'></title></code><img src=x onerror=alert(1)><script>alert(2)</script>{{ 7*7 }}"""
expect.set_options(timeout=30_000)


def sign_in(page, token):
    page.get_by_label("Admin token").fill(token)
    page.get_by_role("button", name="Sign in").click()


def test_from_signing_in_to_fixing_a_podcast(system, serve, host, page):
    api = serve(**TOKENS)
    broken, _ = system.add(host.url("/broken"), host.feed(rss(items(3), "Tide tables")), private=True)
    system.sync()
    fill_samples(system.services, hours=2)
    page.goto(api.url.replace("127.0.0.1", "podsync.test"))
    sign_in(page, API_TOKEN)
    expect(page.get_by_role("status")).to_have_text("That is not the admin token.")
    sign_in(page, ADMIN_TOKEN)

    expect(page.locator(".chart")).to_have_count(3)
    expect(page.locator(".switch [aria-current]")).to_have_text("6h")
    assert page.evaluate("document.cookie") == ""
    page.get_by_role("link", name="1h").click()
    expect(page.locator(".switch [aria-current]")).to_have_text("1h")
    assert all(line.bounding_box()["width"] > 250 for line in page.locator(".chart .line").all())

    page.get_by_role("link", name="not_found").click()
    page.get_by_role("link", name=host.address).click()
    expect(page.locator(".banner.bad")).to_contain_text("not_found")
    host.feed(rss(items(2), "Mended"), "/broken")
    page.get_by_role("button", name="Sync now").click()
    expect(page.get_by_text("It is in the queue")).to_be_visible()
    system.sync(broken)
    expect(page.locator("#episodes")).to_contain_text("Episode 1")
    expect(page.locator("#runs .badge")).to_have_text(["changed", "failed"])

    system.update(broken, history_backfill_due_at=None)
    page.get_by_role("button", name="Backfill").click()
    wait_for(lambda: system.podcast(broken)["history_backfill_due_at"])
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_text("because it is paused")).to_be_visible()
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    assert not system.podcast(broken)["paused"]

    searches = [("tide TAB", ["Tide tables"]), (host.url(), ["Tide tables"]), (str(broken), ["Mended"])]
    for text, found in [*searches, (host.address, ["Mended", "Tide tables"]), ("nothing", [])]:
        page.get_by_role("searchbox").fill(text)
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_contain_text(text)
        expect(page.locator("td a")).to_have_text(found)

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Admin token")).to_be_visible()
    assert page.problems == []


def test_markup_shows_as_text(system, api, host, page):
    channel = f"<itunes:author>{escape(MARKUP)}</itunes:author><description>{escape(MARKUP)}</description>"
    podcast_id = system.add(host.feed(rss([item(1, title=MARKUP, guid=MARKUP)], MARKUP, channel)))
    system.sync()
    # The parser strips some markup, but the app may store anything.
    texts = ["title", "author", "guid", "feed_host", "episode_sync_etag", "episode_sync_last_modified"]
    texts += [
        "episode_sync_error",
        "episode_sync_error_message",
        "episode_sync_reason",
        "history_backfill_reason",
    ]
    nested = {"recent_runs": [{"outcome": MARKUP, "codes": [MARKUP]}], "websub_offer": {"hub": MARKUP}}
    system.update(podcast_id, **dict.fromkeys(texts, MARKUP), **nested, episode_sync_status="failing")
    system.update(podcast_id, feed_url=host.url(f"/{MARKUP}"), previous_feed_urls=[MARKUP])
    system.services.episodes.update_many({}, {"$set": {"title": MARKUP}})

    for path, times in [
        (f"/podcasts/{podcast_id}", 15),
        ("/", 2),
        ("/podcasts", 3),
        (f"/podcasts?q={MARKUP}", 4),
    ]:
        page.goto(f"{api.url}/admin{path}")
        assert page.locator("main").text_content().count(MARKUP) == times, path
        assert (page.locator("script").count(), page.locator("img").count()) == (1, 1)
    expect(page.get_by_role("searchbox")).to_have_value(MARKUP)
    assert page.problems == []


@pytest.mark.parametrize("settings", [{}, TOKENS])
def test_another_web_page_can_neither_drive_nor_read_it(system, serve, host, page, settings, caplog):
    """The other page is on another port of the same address, so the browser sends it the cookie too."""
    api, podcast_id = serve(**settings), system.add(host.url())
    page.goto(f"{api.url}/admin/")
    if settings:
        sign_in(page, ADMIN_TOKEN)
    expect(page.locator(".chart")).to_have_count(3)
    other = f"""<iframe src="{api.url}/admin/"></iframe><img src="{api.url}/podcasts/{podcast_id}">
        <form method="post" action="{api.url}/admin/sync"><button>Send</button></form>
        <a href="{api.url}/admin/podcasts/{podcast_id}">Link</a>"""
    caplog.set_level("INFO", "podsync.web.access")
    page.goto(host.route("/other", Reply(200, other.encode(), {"Content-Type": "text/html"})))
    script = (
        "([url, options]) => fetch(url, {credentials: 'include', ...options}).then(r => r.text(), () => '')"
    )
    body = '{"feed_url": "https://feeds.example/a"}'
    for path, options in [
        ("/admin/status", {}),
        ("/admin/sync", {"method": "POST", "mode": "no-cors"}),
        ("/podcasts", {"method": "POST", "mode": "no-cors", "body": body}),
        (f"/admin/podcasts/{podcast_id}", {"method": "DELETE"}),
    ]:
        assert page.evaluate(script, [api.url + path, options]) == ""
    page.get_by_role("button").click()
    expect(page.locator("h1")).to_have_text("Cross origin")
    seen = [
        r.status
        for r in caplog.records
        if r.name == "podsync.web.access" and r.route and "static" not in r.route
    ]
    assert seen == [] and sum(getattr(record, "status", 0) == 403 for record in caplog.records) >= 7
    assert system.services.podcasts.distinct("_id", {"episode_sync_lease_token": None}) == [podcast_id]

    page.goto(host.url("/other"))
    page.get_by_role("link").click()
    expect(page.get_by_role("button", name="Sync now")).to_be_visible()


def test_a_name_that_was_pointed_at_this_machine_gets_nothing(api, page):
    assert page.goto(f"http://rebound.test:{api.port}/admin/").status == 403
    expect(page.locator("main")).to_contain_text("only localhost is served")


def test_a_page_that_cannot_be_updated_says_so(api, page):
    page.goto(f"{api.url}/admin/")
    for offline in (True, False):
        page.context.set_offline(offline)
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        expect(page.get_by_role("alert")).to_be_visible(visible=offline)


def test_the_reference_needs_no_network(serve, page):
    api, asked = serve(**TOKENS), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{api.url}/docs")
    schema = api.read("/openapi.json")
    expect(page.locator("h3 .badge")).to_have_count(sum(map(len, schema["paths"].values())))
    page.locator("#list_episodes").get_by_role("link", name="EpisodePage").click()
    expect(page.locator(":target")).to_contain_text(re.compile(r"episodes\s+list of Episode"))
    assert all(url.startswith(api.url) for url in asked) and page.problems == []
