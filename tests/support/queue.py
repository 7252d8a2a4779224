"""The sync jobs that wait in Redis."""

import json
from base64 import b64decode
from dataclasses import dataclass

from podsync.dispatch.leases import Lease
from podsync.ids import parse_id
from podsync.jobs import PRIORITY_STEPS, STEP_SEPARATOR, SYNC


@dataclass
class Queued:
    lease: Lease
    interval: float
    priority: int
    headers: dict


def take_jobs(system):
    """Empties the queue, in the order in which a worker would."""
    jobs = []
    for step in PRIORITY_STEPS:
        key = f"{SYNC.queue}{STEP_SEPARATOR}{step}" if step else SYNC.queue
        for message in map(json.loads, system.services.redis.rpop(key, 10**6) or []):
            podcast_id, token, interval = json.loads(b64decode(message["body"]))[0]
            lease = Lease(parse_id(podcast_id), token)
            jobs.append(Queued(lease, interval, message["properties"]["priority"], message["headers"]))
    return jobs
