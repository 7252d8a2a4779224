"""A few made-up podcasts on loopback, which gain episodes as time passes."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import formatdate
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

from podsync.stack.processes import LOOPBACK
from podsync.units import WEEK

LISTED_EPISODES = 60


class Show(NamedTuple):
    title: str
    topics: tuple[str, ...]
    back_catalogue: int
    seconds_per_episode: float


SHOWS = {
    "/harbour.xml": Show("Harbour Weather", ("Fog", "Spring tides", "A north wind", "Flat calm"), 24, 8),
    "/kitchen.xml": Show("Salt & Patience", ("Sourdough", "Pickles", "Crème brûlée", "Stock"), 12, 19),
    "/trains.xml": Show("The Night Train", ("Sleepers", "Signals", "Lost luggage", "Last stop"), 40, 31),
    "/moss.xml": Show("A Short History of Moss", ("Spores", "Bogs", "Roofs"), 6, WEEK),
}


@contextmanager
def sample_feeds() -> Iterator[list[str]]:
    """Serves the feeds and yields their URLs."""
    with SampleServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield [server.origin + path for path in SHOWS]
        finally:
            server.shutdown()


class SampleServer(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__((LOOPBACK, 0), SampleHandler)
        self.origin = f"http://{LOOPBACK}:{self.server_port}"
        self.started = time.time()


class SampleHandler(BaseHTTPRequestHandler):
    server: SampleServer

    def do_GET(self) -> None:
        if not (show := SHOWS.get(self.path)):
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        latest = show.back_catalogue + int((time.time() - self.server.started) / show.seconds_per_episode)
        etag = f'"{latest}"'
        unchanged = self.headers["If-None-Match"] == etag
        body = b"" if unchanged else self._feed(show, latest).encode()
        self.send_response(HTTPStatus.NOT_MODIFIED if unchanged else HTTPStatus.OK)
        self.send_header("ETag", etag)
        self.send_header("Content-Type", "application/rss+xml")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Stays out of the progress display."""

    def _feed(self, show: Show, latest: int) -> str:
        numbers = range(latest, max(0, latest - LISTED_EPISODES), -1)
        return (
            '<rss version="2.0" xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"><channel>'
            f"<title>{escape(show.title)}</title><description>A sample podcast.</description>"
            f"{''.join(self._item(show, number) for number in numbers)}</channel></rss>"
        )

    def _item(self, show: Show, number: int) -> str:
        since_start = number - show.back_catalogue
        published = self.server.started + since_start * (
            show.seconds_per_episode if since_start > 0 else WEEK
        )
        name = f"{self.path.removesuffix('.xml')}/{number}"
        return (
            f'<item><guid isPermaLink="false">sample{name}</guid>'
            f"<title>{number}. {escape(show.topics[number % len(show.topics)])}</title>"
            f"<pubDate>{formatdate(published, usegmt=True)}</pubDate>"
            f"<itunes:episode>{number}</itunes:episode><itunes:duration>{1500 + number}</itunes:duration>"
            f'<enclosure url="{self.server.origin}{name}.mp3" type="audio/mpeg" length="24000000"/></item>'
        )
