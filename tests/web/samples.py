"""Made-up health samples, for the charts."""

import math
import random
from datetime import timedelta

from podsync import clock
from podsync.store.documents.monitoring import HealthSample


def fill_samples(services, *, hours, checks=100):
    """One a minute, with one bad stretch that the workers then catch up on."""
    now, minutes, chance = clock.now(), hours * 60, random.Random(1)
    samples = []
    for minute in range(minutes):
        trouble = math.exp(-(((minute / minutes - 0.38) / 0.018) ** 2))
        recovery = math.exp(-(((minute / minutes - 0.345) / 0.018) ** 2))
        coverage = 1 - round(0.012 * trouble, 4)
        samples.append(
            {
                "_id": now - timedelta(minutes=minute),
                "seconds": 60,
                "tick_seconds": 60,
                "dispatch_enabled": True,
                "coverage": coverage,
                "on_time": coverage,
                "late_favorites": 0,
                "failing_share": 0.01,
                "queue_length": 40,
                "queue_age_seconds": chance.uniform(0, 25) + 150 * trouble,
                "checks": round(checks * (chance.uniform(0.9, 1.1) - 0.45 * trouble + 0.16 * recovery)),
                "failures": round(chance.uniform(0, 2) + 14 * trouble),
                "episodes_added": 1,
            }
        )
    services.collection(HealthSample).insert_many(samples)
