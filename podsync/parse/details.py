"""Last touches to the details of a show or an episode."""

from typing import Any

import bson

from podsync.parse.limits import MAX_DETAILS_BYTES
from podsync.parse.namespaces import CHANNEL_RULES, ITEM_RULES
from podsync.parse.reader import Reader

# Without these, the limits on single fields keep a document small enough.
_LISTS = {rule.field for _, rule in [*CHANNEL_RULES, *ITEM_RULES] if rule.many} | {"chapters", "podroll"}


def tidy(details: dict[str, Any], reader: Reader) -> dict[str, Any]:
    """Drops repeated categories, then the largest fields until the document is within its limit."""
    if "categories" in details:
        details["categories"] = list(dict.fromkeys(details["categories"]))
    while not _LISTS.isdisjoint(details) and len(bson.encode(details)) > MAX_DETAILS_BYTES:
        largest = max(details, key=lambda name: len(bson.encode({name: details[name]})))
        del details[largest]
        reader.problem("field_too_long", f"{largest} was left out to stay under {MAX_DETAILS_BYTES:,} bytes")
    return details
