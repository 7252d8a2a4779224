"""Feed history (RFC 5005). Its paging links are Atom's."""

from podsync.parse.reader import Rule

PREFIX = "fh"
URIS = ["http://purl.org/syndication/history/1.0"]

CHANNEL = [Rule("complete", "history_complete", lambda element, reader: True)]
ITEM: list[Rule] = []
