"""Events to read, and a webhook receiver that checks signatures as an app would."""

import threading
from base64 import b64encode
from contextlib import closing

from standardwebhooks import Webhook

from podsync.events import log
from podsync.events.model import podcast_event
from podsync.ids import new_id
from podsync.push.outbound import Until
from podsync.push.webhooks.delivery import deliver
from podsync.push.webhooks.receiver import Receiver
from tests.support.hosts import Reply

SECRET = "whsec_" + b64encode(b"a secret for the tests only").decode()


def append(system, count):
    """Returns the ids."""
    events = [podcast_event("podcast.moved", new_id()) for _ in range(count)]
    log.append(system.services, events)
    return [event["event_id"] for event in events]


def run_delivery(system):
    with closing(Receiver(system.services.settings, Until(threading.Event()))) as receiver:
        deliver(system.services, receiver)


class App:
    """`answer` maps an event to a status, a Reply, or None to drop the connection."""

    def __init__(self, system, host):
        self.host, self.offered, self.taken = host, [], []
        self.answer = lambda event: 204
        self.url = host.route("/hook", self._take)
        system.configure(webhook_url=self.url, webhook_secret=SECRET)

    @property
    def ids(self):
        return [event["id"] for event in self.taken]

    def _take(self, seen):
        event = Webhook(SECRET).verify(seen.body, dict(seen.headers))
        assert seen.headers["webhook-id"] == event["id"]
        self.offered.append(event["id"])
        answer = self.answer(event)
        if answer == 204:
            self.taken.append(event)
        return Reply(answer) if isinstance(answer, int) else answer
