"""The connections of one process. Each is made at first use and is safe to share between threads."""

from contextlib import ExitStack
from functools import cached_property
from urllib.parse import parse_qs, urlsplit

import mongoengine
from pymongo.collection import Collection
from pymongo.database import Database
from pymongo.errors import InvalidURI
from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from podsync.counters import Counters
from podsync.errors import UsageError
from podsync.ids import new_token
from podsync.jobs import REDIS_TIMEOUT, Jobs
from podsync.settings import Settings, variable
from podsync.store.documents import Base, Episode, Event, Podcast, Record

# The URL wins where it sets one of these.
MONGO_OPTIONS = {
    # A write that we go on from must survive a crash; on a standalone server this waits for the disk.
    "w": "majority",
    "serverSelectionTimeoutMS": 5000,
    "connectTimeoutMS": 5000,
    "socketTimeoutMS": 120_000,
}


class Services:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._cleanup = ExitStack()

    @cached_property
    def db(self) -> Database[Record]:
        url, alias = str(self.settings.mongo_url), new_token()
        given = parse_qs(urlsplit(url).query.lower())
        options = {name: value for name, value in MONGO_OPTIONS.items() if name.lower() not in given}
        mongoengine.connect(host=url, alias=alias, tz_aware=True, uuidRepresentation="standard", **options)
        self._cleanup.callback(mongoengine.disconnect, alias)
        database: Database[Record] = mongoengine.get_db(alias)
        return database

    def collection(self, document: type[Base]) -> Collection[Record]:
        return self.db[document._get_collection_name()]

    @cached_property
    def podcasts(self) -> Collection[Record]:
        return self.collection(Podcast)

    @cached_property
    def episodes(self) -> Collection[Record]:
        return self.collection(Episode)

    @cached_property
    def events(self) -> Collection[Record]:
        return self.collection(Event)

    @cached_property
    def redis(self) -> Redis:
        client = Redis.from_url(
            str(self.settings.redis_url),
            socket_timeout=REDIS_TIMEOUT,
            socket_connect_timeout=REDIS_TIMEOUT,
            retry=Retry(NoBackoff(), 1),
            max_connections=self.settings.worker_concurrency + 1000,
        )
        self._cleanup.callback(client.close)
        return client

    @cached_property
    def jobs(self) -> Jobs:
        jobs = Jobs(self.settings, self.redis)
        self._cleanup.callback(jobs.close)
        return jobs

    @cached_property
    def counters(self) -> Counters:
        counters = Counters(self.redis)
        self._cleanup.callback(counters.flush)
        return counters

    def check_urls(self) -> None:
        """Waits for no server. The drivers' own words are left out, as they can quote part of a password."""
        for client, setting in [("db", "mongo_url"), ("redis", "redis_url")]:
            try:
                getattr(self, client)
            except ValueError, InvalidURI:
                advice = "Check its host, port and options, and percent-encode the password."
                raise UsageError(f"{variable(setting)} is not a valid URL. {advice}") from None

    def close(self) -> None:
        self._cleanup.close()
