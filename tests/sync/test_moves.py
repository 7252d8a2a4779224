import pytest

from podsync import clock
from podsync.catalogue.editing import remove_podcast
from podsync.urls import derive_guid
from tests.support.feeds import item, items, rss
from tests.support.hosts import Reply
from tests.support.shows import Show, codes

GUID, OTHER_GUID = "11111111-1111-5111-8111-111111111111", "22222222-2222-5222-8222-222222222222"


def moved_to(url):
    return f"<itunes:new-feed-url>{url}</itunes:new-feed-url>"


def guid(value):
    return f"<podcast:guid>{value}</podcast:guid>"


@pytest.mark.parametrize(
    ("statuses", "moves"), [((301, 308), True), ((302, 301), False), ((301, 307), False)]
)
def test_only_a_chain_of_permanent_redirects_moves_the_feed(show, system, host, new_host, statuses, moves):
    show.sync(items(1, 3))
    ids, new_url = show.ids, new_host().feed(rss(items(1, 4)))
    host.redirect("/feed", host.redirect("/hop", new_url, statuses[1]), statuses[0])

    summary, podcast = show.sync(), show.podcast
    assert podcast["feed_url"] == (new_url if moves else host.url())
    assert summary.moved == ({str(show.id): new_url} if moves else {})
    assert (podcast["guid"], show.ids[:2], len(show.ids)) == (derive_guid(host.url()), ids, 3)
    assert (("podcast.moved", None) in show.events) is moves
    assert system.add(host.url()) == system.add(podcast["feed_url"]) == show.id


def test_a_redirect_to_the_unchanged_feed_moves_it(show, host):
    show.sync(items(1, 3))
    host.redirect("/feed", host.feed(rss(items(1, 3)), "/new"))
    assert codes(show.sync()) == ["moved"]
    assert (codes(show.sync()), show.podcast["last_http_status"]) == ([], 304)


@pytest.mark.parametrize(
    ("body", "code"), [(b"<html><form>Log in</form></html>", "not_a_feed"), (rss([]), "empty_feed")]
)
def test_a_permanent_redirect_to_no_good_feed_moves_nothing(show, host, body, code):
    show.sync(items(1, 3))
    host.redirect("/feed", host.feed(body, "/login"))
    assert codes(show.sync()) == [code]
    assert show.podcast["feed_url"] == host.url()


@pytest.mark.parametrize(
    ("old_tag", "new_tag", "new_items", "moves"),
    [
        ("", "", items(2, 5), True),
        ("", "", [item(2, guid="x", url="https://x.example/x.mp3")], True),
        (guid(GUID), guid(GUID), items(7, 9), True),
        (guid(GUID), guid(OTHER_GUID), items(1, 5), False),
        ("", guid(GUID), items(7, 9), False),
        (guid(GUID), guid(GUID), [], False),
    ],
)
def test_a_declared_move_needs_the_same_show(show, host, new_host, old_tag, new_tag, new_items, moves):
    new = new_host()
    show.sync(items(1, 3), channel=old_tag)
    url, first_guid = new.feed(rss(new_items, channel=new_tag)), show.podcast["guid"]

    summary = show.sync(items(1, 3), channel=old_tag + moved_to(url))
    assert (codes(summary), summary.failed) == (["moved" if moves else "move_unverified"], 0)
    assert (show.podcast["feed_url"], show.podcast["guid"]) == (url if moves else host.url(), first_guid)
    listed = [episode["title"] for episode in show.episodes if not episode["missed_at"]]
    assert listed == [entry.title for entry in reversed(new_items if moves else items(1, 3))]


@pytest.mark.parametrize("stub", [[], [item(50, title="We have moved")]])
def test_an_old_feed_that_is_only_a_stub_takes_nothing_down(show, new_host, stub):
    show.sync(items(1, 4))
    summary = show.sync(stub, channel=moved_to(new_host().feed(rss([*stub, *items(1, 4)]))))
    assert codes(summary) == ["moved"]
    assert not any(show.column("missed_at"))


@pytest.mark.parametrize("force", [False, True])
def test_a_refused_move_is_tried_again_later_not_at_every_check(show, system, new_host, force):
    new = new_host()
    new.route("/feed", Reply(503))
    assert codes(show.sync(items(1, 3), channel=moved_to(new.url()))) == ["move_unverified"]
    assert codes(show.sync(items(1, 4), channel=moved_to(new.url()))) == []
    assert len(new.seen) == 1

    new.feed(rss(items(1, 4)))
    if not force:
        system.update(show.id, **{"declared_move.retry_at": clock.now()})
    assert codes(show.sync(force=force)) == ["moved"]


def test_a_feed_that_declares_itself_costs_no_request(show, host):
    assert codes(show.sync(items(1, 3), channel=moved_to(host.url()))) == []
    assert len(host.seen) == 1


@pytest.mark.parametrize("new_path", ["/feed/", "/elsewhere"])
def test_a_redirect_to_a_feed_that_declares_a_move_back_settles(show, host, new_path):
    host.redirect("/feed", new_path)
    reported = []
    for newest in range(2, 6):
        host.feed(rss(items(1, newest), channel=moved_to(host.url())), new_path)
        reported.append(codes(show.sync()))
    assert reported == [["moved"], [], [], []]
    assert show.podcast["feed_url"] == host.url(new_path)


def test_a_ring_of_declared_moves_ends(show, host):
    for path, target in [("/feed", "/b"), ("/b", "/c"), ("/c", "/feed")]:
        host.feed(rss(items(1, 3), channel=moved_to(host.url(target))), path)
    moves = [show.sync(force=True).moved for _ in range(6)]
    assert moves[2:] == [{}] * 4


def test_after_a_move_to_a_url_that_we_hold_both_ids_stay_current(system, host):
    mover, holder = Show(system, host, "/old"), Show(system, host, "/new")
    mover.sync([item(1), item(90, title="Only the old host had this")])
    holder.sync(items(1, 3))
    system.update(mover.id, is_favorite=True)
    untouched = (holder.podcast, holder.episodes)

    host.redirect("/old", "/new")
    mover.sync()
    assert (holder.podcast, holder.episodes) == untouched
    host.route("/old", Reply(404))
    holder.serve(items(1, 4))
    assert system.sync().changed == 2
    assert holder.column("guid") == ["guid-1", "guid-2", "guid-3"]
    assert mover.column("guid") == ["guid-1", "guid-2", "guid-3", "guid-90"]
    assert mover.podcast["is_favorite"]
    assert system.add(host.url("/old"), host.url("/new")) == [mover.id, holder.id]

    remove_podcast(system.services, holder.id)
    mover.sync()
    assert system.add(host.url("/new")) == mover.id


def test_claiming_another_shows_guid_changes_nothing_of_that_show(system, host):
    victim, claimant = Show(system, host), Show(system, host, "/claimant")
    victim.sync(items(1, 3), channel=guid(GUID))
    untouched = (victim.podcast, victim.episodes)
    claimant.sync([item(1, title="Forged"), item(9)], channel=guid(GUID))
    claimant.sync([item(1, title="Forged"), item(9)], channel=guid(GUID) + moved_to(host.url()))
    assert (victim.podcast, victim.episodes) == untouched


def test_the_first_guid_stays_and_current_guid_follows_the_feed(show):
    show.sync(items(1, 2), channel=guid(GUID))
    show.sync(items(1, 2), channel=guid(OTHER_GUID))
    assert (show.podcast["guid"], show.podcast["current_guid"]) == (GUID, OTHER_GUID)
