import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from podsync import clock
from podsync.clock import EPOCH
from podsync.events.reading import read_events
from podsync.fetch.credentials import basic_header
from podsync.push.webhooks import backlog, replay
from podsync.push.webhooks.progress import OURS, load
from podsync.store.documents.push import PushProgress, WebhookRetry
from tests.events.support import App, append, run_delivery
from tests.support.feeds import items, rss
from tests.support.hosts import Reply, most_at_once
from tests.support.spies import mongo_commands
from tests.support.system import wait_for


@pytest.fixture
def app(system, new_host):
    """Waits are long here, and end when a test says so."""
    system.configure(retry_base_seconds=20)
    return App(system, new_host())


def end_waits(system):
    system.services.collection(PushProgress).update_one(OURS, {"$set": {"paused_until": EPOCH}})
    system.services.collection(WebhookRetry).update_many({}, {"$set": {"due_at": EPOCH}})


def seconds_until(moment):
    return round((moment - clock.now()).total_seconds(), -1)


def test_events_arrive_signed_in_order_and_once(system, app):
    written = append(system, 130)
    assert backlog(system.services)[0] == 130
    with mongo_commands() as commands:
        run_delivery(system)
    run_delivery(system)
    assert app.ids == written
    assert backlog(system.services) == (0, 0)
    assert len(commands) < 60
    assert len({seen.connection for seen in app.host.seen}) == 1


def test_the_receiver_may_be_private_and_have_a_login(system, app):
    system.configure(allowed_networks=None, webhook_url=app.url.replace("://", "://me:p%40ss@"))
    written = append(system, 1)
    run_delivery(system)
    assert app.ids == written
    assert app.host.seen[0].headers["Authorization"] == basic_header("me", "p@ss")


@pytest.mark.parametrize("status", [304, 307])
def test_a_redirect_is_neither_followed_nor_a_delivery(system, app, status):
    app.answer = lambda event: Reply(status, headers={"Location": "/elsewhere"})
    append(system, 1)
    run_delivery(system)
    assert [seen.path for seen in app.host.seen] == ["/hook"]
    assert backlog(system.services)[0] == 1


def test_a_dead_receiver_is_tried_with_backoff_and_then_gets_all_in_order(system, app):
    app.host.stop()
    written, waits = append(system, 3), []
    for _ in range(4):
        end_waits(system)
        run_delivery(system)
        waits.append(seconds_until(load(system.services)["paused_until"]))
    assert waits == [20, 40, 60, 60]
    app.host.start()
    run_delivery(system)
    assert app.offered == []
    end_waits(system)
    run_delivery(system)
    assert app.ids == written


def test_retry_after_is_kept(system, app):
    app.answer = lambda event: Reply(429, headers={"Retry-After": "300"})
    append(system, 2)
    run_delivery(system)
    assert (len(app.offered), seconds_until(load(system.services)["paused_until"])) == (1, 300)


@pytest.mark.parametrize(("answer", "rounds"), [(400, 1), (500, 1), (503, 4), (None, 4)])
def test_an_event_that_always_fails_is_set_aside_and_kept(system, app, answer, rounds):
    bad, *good = append(system, 3)
    app.answer = lambda event: answer if event["id"] == bad else 204
    for _ in range(rounds):
        end_waits(system)
        run_delivery(system)
    assert app.ids == good
    assert backlog(system.services)[0] == 1
    [before] = replay.refused(system.services)
    end_waits(system)
    run_delivery(system)
    [after] = replay.refused(system.services)
    assert (after["id"], after["attempts"]) == (bad, before["attempts"] + 1)
    assert seconds_until(after["next_attempt_at"]) == 20 * 2 ** before["attempts"]

    app.answer = lambda event: 204
    assert replay.retry_refused(system.services) == 1
    run_delivery(system)
    assert app.ids == [*good, bad]
    assert backlog(system.services) == (0, 0)


def test_events_that_expire_undelivered_are_reported(system, app, caplog):
    app.answer = lambda event: 400
    append(system, 1)
    run_delivery(system)
    written = append(system, 3)
    system.services.events.delete_many({"_id": {"$lt": 4}})
    app.answer = lambda event: 204
    end_waits(system)
    run_delivery(system)
    assert app.ids == written[2:]
    assert [record.count for record in caplog.records if record.levelname == "ERROR"] == [2, 1]
    assert backlog(system.services) == (0, 0)


def test_a_new_receiver_gets_the_last_hour(system, app):
    written = append(system, 4)
    for position, minutes in [(1, 90), (2, 70), (3, 50)]:
        made = {"created_at": clock.after(clock.now(), -60 * minutes)}
        system.services.events.update_one({"_id": position}, {"$set": made})
    count, seconds = backlog(system.services)
    assert (count, seconds // 60) == (2, 50)
    run_delivery(system)
    assert app.ids == written[2:]


def test_one_job_delivers_at_a_time(system, app):
    written, app.host.delay = append(system, 10), 0.01
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run_delivery, [system] * 4))
    assert app.ids == written
    assert most_at_once(app.host.seen) == 1


def test_a_replay_wins_over_a_running_job(system, app):
    written = append(system, 2)
    run_delivery(system)
    written += append(system, 1)

    def replay_meanwhile(event):
        app.answer = lambda event: 204
        replay.replay_after(system.services, 0)
        return 204

    app.answer = replay_meanwhile
    run_delivery(system)
    run_delivery(system)
    assert app.ids == written * 2


def test_a_replay_skips_nothing_that_is_still_to_send(system, app):
    written = append(system, 3)
    replay.replay_after(system.services, 2)
    run_delivery(system)
    assert app.ids == written


class Death(BaseException):
    pass


def test_a_death_at_any_write_from_sync_to_delivery_loses_no_event(system, app, host):
    """From its nth write on, the process gets nothing through to MongoDB."""
    podcast = system.add(host.feed(rss(items(1))))
    system.sync()
    for step in range(1, 40):
        host.feed(rss(items(step + 1)))
        finished = _live_until(system, podcast, step)
        system.configure()  # a new process, after the old one's lease and lock have run out
        system.update(podcast, episode_sync_lease_until=EPOCH)
        system.services.collection(PushProgress).update_one(OURS, {"$set": {"locked_until": EPOCH}})
        system.sync(podcast)
        run_delivery(system)
        announced = {event["id"]: event["title"] for event in app.taken}
        assert list(announced.values()) == [f"Episode {number}" for number in range(1, step + 1)]
        if finished:
            break
    assert finished
    assert len(app.taken) > step > 5


def _live_until(system, podcast, step):
    writes = []

    def die(name, command):
        if name in ("insert", "update", "findAndModify", "delete"):
            writes.append(name)
        if len(writes) >= step:
            raise Death

    try:
        with mongo_commands(before=die):
            system.sync(podcast)
            run_delivery(system)
    except Death:
        return False
    return True


def test_workers_deliver_without_beat_past_a_hanging_receiver_and_a_kill(system, app, host):
    system.configure(dispatch_enabled=False, retry_base_seconds=0.2, fetch_timeout_seconds=2)
    podcast = system.add(host.feed(rss(items(1))))
    system.sync()
    released = threading.Event()
    app.answer = lambda event: released.wait(60) and None
    worker = system.worker("--concurrency", "2")
    host.feed(rss(items(2)))
    system.sync()
    wait_for(lambda: app.offered)
    host.feed(rss(items(3)))
    system.run("sync_podcasts", podcast, "--enqueue")
    wait_for(lambda: len(system.events()) == 2)
    worker.kill()
    worker.wait()

    answers = iter([500, 503])
    app.answer = lambda event: next(answers, 204)
    released.set()
    system.services.redis.flushall()
    system.worker()
    wait_for(lambda: len(app.taken) == 2)
    append(system, 1)
    wait_for(lambda: len(app.taken) == 3)
    assert set(app.offered) == set(app.ids) == {event["event_id"] for event in system.events()}

    assert system.json("replay_events", "--since", "2020-01-01") == {"queued": 3}
    wait_for(lambda: app.ids[3:] == [event["event_id"] for event in system.events()])


def test_a_replay_follows_a_cursor_unless_a_restore_has_undone_it(system, app):
    append(system, 3)
    kept, undone = (read_events(system.services, None, count)[1] for count in (1, 3))
    system.services.events.delete_one({"_id": 3})
    for queued in (1, 2, 3):  # while the log is behind the cursor, level with it, and past it
        assert "after a restore" in system.run("replay_events", "--after", undone, expect=1).stderr
        assert system.json("replay_events", "--after", kept) == {"queued": queued}
        append(system, 1)


def test_the_command_lists_and_discards_refused_events(system, app):
    app.answer = lambda event: 422
    [bad] = append(system, 1)
    run_delivery(system)
    [listed] = system.json("replay_events", "--list")
    assert (listed["id"], listed["error"]) == (bad, "the receiver answered HTTP 422")
    assert system.run("replay_events", "--discard", bad).stdout == "1 event discarded\n"
    assert backlog(system.services) == (0, 0)
    assert "give one of" in system.run("replay_events", expect=2).stderr
