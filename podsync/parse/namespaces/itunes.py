"""Apple's podcast tags."""

from podsync.parse import elements as read
from podsync.parse.document import Element
from podsync.parse.reader import Content, Read, Reader, Rule

PREFIX = "itunes"
URIS = [
    "http://www.itunes.com/dtds/podcast-1.0.dtd",
    "http://www.itunes.com/dtds/podcast-1.0",
    "http://www.itunes.com/dtd/podcast-1.0.dtd",
    "http://www.apple.com/dtds/podcast-1.0.dtd",
    "http://itunes.apple.com/dtds/podcast-1.0.dtd",
    "http://example.com/dtds/podcast-1.0.dtd",  # from an early sample of Apple's
]

_WORD_BYTES = 80
_category_name = read.first(read.attribute("text", read.as_text), read.text)


def _categories(element: Element, reader: Reader) -> list[str]:
    nodes = [element, *read.children_named(element, "category")]
    return [name for node in nodes if (name := _category_name(node, reader))]


def _keywords(text: str, element: Element, reader: Reader) -> list[str] | None:
    words = (read.as_text(text, element, reader) or "").split(",")
    reader.budget.spend(len(words) * _WORD_BYTES)
    return list(filter(None, map(str.strip, words))) or None


def _one_of(*choices: str) -> Read:
    def convert(text: str, element: Element, reader: Reader) -> str | None:
        if (choice := text.lower()) in choices:
            return choice
        reader.unreadable("bad_value", element, text)
        return None

    return Content(convert)


@Content
def _yes(text: str, element: Element, reader: Reader) -> bool | None:
    """Any other value means nothing."""
    return text.lower() in ("yes", "true") or None


_image = read.first(read.attribute("href", read.as_url), read.attribute("url", read.as_url), read.url)
_owner = read.record(name=read.child("name", read.text), email=read.child("email", read.text))

_BOTH = [
    Rule("title", "title", read.text, rank=2),
    Rule("summary", "description", read.notes, rank=3),
    Rule("subtitle", "description", read.notes, rank=6),
    Rule("subtitle", "subtitle", read.text),
    Rule("author", "author", read.text),
    Rule("image", "image_url", _image),
    Rule("explicit", "explicit", read.flag),
    Rule("keywords", "keywords", Content(_keywords)),
    Rule("block", "blocked", _yes),
]
CHANNEL = [
    *_BOTH,
    Rule("category", "categories", _categories, many=True),
    Rule("owner", "owner", _owner),
    Rule("type", "show_type", _one_of("episodic", "serial")),
    Rule("complete", "complete", _yes),
    Rule("new-feed-url", "new_feed_url", read.url),
]
ITEM = [
    *_BOTH,
    Rule("duration", "duration_seconds", Content(read.as_duration)),
    Rule("episode", "episode_number", read.number, rank=1),
    Rule("season", "season_number", read.integer, rank=1),
    Rule("episodetype", "episode_type", _one_of("full", "trailer", "bonus")),
]
