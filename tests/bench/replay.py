"""Compares polling policies on real publish histories: requests against delay to discovery.

python -m tests.bench.replay ../shared/histories.json [--shows all] [--plot docs/images/cadence.png]
"""

import argparse
import json
import random
import sys
import timeit
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from podsync.cadence import learn, next_check
from podsync.parse.model import ScheduleHints
from podsync.settings import Settings
from podsync.text import decode
from podsync.units import DAY, HOUR
from tests.bench import replay_engine as engine
from tests.bench.replay_engine import podsync, replay_all
from tests.bench.replay_plot import plot
from tests.bench.replay_shows import invented_shows

EFFORTS = (0.25, 0.5, 1, 2, 4)
PEERS = {
    "Hourly": lambda: engine.hourly,
    "NewsBlur": lambda: engine.newsblur,
    "radiofeed": engine.radiofeed,
    "Miniflux": lambda: engine.miniflux,
}
FEWEST_REQUESTS = 2.1  # a day: the 12-hour cap, less its jitter


def main():
    options = read_options()
    if options.timing:
        return time_calls()
    shows = choose_shows(options)
    print(f"{len(shows)} histories ({options.shows}), {options.seeds} seeds\n")
    print(f"{'':44}{'requests/day':>13}{'mean, min':>11}{'95th, min':>11}")
    if options.each:
        return report_each(shows, options.seeds)
    peers, curve = compare(shows, options.seeds)
    if options.plot:
        plot(peers, curve, options.plot)
    return None


def read_options():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("histories", type=Path, nargs="?", default=Path("../shared/histories.json"))
    parser.add_argument("--shows", choices=["held-out", "tuning", "all", "invented"], default="held-out")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--each", action="store_true", help="one line a show, at the default effort")
    parser.add_argument("--timing", action="store_true", help="time the two calls instead")
    parser.add_argument("--plot", type=Path)
    return parser.parse_args()


def choose_shows(options):
    if options.shows == "invented":
        return invented_shows()
    if not options.histories.is_file():
        sys.exit(
            f"No publish histories at {options.histories}, so nothing was replayed. Give the path of a JSON "
            "object that maps each show to its publish times in Unix seconds, or use --shows invented."
        )
    shows = {
        name: sorted(dates) for name, dates in json.loads(decode(options.histories.read_bytes())).items()
    }
    shows = {name: dates for name, dates in shows.items() if len(set(dates)) > engine.WARM_UP_EPISODES}
    tuning, held_out = engine.split(shows)
    chosen = {"tuning": tuning, "held-out": held_out, "all": shows}[options.shows]
    return chosen or sys.exit(f"No {options.shows} show has more than {engine.WARM_UP_EPISODES} episodes.")


def report(name, result):
    print(f"{name:44}{result.per_day:13.1f}{result.mean:11.1f}{result.p95:11.0f}", flush=True)
    return result


def report_each(shows, seeds):
    for name, dates in shows.items():
        report(name, replay_all({name: dates}, podsync, seeds=seeds))


def compare(shows, seeds):
    def ours(effort):
        return replay_all(shows, partial(podsync, effort), seeds=seeds)

    peers = {name: report(name, replay_all(shows, make, seeds=seeds * 5)) for name, make in PEERS.items()}
    curve = {effort: report(f"podsync, effort {effort:g}", ours(effort)) for effort in EFFORTS}
    default, hourly = curve[1], peers["Hourly"]
    share, sooner = default.per_day / hourly.per_day, default.mean < hourly.mean
    verdicts = {
        f"{share:.0%} of hourly's requests, at most a third, with a lower mean delay": share <= 1 / 3
        and sooner,
        "the same with at most a quarter": share <= 1 / 4 and sooner,
    }
    for name, peer in peers.items():
        if peer.per_day > FEWEST_REQUESTS:
            effort, matched = match_requests(ours, curve, peer.per_day)
            report(f"podsync, effort {effort:.2f}, to match {name}", matched)
            ratio = matched.mean / peer.mean
            verdicts[f"{ratio:.0%} of the mean delay of {name} at its requests, at most half"] = ratio <= 0.5
    print(f"\n{len(default.delays) // seeds} episodes")
    for target, met in verdicts.items():
        print(f"{'met   ' if met else 'MISSED'} {target}")
    return peers, curve


def match_requests(run, curve, per_day):
    """The effort that sends just under this many requests, by the secant method."""
    tried = dict(curve)
    for _ in range(6):
        a, b = sorted(tried, key=lambda effort: abs(tried[effort].per_day - per_day))[:2]
        slope = (tried[b].per_day - tried[a].per_day) / (b - a)
        effort = max(0.01, a + (0.99 * per_day - tried[a].per_day) / slope)
        tried[effort] = run(effort)
        if 0.975 * per_day <= tried[effort].per_day <= per_day:
            break
    within = [effort for effort in tried if tried[effort].per_day <= per_day]
    effort = max(within, default=min(tried))
    return effort, tried[effort]


def time_calls():
    now, hints, rng = datetime(2027, 1, 5, tzinfo=UTC), ScheduleHints(), random.Random(0)
    plan = partial(
        next_check, settings=Settings(cadence="adaptive"), favorite=False, push_proven=False, rng=rng
    )
    print(f"{'episodes':>8}{'learn, µs':>12}{'next_check, µs':>16}")
    for count in (3, 80, 500, 10_000):
        dates = [now.timestamp() - (age + 0.5) * DAY + rng.gauss(0, HOUR) for age in range(count)]
        model = learn(dates, hints, now)
        calls = partial(learn, dates, hints, now, previous=model), partial(plan, model, now)
        learning, planning = (min(timeit.repeat(call, number=100)) * 1e4 for call in calls)
        print(f"{count:8}{learning:12.0f}{planning:16.0f}")


if __name__ == "__main__":
    main()
