"""The steps of a check, from the request to the stored episodes."""

from xxhash import xxh3_64_hexdigest, xxh3_128_digest

from podsync import clock
from podsync.catalogue.addresses import has_address, login_of, set_address
from podsync.clock import EPOCH
from podsync.episodes import journal, listing
from podsync.episodes.candidates import load_all
from podsync.episodes.changes import Change
from podsync.episodes.listing import Row
from podsync.episodes.model import View
from podsync.episodes.renames import Either
from podsync.errors import FeedError, UsageError
from podsync.fetch import Fetcher, Login, Request, Response, rules
from podsync.fetch.credentials import Credentials
from podsync.limits import DeferredError, Visit
from podsync.parse import PARSER_VERSION
from podsync.store.documents import Record
from podsync.sync import moves, notes
from podsync.sync import show as shows
from podsync.sync.draft import Draft, draft_feed
from podsync.sync.reading import Reading
from podsync.sync.result import Outcome
from podsync.sync.run import Run, SupersededError, rng
from podsync.turns import memory_for
from podsync.units import HOUR, WEEK
from podsync.urls import clean_feed_url, derive_guid, host_of


class Check:
    def __init__(self, run: Run, visit: Visit, fetcher: Fetcher, credentials: Credentials) -> None:
        self._run, self._visit, self._fetcher, self._credentials = run, visit, fetcher, credentials
        self._services, self._settings, self._podcast = run.services, run.services.settings, run.podcast
        self._login: Login | None = None

    def perform(self, *, force: bool) -> None:
        """Leaves in the run what a success stores. Raises FeedError, or why the check did not happen."""
        journal.catch_up(self._services, self._podcast)
        url = self._prepare()
        if force:
            self._podcast["declared_move"] = None
        trusted = not force and self._memory_is_trusted()
        response = self._fetch(url, conditional=trusted)
        if response.status == 304 and response.moved:
            # Only a feed is proof of a move.
            response, trusted = self._fetch(url, conditional=False), False
        self._run.result.http_status = response.status
        body_digest = xxh3_128_digest(response.body)
        is_same = response.status == 304 or body_digest == self._podcast.get("body_digest")
        if trusted and is_same and not response.moved:
            self._note_unchanged(response)
            return
        known = listing.unpack(self._podcast.get("listing")) if trusted else []
        with memory_for(response.body):
            reading = Reading.of(response, known, slim=self._settings.slim)
            self._store(reading, full=not trusted)

    def _prepare(self) -> str:
        """Fills in what a podcast that the app inserted, or whose login is new, lacks."""
        try:
            url = clean_feed_url(self._podcast["feed_url"])
        except UsageError as error:
            raise FeedError("blocked_url", str(error)) from None
        if not has_address(self._podcast):
            set_address(self._services, self._podcast, self._podcast["feed_url"], self._run.lease.held)
        self._login = login_of(self._credentials, self._podcast)
        if self._login and (not self._podcast.get("private") or self._podcast.get("private_while_blocked")):
            self._set_now({"private": True, "private_while_blocked": False})
        return url

    def _set_now(self, fields: Record) -> None:
        if not self._services.podcasts.update_one(self._run.lease.held, {"$set": fields}).matched_count:
            raise SupersededError
        self._podcast.update(fields)

    def _reader(self) -> str:
        """Validators and fingerprints hold only for the parser, mode and URL that made them."""
        url_digest = xxh3_64_hexdigest(self._podcast["feed_url"].encode())
        return f"{PARSER_VERSION}:{'slim' if self._settings.slim else 'full'}:{url_digest}"

    def _memory_is_trusted(self) -> bool:
        """Also not once a week, against stuck validators, or when a declared move is to be tried again."""
        podcast = self._podcast
        until = podcast.get("episode_sync_full_at") or EPOCH
        if move := podcast.get("declared_move"):
            until = min(until, move["retry_at"])
        return podcast.get("episode_sync_reader") == self._reader() and self._run.began < until

    def _fetch(self, url: str, *, conditional: bool, attempts: int | None = None) -> Response:
        stored = self._podcast.get("episode_sync_etag"), self._podcast.get("episode_sync_last_modified")
        headers = rules.conditional_headers(*stored, self._run.began) if conditional else {}
        try:
            response = self._fetcher.fetch(Request(url, headers, self._login, attempts=attempts), self._visit)
        finally:
            self._run.began_at(self._visit.began_at)
        if response.status == 304 and not headers:
            raise FeedError("http_error", "the host answered 304 to an unconditional request", status=304)
        return response

    def _note_unchanged(self, response: Response) -> None:
        now = clock.now()
        for name, value in notes.validators(response, now).items():
            if (value or response.status != 304) and value != self._podcast.get(name):
                self._run.fields[name] = value
        if (upcoming := self._podcast.get("upcoming_publish_date")) and upcoming <= now:
            self._run.fields |= notes.dates(self._podcast, listing.unpack(self._podcast.get("listing")), now)

    def _store(self, reading: Reading, *, full: bool) -> None:
        self._run.fields["guid"] = (
            self._podcast.get("guid") or reading.feed.show.guid or derive_guid(self._podcast["feed_url"])
        )
        new_url = reading.response.url if reading.response.moved and reading.has_episodes else None
        if target := self._follow_declared_move(reading):
            if reading.has_episodes:
                # The old feed may be a stub, so nothing is missed for its sake.
                self._write(reading, View.PARTIAL)
            new_url, reading = target
            full = True
        draft = self._write(reading, View.PARTIAL if reading.feed.partial else View.WHOLE)
        if new_url and new_url != self._podcast["feed_url"]:
            self._move(new_url)
        self._note_feed(reading, draft.rows, full=full)

    def _write(self, reading: Reading, view: View) -> Draft:
        run, drafts = self._run, list[Draft]()
        if privacy := shows.privacy(self._podcast, reading.feed.show):
            self._set_now(privacy)

        def draft() -> tuple[Change, Record]:
            drafts[:] = [draft_feed(self._services, self._podcast, reading, view, run.began)]
            return drafts[0].change, drafts[0].with_episodes

        run.commit(draft)
        run.cleared = drafts[0].cleared
        run.fields = {n: v for n, v in (run.fields | drafts[0].afterwards).items() if n not in run.cleared}
        if drafts[0].change.visible:
            run.result.outcome = Outcome.CHANGED
        return drafts[0]

    def _follow_declared_move(self, reading: Reading) -> tuple[str, Reading] | None:
        """The new URL and its feed, if the feed declares a move and the same show answers there."""
        podcast, now, show = self._podcast, clock.now(), reading.feed.show
        url = moves.declared_target(podcast, show.new_feed_url, reading.response.url)
        refused = podcast.get("declared_move") or {}
        if url and url == refused.get("url") and now < refused["retry_at"]:
            return None
        self._run.fields["declared_move"] = None
        if not url:
            return None
        try:
            target = Reading.of(self._fetch(url, conditional=False, attempts=1), [], slim=self._settings.slim)
            if target.response.url in (podcast["feed_url"], reading.response.url):
                self._retry_move(url, WEEK)  # it only leads back here
                return None
            reading.read_all()
            old: list[Either] = [*reading.feed.episodes, *load_all(self._services, podcast["_id"])]
            moves.verify(podcast, show.guid, old, target.feed, url)
        except (FeedError, DeferredError) as error:
            passing = isinstance(error, DeferredError) or error.code in rules.TRANSIENT
            self._retry_move(url, 6 * HOUR if passing else WEEK)
            self._run.result.report(
                "move_unverified", f"the feed declares a move to {host_of(url)}, but {error}"
            )
            return None
        return target.response.url if target.response.moved else url, target

    def _retry_move(self, url: str, seconds: float) -> None:
        retry_at = clock.after(clock.now(), seconds * self._settings.time_scale)
        self._run.fields["declared_move"] = {"url": url, "retry_at": retry_at}

    def _move(self, url: str) -> None:
        # The event is owed from the moment of the move, and the flag carries the debt across a crash.
        if set_address(self._services, self._podcast, url, self._run.lease.held, {"move_unannounced": True}):
            self._podcast["move_unannounced"] = True
            self._run.result.moved_to = url
            self._run.result.report("moved", f"the feed moved to a new URL at {host_of(url)}")

    def _note_feed(self, reading: Reading, rows: list[Row], *, full: bool) -> None:
        run, podcast, feed, now = self._run, self._podcast, reading.feed, clock.now()
        for problem in feed.problems:
            run.result.report(
                problem.code, f"{problem.place}: {problem.message}" if problem.place else problem.message
            )
        run.fields |= {"current_guid": feed.show.guid} | notes.dates(
            podcast, rows, now, whole=not feed.partial
        )
        if feed.partial:
            run.fields["episode_sync_reader"] = None
            return
        response = reading.response
        run.fields |= notes.validators(response, now) | notes.links(
            podcast, feed.show, response, len(rows), now, slim=reading.slim
        )
        run.fields |= {"episode_sync_reader": self._reader(), "body_digest": xxh3_128_digest(response.body)}
        if full:
            wait = WEEK * self._settings.time_scale * rng.uniform(0.7, 1)
            run.fields["episode_sync_full_at"] = clock.after(now, wait)
