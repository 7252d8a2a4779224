"""A WebSub hub on a loopback host."""

import hmac
from dataclasses import dataclass
from urllib.parse import parse_qsl
from xml.sax.saxutils import quoteattr

import urllib3

from podsync.ids import new_token
from tests.support.hosts import Reply


@dataclass
class Asked:
    """A subscriber's request, and the hub's ways to answer it."""

    mode: str
    topic: str
    callback: str
    secret: str | None
    confirmed: bool = False

    def get(self, **query):
        fields = {f"hub.{name}": value for name, value in ({"topic": self.topic} | query).items()}
        return urllib3.request("GET", self.callback, fields=fields, retries=False)

    def challenge(self, lease=86400):
        challenge = new_token()
        extras = {"lease_seconds": lease} if self.mode == "subscribe" else {}
        answer = self.get(mode=self.mode, challenge=challenge, **extras)
        self.confirmed = answer.status == 200 and answer.data == challenge.encode()
        return self.confirmed

    def deny(self):
        return self.get(mode="denied", reason="not today").status

    def push(self, body, method="sha1"):
        return self.post(body, f"{method}={hmac.digest(self.secret.encode(), body, method).hex()}")

    def post(self, body, signature=None):
        headers = {"X-Hub-Signature": signature} if signature else {}
        return urllib3.request("POST", self.callback, body=body, headers=headers, retries=False).status


class Hub:
    """Unless told otherwise, it sends its challenge before it answers, which is the harder order."""

    def __init__(self, host, path="/hub"):
        self.url = host.route(path, self._take)
        self.asked = []
        self.status, self.challenges, self.lease = 202, True, 86400

    def links(self, topic=None):
        """For a feed's channel."""
        own = f'<atom:link rel="self" href={quoteattr(topic)}/>' if topic else ""
        return f'<atom:link rel="hub" href={quoteattr(self.url)}/>{own}'

    @property
    def last(self):
        return self.asked[-1]

    def _take(self, seen):
        if seen.method != "POST" or seen.headers["Content-Type"] != "application/x-www-form-urlencoded":
            return Reply(400)
        form = dict(parse_qsl(seen.body.decode()))
        asked = Asked(form["hub.mode"], form["hub.topic"], form["hub.callback"], form.get("hub.secret"))
        if self.challenges and self.status == 202:
            asked.challenge(self.lease)
        self.asked.append(asked)
        return Reply(self.status)
