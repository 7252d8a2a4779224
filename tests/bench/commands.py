"""Every command on a small and a large catalogue: our CPU seconds and peak memory, start-up included."""

import os
import time
from contextlib import suppress

from podsync import clock
from podsync.dispatch.dispatcher import dispatch
from podsync.dispatch.leases import NO_LEASE
from tests.bench.meter import peak_mb, table
from tests.parse.generated import generated_feed
from tests.support.hosts import Host
from tests.support.rig import rig
from tests.support.spies import examined, mongo_commands

SIZES = (100, 100_000)


def cost(system, *args):
    process, memory = system.spawn(*args), 0
    # The peak that wait4 gives is never below that of this process, from which it was forked.
    with suppress(StopIteration):
        while True:
            time.sleep(0.005)
            memory = peak_mb(process.pid)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == (args[0] == "rollout_report"), process.output[-2000:]
    process.log.unlink()
    return f"{usage.ru_utime + usage.ru_stime:.2f} s, {memory:.0f} MB"


def dispatch_cost(system):
    system.services.podcasts.update_many({}, {"$set": {"next_episode_sync_at": clock.now()}})
    services = system.configure(feeds_per_minute=120).services
    services.redis.flushall()
    services.jobs.send([])
    services.podcasts.find_one()
    with mongo_commands() as commands:
        before = time.process_time()
        leased = dispatch(services)
        used = time.process_time() - before
    services.podcasts.update_many({}, {"$set": NO_LEASE})  # so that the same queries find the same again
    read = sum(examined(services.db, command)[1] for name, command in commands if name == "find")
    return f"{used:.2f} s, {leased} leased, {read} examined"


def measure(size, host):
    with rig() as system:
        urls = system.folder / "urls.txt"
        urls.write_text("".join(f"{host.url(f'/idle?{number}')}\n" for number in range(size - 1)))
        costs = {"add_podcasts urls.txt": cost(system, "add_podcasts", urls.name)}
        system.services.podcasts.update_many(
            {}, {"$set": {"next_episode_sync_at": clock.after(clock.now(), 3000)}}
        )
        show = system.add(host.url())
        for line in [
            *("help", "migrate", "check", "status", "sync_podcasts", "sync_podcasts ID --enqueue"),
            *("backfill_podcast ID", "show_podcast ID", "list_episodes ID --json", "favorite_podcast ID"),
            *("list_podcasts", "list_podcasts --json", "list_podcasts --search generated"),
            *("list_podcasts --overdue", "list_podcasts --status failing", "export_opml", "rollout_report"),
            *("inspect_feed URL", "update_podcast ID --pause", "remove_podcast ID --yes"),
        ]:
            costs[line] = cost(system, *line.replace("ID", str(show)).replace("URL", host.url()).split())
        return costs | {"one dispatch, in process": dispatch_cost(system)}


def main():
    host = Host()
    host.feed(generated_feed(300))
    costs = [measure(size, host) for size in SIZES]
    rows = ([f"`{line}`", *(each[line] for each in costs)] for line in costs[0])
    table(["Command", *(f"{size:,} podcasts" for size in SIZES)], rows)


if __name__ == "__main__":
    main()
