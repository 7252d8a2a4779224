"""One item into an episode."""

from podsync.parse.details import tidy
from podsync.parse.document import Element
from podsync.parse.model import Episode
from podsync.parse.namespaces import ITEM_RULES
from podsync.parse.reader import Reader, Table, children_of

_NOT_DETAILS = {"guid", "title", "publish_date", "enclosure"}

FULL_ITEM = Table(ITEM_RULES)
SLIM_ITEM = Table(pair for pair in ITEM_RULES if pair[1].field in {*_NOT_DETAILS, "episode_type"})
EPISODE_DETAIL_FIELDS = tuple(field for field in FULL_ITEM.field_order if field not in _NOT_DETAILS)


def read_episode(item: Element, reader: Reader, slim: bool) -> Episode | None:
    """None for an item without media."""
    fields = reader.fields(children_of(item), SLIM_ITEM if slim else FULL_ITEM)
    if (enclosure := fields.pop("enclosure", None)) is None:
        return None
    return Episode(
        fields.pop("guid", None),
        fields.pop("title", None),
        fields.pop("publish_date", None),
        enclosure[0],
        enclosure[1],
        enclosure[2],
        fields.get("episode_type") == "trailer",
        {} if slim else tidy(fields, reader),
    )
