"""The SOURCE arguments of a command."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from podsync.catalogue.sources import Entry, read_source
from podsync.errors import UsageError
from podsync.management.output import plain
from podsync.urls import clean_feed_url


class FeedSources:
    """Gives each feed's URL and title, and reports what cannot be used on standard error."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self.refused = 0
        self._sources = [_open(number, argument) for number, argument in enumerate(arguments, 1)]
        if all(isinstance(source, Entry) and source.error for source in self._sources) and self._sources:
            raise UsageError("; ".join(f"{entry.place}: {entry.error}" for entry in self._entries()))

    def count(self) -> int:
        return sum(1 for entry in self._entries() if entry.url)

    def __iter__(self) -> Iterator[tuple[str, str | None]]:
        for entry in self._entries():
            if entry.url:
                yield entry.url, entry.title
            else:
                self.refused += 1
                print(plain(f"{entry.place}: {entry.error}"), file=sys.stderr)

    def _entries(self) -> Iterator[Entry]:
        for source in self._sources:
            yield from [source] if isinstance(source, Entry) else read_source(*source)


def _open(number: int, argument: str) -> Entry | tuple[bytes, str]:
    if argument == "-":
        return sys.stdin.buffer.read(), "standard input"
    place = f"argument {number}"
    try:
        if os.path.exists(argument):
            return Path(argument).read_bytes(), argument
        return Entry(place, clean_feed_url(argument))
    except OSError as error:
        return Entry(argument, error=f"cannot be read: {error.strerror}")
    except UsageError as error:
        if ":" in argument or "?" in argument:
            return Entry(place, error=str(error))
        return Entry(argument, error="there is no such file, and it is not a URL")
