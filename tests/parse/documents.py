"""Small feeds for the parser's tests."""

from podsync.parse import parse_feed

URL = "https://feeds.example/shows/one.xml?token=s3cret"
NAMESPACES = (
    'xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd" xmlns:atom="http://www.w3.org/2005/Atom" '
    'xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:media="http://search.yahoo.com/mrss/" '
    'xmlns:podcast="https://podcastindex.org/namespace/1.0" xmlns:psc="http://podlove.org/simple-chapters" '
    'xmlns:sy="http://purl.org/rss/1.0/modules/syndication/" xmlns:dc="http://purl.org/dc/elements/1.1/" '
    'xmlns:fh="http://purl.org/syndication/history/1.0"'
)


def rss(inside: str, namespaces: str = NAMESPACES) -> str:
    return f'<rss version="2.0" {namespaces}><channel><title>Show</title>{inside}</channel></rss>'


def item(inside: str = "", name: object = 1) -> str:
    media = f'<enclosure url="https://media.example/{name}.mp3" type="audio/mpeg" length="1000"/>'
    return f"<item>{inside}<guid>{name}</guid>{media}</item>"


def parse(document: str | bytes, **options):
    return parse_feed(document.encode() if isinstance(document, str) else document, URL, **options)


def episode(inside: str):
    (only,) = parse(rss(item(inside))).episodes
    return only


def codes(feed) -> list[str]:
    return [problem.code for problem in feed.problems]


def guids(feed) -> list[str]:
    return [each.guid for each in feed.episodes]
