import json
from base64 import b64encode

import bson
import pytest

from podsync.errors import UsageError
from podsync.fetch.credentials import parse_credentials
from tests.support.feeds import items, rss
from tests.support.hosts import Reply
from tests.support.shows import Show, codes
from tests.support.system import COMPRESSED_CLOCK, wait_for

PASSWORD = "s3cr!t#p@ss:é-wordy"
HEADER = "Basic " + b64encode(f"listener:{PASSWORD}".encode()).decode()
TOKEN = "tok-9f8e7d6c5b4a"


def guarded(seen):
    return Reply(200, rss(items(1, 3))) if seen.headers["Authorization"] == HEADER else Reply(401)


def give_login(system, url):
    path = system.folder / "credentials.json"
    path.write_text(json.dumps({url: {"username": "listener", "password": PASSWORD}}, ensure_ascii=False))
    system.configure(credentials_file=path)


def test_a_401_says_how_to_log_in_and_a_login_makes_the_podcast_private(show, system, host):
    host.route("/feed", guarded)
    (report,) = show.sync().report
    assert report.code == "unauthorized"
    assert "PODSYNC_CREDENTIALS_FILE" in report.message

    give_login(system, host.url())
    assert show.sync().changed == 1
    assert show.podcast["private"]
    assert "stays private" in system.run("update_podcast", show.id, "--public", expect=2).stderr


def test_a_login_follows_a_move_within_its_origin_only(show, system, host, new_host):
    give_login(system, host.url())
    host.redirect("/feed", host.route("/new", guarded))
    assert [codes(show.sync()), codes(show.sync())] == [["moved"], []]

    for stranger in (new_host(), new_host(address=host.address)):
        host.redirect("/new", stranger.feed(rss(items(1, 3))), 302)
        show.sync()
        assert [seen.headers["Authorization"] for seen in stranger.seen] == [None]


def test_moving_to_a_private_feeds_url_does_not_earn_its_login(system, host):
    give_login(system, host.url("/paid"))
    paid, intruder = Show(system, host, "/paid"), Show(system, host, "/intruder")
    host.route("/paid", lambda seen: Reply(200, rss(items(1, 9 if seen.headers["Authorization"] else 2))))
    host.redirect("/intruder", "/paid")
    for _ in range(2):
        system.sync()
    assert (len(paid.episodes), len(intruder.episodes)) == (8, 1)


def test_a_block_tag_makes_a_podcast_private_for_as_long_as_it_is_there(show, system):
    states = []
    for channel in ("", "<itunes:block>Yes</itunes:block>", ""):
        show.sync(items(1, 2), channel=channel)
        states.append(show.podcast["private"])
    system.update(show.id, private=True)
    show.sync(force=True)
    assert [*states, show.podcast["private"]] == [False, True, False, True]


def test_a_rotated_file_is_read_again_and_a_broken_one_is_not_used(show, system, host):
    give_login(system, host.url("/other"))
    host.route("/feed", guarded)
    assert codes(show.sync()) == ["unauthorized"]
    path = system.folder / "credentials.json"
    for text in (json.dumps({host.url(): f"listener:{PASSWORD}"}), "{broken"):
        path.write_text(text)
        assert show.sync().failed == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_may_be_saved_as_windows_saves_it(encoding):
    text = f'{{\r\n " HTTPS://Example.com/feed ": {{"Username": "listener", "Password": "{PASSWORD}"}}\r\n}}'
    assert parse_credentials(text.encode(encoding))["example.com/feed"].header == HEADER


@pytest.mark.parametrize("text", ['{"https://a.example/x": "hunter2"}', '["hunter2"]', '{"a": hunter2}'])
def test_a_wrong_file_is_refused_without_quoting_it(text):
    with pytest.raises(UsageError, match="PODSYNC_CREDENTIALS_FILE") as refusal:
        parse_credentials(text.encode())
    assert "hunter2" not in str(refusal.value)


def test_no_password_is_stored_or_shown_and_no_token_is_logged(system, host, new_host):
    dead = new_host()
    dead.stop()
    paths = [f"/{TOKEN}/{name}?auth={TOKEN}" for name in ("good", "broken", "loop", "odd")]
    host.route(paths[0], guarded)
    host.route(paths[1], Reply(500))
    host.redirect(paths[2], paths[2])
    host.route(paths[3], Reply(200, b"junk", {"Odd Header": "x"}))
    give_login(system, host.url(paths[0]))
    ids = system.add(*map(host.url, paths), dead.url(paths[0]))
    system.configure(log_level="debug", **COMPRESSED_CLOCK)
    system.worker()
    system.beat()
    wait_for(lambda: all(system.podcast(id_).get("last_episode_sync_attempt_at") for id_ in ids))
    system.close()

    sync = system.run("sync_podcasts", *ids, expect=1)
    logs = "".join(process.output for process in system.processes) + sync.stdout + sync.stderr
    assert str(ids[0]) in logs
    assert TOKEN not in logs
    db, redis = system.services.db, system.services.redis
    stored = [bson.encode(record) for name in db.list_collection_names() for record in db[name].find()]
    redis.config_set("rdbcompression", "no")
    stored += [key + (redis.dump(key) or b"") for key in redis.scan_iter()]
    shown = [system.run("show_podcast", ids[0], "--json").stdout, system.run("check", "--json").stdout, logs]
    everything = b"".join(stored) + "".join(shown).encode()
    assert b"wordy" not in everything
    assert HEADER.split()[1].encode() not in everything
    assert len(system.episodes(ids[0])) == 2
