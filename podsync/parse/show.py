"""The channel into a show."""

from typing import Any

from podsync.parse import elements as read
from podsync.parse.details import tidy
from podsync.parse.document import Element
from podsync.parse.episode import SLIM_ITEM
from podsync.parse.limits import MAX_LIVE_ITEMS
from podsync.parse.model import ScheduleHints, Show
from podsync.parse.namespaces import CHANNEL_RULES, podcasting, syndication
from podsync.parse.reader import Reader, Rule, Table, children_of

_OUR_PLATFORM = "podsync"
_MAX_HUBS = 10

_live_state = read.record(
    needs="status",
    status=("status", read.as_token),
    start=("start", read.as_date),
    end=("end", read.as_date),
    content_url=read.child("contentlink", read.attribute("href", read.as_url)),
)


def _live_item(element: Element, reader: Reader) -> dict[str, Any] | None:
    live: dict[str, Any] | None = _live_state(element, reader)
    if live is None:
        return None
    fields = reader.fields(children_of(element), SLIM_ITEM)
    live |= {name: fields[name] for name in ("guid", "title") if name in fields}
    return live | ({"enclosure_url": fields["enclosure"][0]} if "enclosure" in fields else {})


_RULES = [
    *CHANNEL_RULES,
    (podcasting.PREFIX, Rule("liveitem", "live_items", read.listed(_live_item), many=True)),
]
_NAMED = ("title", "guid", "new_feed_url", "self_url", "next_url", "prev_archive_url", "history_complete")
_HINTS = ("uses_podping", "ttl_minutes", "update_period", "updates_per_period")
_NOT_DETAILS = {*_NAMED, *_HINTS, "blocked", "hubs", "live_items"}

_FULL = Table(_RULES)
_SLIM = Table(
    pair for pair in _RULES if pair[1].field in {*_NOT_DETAILS, "blocks", "complete", "update_frequency"}
)
SHOW_DETAIL_FIELDS = tuple(field for field in _FULL.field_order if field not in _NOT_DETAILS)


def read_show(children: list[Element], reader: Reader, slim: bool) -> Show:
    fields = reader.fields(children, _SLIM if slim else _FULL)
    # A feed may keep every past stream, and those must not crowd out the coming ones.
    live_items = sorted(fields.get("live_items", []), key=lambda live: live["status"] == "ended")
    reader.limited(live_items, "live_items", MAX_LIVE_ITEMS)
    return Show(
        **{name: fields[name] for name in _NAMED if name in fields},
        blocked=fields.get("blocked", False) or _blocks_us(fields.get("blocks", [])),
        hubs=reader.limited(list(dict.fromkeys(fields.get("hubs", []))), "hubs", _MAX_HUBS),
        live_items=live_items,
        schedule=_schedule(fields, live_items),
        details={}
        if slim
        else tidy({name: fields[name] for name in SHOW_DETAIL_FIELDS if name in fields}, reader),
    )


def _blocks_us(blocks: list[dict[str, Any]]) -> bool:
    """A tag that names us wins over one for every platform; one that names another is not ours."""
    ours = [block["blocked"] for block in blocks if block.get("platform") == _OUR_PLATFORM]
    return all(ours) if ours else any(block["blocked"] for block in blocks if "platform" not in block)


def _schedule(fields: dict[str, Any], live_items: list[dict[str, Any]]) -> ScheduleHints:
    frequency, minutes = fields.get("update_frequency", {}), fields.get("ttl_minutes", 0)
    unfinished = [live for live in live_items if live["status"] != "ended"]
    return ScheduleHints(
        rrule=frequency.get("rrule"),
        dtstart=frequency.get("dtstart"),
        complete=fields.get("complete", False) or frequency.get("complete", False),
        update_period_seconds=syndication.seconds_between_updates(
            fields.get("update_period"), fields.get("updates_per_period")
        ),
        ttl_seconds=minutes * 60.0 if minutes > 0 else None,
        uses_podping=fields.get("uses_podping", False),
        live_times=sorted({live[edge] for live in unfinished for edge in ("start", "end") if edge in live}),
    )
