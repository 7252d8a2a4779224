"""The rollout gate."""

from dataclasses import asdict
from datetime import datetime

from podsync import clock
from podsync.errors import PodsyncError
from podsync.monitoring.criteria import Window, judge, judge_duplicates
from podsync.monitoring.duplicates import find_duplicates
from podsync.monitoring.samples import latest_sample, make_sample, samples_after
from podsync.monitoring.status import quick_status, read_broker
from podsync.services import Services
from podsync.store.documents import Record
from podsync.units import HOUR


def rollout_report(services: Services, hours: float) -> Record:
    window = _read_window(services, hours)
    criteria = [*judge(window), judge_duplicates(find_duplicates(services))]
    return {
        "passed": all(criterion.passed for criterion in criteria),
        "hours": hours,
        "from": window.start.isoformat(),
        "to": window.samples[-1]["_id"].isoformat(),
        "samples": len(window.samples) - 1,
        "criteria": list(map(asdict, criteria)),
    }


def _read_window(services: Services, hours: float) -> Window:
    """Ends in a sample of this moment, so that what happened since the last stored one counts too."""
    previous = latest_sample(services, clock.now())
    if not (broker := read_broker(services)).up:
        raise PodsyncError("Redis is not reachable (PODSYNC_REDIS_URL), so the gate cannot pass")
    present = make_sample(quick_status(services, broker), broker.counters, previous)
    end: datetime = present["_id"]
    start = clock.after(end, -hours * HOUR)
    stored = [
        sample for sample in samples_after(services, start) if previous and sample["_id"] <= previous["_id"]
    ]
    return Window(start, latest_sample(services, start), [*stored, present])
